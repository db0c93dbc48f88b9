"""`forebay tune`: the user's SQL at a range of pool sizes, and the knee of its throughput."""

import argparse
import contextlib
import re
import shutil
import time
from collections.abc import Sequence

import forebay

from . import check, script, target
from .drawing import Progress, bars
from .inputs import seconds
from .output import Exit, Failure, amount, duration, print_json, show, table
from .script import Effect
from .sweep import KNEE_SHARE, Sample, Script, Sweep, best_of, knee_of

SUMMARY = "run your SQL at a range of pool sizes, and name the knee"
DESCRIPTION = (
    "Repeats one transaction as fast as it goes, with one client for each connection, at a range "
    f"of pool sizes. The knee is the smallest size that gives {KNEE_SHARE:.0%} of the best "
    "throughput. Every transaction is rolled back, unless --commit is given. It loads the "
    "database fully, so use a copy, or a quiet hour."
)

LARGEST_SIZE = 1000
# Past this share of the processors, it may be this machine that limits the throughput.
BUSY_MACHINE = 0.75
MOST_SPREAD = 0.25
TABLE_WIDTH = 58


def add_arguments(parser: argparse.ArgumentParser) -> None:
    target.add_arguments(parser)
    script.add_arguments(parser)
    parser.add_argument(
        "--sizes",
        type=sizes,
        default="1,2,3,4,6,8,12,16,24,32",
        help="the pool sizes to try (default: %(default)s)",
    )
    parser.add_argument(
        "--seconds", type=seconds, default=2, help="how long to measure each size (default: 2)"
    )
    parser.add_argument("--commit", action="store_true", help="commit each transaction")
    parser.add_argument(
        "--allow-lasting",
        action="store_true",
        help="without --commit, run even statements that a rollback cannot undo",
    )


def sizes(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    numbers = {int(word) if re.fullmatch("[0-9]{1,9}", word) else 0 for word in words}
    if len(numbers) < 2 or not 1 <= min(numbers) <= max(numbers) <= LARGEST_SIZE:
        raise argparse.ArgumentTypeError(
            f"give two or more sizes from 1 to {LARGEST_SIZE}, with commas between"
        )
    return sorted(numbers)


def run(arguments: argparse.Namespace) -> Exit:
    statements = script.assemble(arguments.script)
    with target.opened(arguments) as pools, Progress() as progress:
        pool = connected(pools, arguments.timeout)
        with contextlib.closing(pool.acquire(timeout=arguments.timeout)) as conn:
            notes = [] if arguments.commit else vet(statements, conn, arguments.allow_lasting)
            script.rehearse(statements, conn)
        sweep = Sweep(
            pool, statements, arguments.commit, arguments.seconds, arguments.timeout, progress
        )
        samples = sweep.run(arguments.sizes)
    if sweep.cut_short:
        notes.append(f"The sweep stopped early: {sweep.cut_short}.")
    notes += doubts_about(samples)
    knee, best = knee_of(samples), best_of(samples)
    if arguments.json:
        print_json(
            {
                "knee": knee.size if knee else None,
                "best": best.size if best else None,
                "committed": arguments.commit,
                "sizes": [as_json(sample) for sample in samples],
                "notes": notes,
            }
        )
    else:
        show([*plot(samples, knee), "", verdict(knee, best), *notes])
    return Exit.WELL if knee else Exit.PROBLEM


def connected(pools: target.Pools, timeout: float) -> forebay.Pool:
    if len(pools) != 1:
        raise Failure(f"choose one of the file's pools with --pool: {', '.join(pools)}", Exit.USAGE)
    (pool,) = pools.values()
    outcome = check.try_pool(pool, time.monotonic() + timeout)
    if not outcome.ok:
        raise Failure("\n".join(["cannot connect", *check.describe(outcome)]))
    return pool


def vet(statements: Script, conn: forebay.Connection, allow_lasting: bool) -> list[str]:
    """Refuses what a rollback cannot undo, and gives notes on what it may not."""
    effects = script.effects_of(statements, conn)
    notes = []
    for number, effect in enumerate(effects, start=1):
        if effect is Effect.LASTING:
            lasting = (
                f"rollback cannot undo statement {number}: it may commit, or it writes to a table "
                "that has no transactions."
            )
            if not allow_lasting:
                raise Failure(
                    f"nothing was run. A {lasting} To run it anyway, add --allow-lasting.",
                    Exit.USAGE,
                )
            notes.append(f"A {lasting}")
        elif effect is Effect.UNKNOWN:
            notes.append(
                f"Statement {number} is not a plain read or write. What it does outside the "
                "transaction was not rolled back."
            )
    if any(effects):
        notes.append(
            "Transactions were rolled back, so the cost of a commit is left out; see --commit. "
            "Sequences and generated ids stay advanced."
        )
    return notes


def doubts_about(samples: Sequence[Sample]) -> list[str]:
    notes = []
    if failing := [sample for sample in samples if sample.failures]:
        failure = " ".join(failing[0].failure.split())
        notes.append(f"Transactions failed, first at size {failing[0].size}: {failure}")
    if (noisiest := max(samples, key=lambda sample: sample.spread)).spread > MOST_SPREAD:
        notes.append(
            f"The two passes at size {noisiest.size} differ by {noisiest.spread:.0%}, so the "
            "figures are rough. Use more --seconds, or a quieter machine."
        )
    if (busiest := max(sample.cpu_share for sample in samples)) > BUSY_MACHINE:
        notes.append(
            f"This command took {min(busiest, 1):.0%} of this machine's processors. Unless the "
            "database runs inside it, as SQLite does, the limit may be here and not there."
        )
    return notes


def as_json(sample: Sample) -> dict[str, float | None]:
    return {
        "size": sample.size,
        "transactions": sample.times.total(),
        "failures": sample.failures,
        "per_second": sample.throughput,
        "p50_seconds": sample.latency(0.5),
        "p99_seconds": sample.latency(0.99),
    }


def plot(samples: Sequence[Sample], knee: Sample | None) -> list[str]:
    width = min(max((shutil.get_terminal_size().columns - TABLE_WIDTH) // 2, 10), 30)
    medians = [sample.latency(0.5) or 0 for sample in samples]
    rates = bars([sample.throughput for sample in samples], width)
    rows = [
        (
            f"{'knee ' if sample is knee else ''}{sample.size}",
            amount(sample.throughput),
            rate_bar,
            duration(median),
            latency_bar,
            duration(sample.latency(0.99) or 0),
            sample.failures,
        )
        for sample, rate_bar, median, latency_bar in zip(
            samples, rates, medians, bars(medians, width), strict=True
        )
    ]
    return table(
        [">size", ">a second", "throughput", ">median", "latency", ">p99", ">failed"], rows
    )


def verdict(knee: Sample | None, best: Sample | None) -> str:
    if best is None:
        return "No knee: too many transactions failed at every size."
    if knee is None:
        return f"No knee: size {best.size}, the largest tried, is the best. Try larger --sizes."
    return (
        f"The knee is at {knee.size}: {amount(knee.throughput)} transactions a second, "
        f"{knee.throughput / best.throughput:.0%} of the best. Set max_size = {knee.size}, "
        "shared among all processes."
    )
