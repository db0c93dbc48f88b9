"""Works on real databases under random faults, then audits them.

`pools` runs many threads on each database. `transfers` kills coordinators of two-phase commits.
"""

import argparse
import contextlib
import faulthandler
import logging
import random
import sys
import tempfile
import threading
from pathlib import Path

from support.drivers import quiet_drivers
from support.proxy import Proxy
from support.servers import MariaDB, PostgreSQL
from support.sqlite import SQLite

from . import report
from .faults import Faults
from .gauges import Control, resources_at_rest
from .target import Target
from .transfers.trial import soak_transfers
from .worker import Worker

ROUNDS = 4
HANG_AFTER = 180  # seconds past the end of a round


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="default: both")
    parser.add_argument("--kills", type=positive, default=1000, help="default: %(default)s")
    parser.add_argument("--seconds", type=positive, default=600, help="default: %(default)s")
    parser.add_argument("--threads", type=positive, default=200, help="default: %(default)s")
    parser.add_argument(
        "--seed",
        type=int,
        default=random.randrange(1 << 32),
        help="repeats the faults and requests, though not their timing",
    )
    return parser.parse_args()


def open_targets(stack):
    servers = [stack.enter_context(kind()) for kind in (PostgreSQL, MariaDB)]
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="forebay-sqlite-"))
    return [
        *(Target(server, stack.enter_context(Proxy(server))) for server in servers),
        Target(SQLite(Path(folder, "soak.db"))),
    ]


def run_round(actors, seconds):
    """Gives each actor a thread. An exception in one ends the round, and is raised here."""
    stop = threading.Event()
    failures = []

    def run(actor):
        try:
            actor.run(stop)
        except Exception as error:
            failures.append(error)
            stop.set()

    threads = [threading.Thread(target=run, args=(actor,)) for actor in actors]
    for thread in threads:
        thread.start()
    try:
        stop.wait(seconds)
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    if failures:
        raise failures[0]


def soak(targets, arguments):
    # Threads are dealt to pools, so SQLite, which has one pool and one writer, gets a fifth.
    shares = [target for target in targets for _ in target.pools]
    workers = []
    for index in range(arguments.threads):
        target = shares[index % len(shares)]
        workers.append(Worker(target, next(target.worker_numbers), arguments.seed))
    control = Control()
    actors = [control, *workers, *(Faults(target, arguments.seed) for target in targets)]

    checkpoints = []
    for number in range(1, ROUNDS + 1):
        faulthandler.dump_traceback_later(arguments.seconds / ROUNDS + HANG_AFTER, exit=True)
        run_round(actors, arguments.seconds / ROUNDS)
        for target in targets:
            target.settle()
        checkpoints.append(resources_at_rest())
        report.print_line(f"round {number} of {ROUNDS}", checkpoints[-1], "{:.4g}".format)

    for worker in workers:
        worker.target.collect(*worker.findings())
    for target in targets:
        target.finish()
    report.print_figures(targets, control)
    return list(report.violations(targets, control, checkpoints))


def run_pools(arguments):
    print(f"{arguments.threads} threads for {arguments.seconds} s, with --seed {arguments.seed}")
    with contextlib.ExitStack() as stack:
        violations = soak(open_targets(stack), arguments)
    faulthandler.cancel_dump_traceback_later()
    return violations


def run_transfers(arguments):
    print(f"Transfers through {arguments.kills} kills, with --seed {arguments.seed}")
    return soak_transfers(arguments.kills, arguments.seed)


PARTS = {"pools": run_pools, "transfers": run_transfers}


def main():
    arguments = parse_arguments()
    faulthandler.enable()
    sys.stdout.reconfigure(line_buffering=True)
    logging.getLogger("forebay").setLevel(logging.CRITICAL)  # each fault would be reported
    violations = []
    with quiet_drivers():
        for part in [arguments.part] if arguments.part else PARTS:
            violations += PARTS[part](arguments)
    print("\n".join(f"VIOLATION: {text}" for text in violations) or "No violations.")
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
