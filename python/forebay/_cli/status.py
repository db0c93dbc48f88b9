"""`forebay status`: the pools of a running process, once."""

import argparse
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from . import listener
from .listener import Json, Listener
from .output import Exit, duration, print_json, section, show
from .recover import doubt_lines

SUMMARY = "show the pools of a running process"
DESCRIPTION = (
    "Shows each pool of a running process, with its nodes and sizing advice, and any transactions "
    "in doubt. It exits with 1 if a pool is not ready, a process does not answer, or a transaction "
    "is in doubt."
)

COUNTS = {
    ">in use": "in_use",
    ">idle": "idle",
    ">max": "max_size",
    ">waiting": "waiting",
    ">borrows": "borrows",
    ">timeouts": "timeouts",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    listener.add_arguments(parser)
    parser.add_argument(
        "--pool", metavar="NAME", help="only this pool, and who holds its connections"
    )


def run(arguments: argparse.Namespace) -> Exit:
    source = Listener(arguments)
    status = source.get("pools", "pools")
    status["in_doubt"] = source.get("transactions", "in_doubt")["in_doubt"]
    if arguments.pool is not None:
        pool = source.get(f"pools/{quote(arguments.pool, '', errors='surrogateescape')}", "stats")
        doubts = [doubt for doubt in status["in_doubt"] if doubt["pool"] == pool["name"]]
        status |= {"pools": [pool], "ready": pool["ready"], "in_doubt": doubts}
    if arguments.json:
        print_json(status)
    else:
        show(describe(status))
    well = status["ready"] and not status["in_doubt"] and not silent_processes(status)
    return Exit.WELL if well else Exit.PROBLEM


def silent_processes(status: Json) -> list[int]:
    return [process["pid"] for process in status["processes"] if not process["answered"]]


def headline(status: Json) -> str:
    silent = "".join(f"; process {pid} does not answer" for pid in silent_processes(status))
    readiness = "Ready" if status["ready"] else "NOT READY"
    pools, processes = len(status["pools"]), len(status["processes"])
    return f"{readiness}. Pools: {pools}; processes: {processes}{silent}"


def remarks(pools: Iterable[Json]) -> Iterator[str]:
    for pool in pools:
        if pool["reason"]:
            yield f"{pool['name']}: {' '.join(pool['reason'].split())}"
        for advice in pool["advice"]:
            yield f"{pool['name']}: {advice['message']}"


def describe(status: Json) -> list[str]:
    pools = status["pools"]
    sizes = [
        [pool["name"], pool["state"], *(f"{pool['stats'][name]:,}" for name in COUNTS.values())]
        for pool in pools
    ]
    nodes = [
        [pool["name"], *(node[name] for name in ("address", "state", "size", "in_use", "reason"))]
        for pool in pools
        for node in pool["nodes"]
    ]
    holders = [
        [it["connection"], it["pid"], duration(it["held"]), duration(it["unused"]), it["site"]]
        for pool in pools
        for it in pool.get("holders", [])
    ]
    notes = list(remarks(pools))
    return [
        headline(status),
        *section(["pool", "state", *COUNTS], sizes),
        *section(["pool", "node", "state", ">open", ">in use", "reason"], nodes),
        *section([">connection", ">process", ">held", ">unused", "borrowed at"], holders),
        *doubt_lines(status["in_doubt"]),
        *(["", *notes] if notes else []),
    ]
