"""How a pool fares in the requests that follow a fault."""

import math
import statistics
import time
from typing import NamedTuple

from .report import SECONDS, at_most, compare

REQUESTS = 30


class Recovery(NamedTuple):
    failed: int
    seconds: float  # until the end of the first request after which none failed


def succeeds(subject):
    return subject.ask("select 41 + 1") == "ok 42"


def recover(subject):
    started = time.perf_counter()
    failed, seconds = 0, math.inf
    for _ in range(REQUESTS):
        if succeeds(subject):
            seconds = min(seconds, time.perf_counter() - started)
        else:
            failed, seconds = failed + 1, math.inf
    return Recovery(failed, seconds)


def warm_up(subject):
    if recover(subject).failed:
        raise RuntimeError("requests fail before any fault")


def recovery_rows(fault, recoveries):
    """`recoveries` holds a list for each pool. Failures are the worst round's."""
    failed = {name: max(each.failed for each in rounds) for name, rounds in recoveries.items()}
    seconds = {
        name: statistics.median(each.seconds for each in rounds)
        for name, rounds in recoveries.items()
    }
    work = f"{fault}: failed requests of {REQUESTS}"
    yield from compare(work, "", failed, {"Forebay": at_most(0)})
    yield from compare(f"{fault}: time to recover", SECONDS, seconds)
