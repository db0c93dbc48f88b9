"""Measures one transaction at a range of pool sizes, and finds the knee."""

import itertools
import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import forebay
from forebay import _native

from .output import Failure

Parameter = tuple[int, int] | str
Script = list[tuple[str, list[Parameter]]]

# The knee is the smallest size with this share of the best throughput.
KNEE_SHARE = 0.9
# A size at which more of the transactions fail is neither the best nor the knee.
MOST_FAILING = 0.01
# With fewer, where a measurement happens to start and end would show in the throughput.
LEAST_PER_CLIENT = 10
WARM_UP_SHARE = 0.2
POLL_SECONDS = 0.02


@dataclass
class Sample:
    """All that was measured at one size."""

    size: int
    times: Counter[float] = field(default_factory=Counter)
    failures: int = 0
    failure: str = ""
    seconds: float = 0
    cpu_seconds: float = 0
    passes: list[float] = field(default_factory=list)  # the throughput of each

    @property
    def ended(self) -> int:
        return self.times.total() + self.failures

    @property
    def throughput(self) -> float:
        return self.times.total() / self.seconds

    @property
    def sound(self) -> bool:
        return self.failures <= MOST_FAILING * self.ended

    @property
    def spread(self) -> float:
        """How far the slower pass fell short of the faster, as a share."""
        return 1 - min(self.passes) / max(self.passes) if any(self.passes) else 0

    @property
    def cpu_share(self) -> float:
        """Of this machine's processors, how much the measuring itself took."""
        return self.cpu_seconds / self.seconds / len(os.sched_getaffinity(0))

    def latency(self, share: float) -> float | None:
        times, wanted = sorted(self.times), share * self.times.total()
        counts = itertools.accumulate(self.times[taken] for taken in times)
        return next((at for at, count in zip(times, counts, strict=True) if count >= wanted), None)


def best_of(samples: Sequence[Sample]) -> Sample | None:
    return max((it for it in samples if it.sound), key=lambda it: it.throughput, default=None)


def knee_of(samples: Sequence[Sample]) -> Sample | None:
    """None if every size fails, or if only the largest will do, as a larger might do better."""
    best = best_of(samples)
    if best is None:
        return None
    enough = KNEE_SHARE * best.throughput
    return next((it for it in samples[:-1] if it.sound and it.throughput >= enough), None)


@dataclass
class Sweep:
    pool: forebay.Pool
    script: Script
    commits: bool
    seconds: float  # at each size
    timeout: float  # for the connections of a size to open
    # Is told the share that is done, and the size at hand.
    on_progress: Callable[[float, int], None]
    # Why the larger sizes were left out, if they were.
    cut_short: str | None = None

    def run(self, sizes: Sequence[int]) -> list[Sample]:
        """Goes up and then down, so that a drift, as of a cache that warms, favours no size."""
        samples: list[Sample] = []
        for size in sizes:
            try:
                self._resize(size)
            except Failure as failure:
                if not samples:
                    raise
                self.cut_short = str(failure)
                break
            samples.append(Sample(size))
            self._measure(samples[-1], len(samples) - 1, 2 * len(sizes))
        for step, sample in enumerate(reversed(samples), start=len(samples)):
            self._resize(sample.size)
            self._measure(sample, step, 2 * len(samples))
        return samples

    def _resize(self, size: int) -> None:
        self.pool.configure(
            min_size=size, max_size=size, prewarm=None, max_per_identity=None, timeout=self.timeout
        )
        deadline = time.monotonic() + self.timeout
        while (stats := self.pool.stats()).size != size:
            if stats.max_size < size:
                raise Failure("an in-memory database has only one connection")
            if time.monotonic() > deadline:
                raise Failure(
                    f"only {stats.size} of {size} connections opened within {self.timeout:g} s; "
                    "the server may allow no more"
                )
            time.sleep(POLL_SECONDS)

    def _measure(self, sample: Sample, step: int, steps: int) -> None:
        span = self.seconds / 2
        clients = _native.Clients(self.pool._handle, self.script, self.commits, sample.size)
        try:
            self.on_progress(step / steps, sample.size)
            time.sleep(WARM_UP_SHARE * span)
            clients.take()
            start, cpu_start = time.monotonic(), time.process_time()
            earlier = sample.times.total()
            wanted = sample.ended + LEAST_PER_CLIENT * sample.size
            elapsed = 0.0
            while elapsed < span or sample.ended < wanted:
                time.sleep(POLL_SECONDS)
                times, failures, failure = clients.take()
                elapsed = time.monotonic() - start
                sample.times.update(times)
                sample.failures += failures
                sample.failure = failure or sample.failure
                self.on_progress((step + min(elapsed / span, 1)) / steps, sample.size)
            sample.seconds += elapsed
            sample.passes.append((sample.times.total() - earlier) / elapsed)
            sample.cpu_seconds += time.process_time() - cpu_start
            while not clients.finish():
                time.sleep(POLL_SECONDS)
        finally:
            del clients  # stops them now, though a traceback keeps this frame
