"""Opens the pools that a command is pointed at: a file's, or one on a connection string."""

import argparse
import contextlib
import os
from collections.abc import Iterator

import forebay

from .inputs import from_environment, seconds
from .output import Exit, Failure

Pools = dict[str, forebay.Pool]

# The name of the pool that is made for a connection string.
SOLE = "connection"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target",
        nargs="?",
        metavar="TARGET",
        help="a configuration file or an ODBC connection string; by default "
        "$FOREBAY_CONNECTION_STRING, or else $FOREBAY_CONFIG",
    )
    parser.add_argument("--pool", metavar="NAME", help="only this pool of the file")
    parser.add_argument("--user", help="the login, in place of the target's")
    parser.add_argument(
        "--password-file",
        metavar="PATH",
        help="a file that holds the password; for a connection string, $FOREBAY_PASSWORD will do",
    )
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=10,
        metavar="SECONDS",
        help="how long to wait for a connection (default: 10)",
    )


def is_connection_string(text: str) -> bool:
    # A URL is no path, and may hold a password; the library refuses it without quoting it.
    return ("=" in text or "://" in text) and not os.path.isfile(text)


def load(path: str) -> Pools:
    """Opens a file's pools, and none of the services that belong to the process it is meant for."""
    os.environ["FOREBAY_ADMIN_LISTEN"] = "off"
    os.environ["FOREBAY_TRANSACTIONS_RECOVERY_INTERVAL"] = "off"
    forebay.load(path)
    return {name: forebay.get_pool(name) for name in forebay.pools()}


@contextlib.contextmanager
def closing(pools: Pools) -> Iterator[Pools]:
    try:
        yield pools
    finally:
        for pool in pools.values():
            pool.close(timeout=0)


@contextlib.contextmanager
def opened(arguments: argparse.Namespace) -> Iterator[Pools]:
    given = arguments.target or from_environment("FOREBAY_CONNECTION_STRING")
    target = given or from_environment("FOREBAY_CONFIG")
    if target is None:
        raise Failure("name a configuration file or a connection string", Exit.USAGE)
    login = {"user": arguments.user} if arguments.user else {}
    if arguments.password_file:
        login |= {"password": None, "password_file": arguments.password_file}

    if given and is_connection_string(given):
        if arguments.pool is not None:
            raise Failure("--pool is for a file, not for a connection string", Exit.USAGE)
        login = {"password": from_environment("FOREBAY_PASSWORD")} | login
        with closing({SOLE: forebay.Pool(given, name=SOLE, min_size=0, **login)}) as pools:
            yield pools
        return

    with closing(load(target)) as pools:
        if arguments.pool is not None:
            keep_only(pools, arguments.pool)
        for pool in pools.values():
            pool.configure(**login)
        yield pools


def keep_only(pools: Pools, name: str) -> None:
    if name not in pools:
        raise Failure(f"the file has no pool '{name}'; it has: {', '.join(pools)}", Exit.USAGE)
    for other in pools.keys() - {name}:
        pools.pop(other).close(timeout=0)
