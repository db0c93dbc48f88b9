"""The `forebay` command. Each of its commands is a module, with `add_arguments` and `run`."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import forebay

from . import check, recover, status, top, tune
from .output import Exit, Failure, print_json, warn

COMMANDS = {"check": check, "status": status, "top": top, "recover": recover, "tune": tune}

EXIT_CODES = (
    "Exit codes: 0, all is well; 1, a problem was found; 2, bad arguments; 3, the listener cannot "
    "be asked; 130, interrupted."
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse quotes what it cannot place, which may be a piece of a connection string.
        if message.startswith("unrecognized arguments"):
            message = "there are arguments that it does not take; put text with spaces in quotes"
        elif message.startswith("argument COMMAND"):
            message = f"the first argument must be one of {', '.join(COMMANDS)}"
        raise Failure(f"{message}. See `{self.prog} --help`.", Exit.USAGE)


def make_parser() -> Parser:
    parser = Parser(
        prog="forebay",
        description="Checks, watches and sizes Forebay's connection pools.",
        epilog=EXIT_CODES,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"forebay {forebay.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=module.SUMMARY,
            description=module.DESCRIPTION,
            epilog=EXIT_CODES,
            allow_abbrev=False,
        )
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def run(argv: Sequence[str]) -> Exit:
    try:
        arguments = make_parser().parse_args(argv)
        return Exit(COMMANDS[arguments.command].run(arguments))
    except (Failure, forebay.Error) as failure:
        message = failure.args[-1]
        if "--json" in argv:
            print_json({"error": message})
        warn(f"forebay: {message}")
        return failure.code if isinstance(failure, Failure) else Exit.PROBLEM


def main() -> int:
    # Each command reports for itself what the pools' events would tell.
    logging.getLogger("forebay").addHandler(logging.NullHandler())
    try:
        return run(sys.argv[1:])
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush fails
        return 128 + signal.SIGPIPE
