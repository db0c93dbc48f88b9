"""`forebay top`: the pools of a running process, live, with the busiest first."""

import argparse
import contextlib
import itertools
import shutil
import sys
import time
from collections.abc import Iterator

from . import listener
from .drawing import bar
from .inputs import seconds
from .listener import Json, Listener
from .output import Exit, amount, duration, print_json, printable, show, table
from .status import headline, remarks

SUMMARY = "watch the pools of a running process"
DESCRIPTION = (
    "Shows each pool's load, with its rates and mean times over the last interval, until Ctrl-C. "
    "With --json it prints one line for each interval. With --count it exits with 1 if a pool is "
    "not ready at the end."
)

HEADS = [
    "pool",
    "state",
    "load",
    ">in use",
    ">waiting",
    ">borrows/s",
    ">wait",
    ">hold",
    ">timeouts/s",
]
LOAD_WIDTH = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    listener.add_arguments(parser)
    parser.add_argument(
        "--interval",
        type=seconds,
        default=1,
        metavar="SECONDS",
        help="the time between readings (default: 1)",
    )
    parser.add_argument("--count", type=count, metavar="N", help="stop after N intervals")


def count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= sys.maxsize):
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)


def run(arguments: argparse.Namespace) -> Exit:
    frames = itertools.islice(watch(Listener(arguments), arguments.interval), arguments.count)
    live = sys.stdout.isatty() and not arguments.json and arguments.count is None
    with whole_screen() if live else contextlib.nullcontext():
        for frame in frames:
            if arguments.json:
                print_json(frame)
            elif live:
                redraw(describe(frame))
            else:
                show([*describe(frame), ""])
    return Exit.WELL if frame["ready"] else Exit.PROBLEM


def watch(source: Listener, interval: float) -> Iterator[Json]:
    """Each reading but the first, with `rates` added to its pools."""
    earlier, since = source.get("pools", "pools"), time.monotonic()
    while True:
        time.sleep(interval)
        frame, now = source.get("pools", "pools"), time.monotonic()
        before = {pool["name"]: pool for pool in earlier["pools"]}
        for pool in frame["pools"]:
            pool["rates"] = rates(before.get(pool["name"], pool), pool, now - since)
        frame["pools"].sort(key=busyness, reverse=True)
        yield frame
        earlier, since = frame, now


def rates(before: Json, after: Json, elapsed: float) -> Json:
    def gain(group: str, name: str) -> float:
        # Counts fall when a process ends, or a pool is opened anew.
        return max(float(after[group][name] - before[group][name]), 0)

    def mean(histogram: str) -> float | None:
        times = gain(histogram, "count")
        return gain(histogram, "sum") / times if times else None

    return {
        "borrows_per_second": gain("stats", "borrows") / elapsed,
        "timeouts_per_second": gain("stats", "timeouts") / elapsed,
        "mean_wait_seconds": mean("wait"),
        "mean_hold_seconds": mean("use"),
    }


def busyness(pool: Json) -> tuple[float, ...]:
    stats = pool["stats"]
    return not pool["ready"], stats["waiting"], stats["in_use"], pool["rates"]["borrows_per_second"]


def row_of(pool: Json) -> list[object]:
    stats, rate = pool["stats"], pool["rates"]
    load = min(stats["in_use"] / max(stats["max_size"], 1), 1)
    means = rate["mean_wait_seconds"], rate["mean_hold_seconds"]
    return [
        pool["name"],
        pool["state"],
        bar(load, LOAD_WIDTH, sys.stdout),
        f"{stats['in_use']}/{stats['max_size']}",
        stats["waiting"],
        amount(rate["borrows_per_second"]),
        *("-" if mean is None else duration(mean) for mean in means),
        amount(rate["timeouts_per_second"]),
    ]


def describe(frame: Json) -> list[str]:
    pools = frame["pools"]
    title = f"{time.strftime('%H:%M:%S')}  {headline(frame)}"
    return [title, "", *table(HEADS, map(row_of, pools)), "", *remarks(pools)]


@contextlib.contextmanager
def whole_screen() -> Iterator[None]:
    print("\x1b[?1049h\x1b[?25l", end="", flush=True)
    try:
        yield
    finally:
        print("\x1b[?25h\x1b[?1049l", end="", flush=True)


def redraw(lines: list[str]) -> None:
    columns, rows = shutil.get_terminal_size()
    print("\x1b[H\x1b[J", end="")
    show(printable(line)[:columns] for line in lines[: rows - 1])
