"""`forebay recover`: finishes the two-phase commits that a crash has left in doubt."""

import argparse
from collections.abc import Iterable, Mapping
from dataclasses import asdict

import forebay

from . import target
from .inputs import from_environment
from .output import Exit, Failure, print_json, section, show

SUMMARY = "finish the two-phase commits that are in doubt"
DESCRIPTION = (
    "Opens a configuration file's pools and its decision log, and commits or rolls back each "
    "prepared branch as the log says. It is safe while the program runs. It exits with 1 if a "
    "transaction is still in doubt, or a pool cannot be asked."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="the program's configuration file; by default $FOREBAY_CONFIG",
    )


def run(arguments: argparse.Namespace) -> Exit:
    file = arguments.file or from_environment("FOREBAY_CONFIG")
    if file is None or target.is_connection_string(file):
        raise Failure("name the configuration file that has the decision log", Exit.USAGE)
    with target.closing(target.load(file)):
        recovery = asdict(forebay.recover())
    if arguments.json:
        print_json(recovery)
    else:
        summary = (
            f"Branches committed: {recovery['committed']}; rolled back: {recovery['rolled_back']}; "
            f"still in doubt: {len(recovery['in_doubt'])}."
        )
        show([summary, *doubt_lines(recovery["in_doubt"])])
    return Exit.PROBLEM if recovery["in_doubt"] else Exit.WELL


def doubt_lines(doubts: Iterable[Mapping[str, str]]) -> list[str]:
    rows = [[doubt["pool"], doubt["xid"] or "(any)", doubt["reason"]] for doubt in doubts]
    return section(["pool", "transaction in doubt", "reason"], rows)
