"""Asks the admin listener of a running process; docs/api.md has what it answers."""

import argparse
import contextlib
import http.client
import json
from typing import Any
from urllib.parse import parse_qs, urlsplit

from .inputs import from_environment, read_text, seconds
from .output import Exit, Failure

Json = dict[str, Any]

MOST_TOKEN_BYTES = 4096
SCHEMES: dict[str, type[http.client.HTTPConnection]] = {
    "http": http.client.HTTPConnection,
    "https": http.client.HTTPSConnection,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "url",
        nargs="?",
        metavar="URL",
        help="the admin listener, such as http://127.0.0.1:9090; by default $FOREBAY_ADMIN_URL",
    )
    parser.add_argument(
        "--token-file",
        metavar="PATH",
        help="a file that holds the token; by default it is $FOREBAY_ADMIN_TOKEN",
    )
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=10,
        metavar="SECONDS",
        help="how long to wait for an answer (default: 10)",
    )


class Listener:
    """It uses no proxy and follows no redirect, either of which would be given the token."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        text = arguments.url or from_environment("FOREBAY_ADMIN_URL") or ""
        try:
            url = urlsplit(text if "://" in text else f"http://{text}")
            kind = SCHEMES[url.scheme]
            if not url.hostname or not url.geturl().isascii():
                raise ValueError
            self._connection = kind(
                url.hostname, url.port or kind.default_port, timeout=arguments.timeout
            )
        except (ValueError, KeyError, http.client.InvalidURL):
            raise Failure(
                "give the listener's URL, such as http://127.0.0.1:9090, or set FOREBAY_ADMIN_URL",
                Exit.USAGE,
            ) from None
        self._root = url.path.rstrip("/")
        self._token = token_of(arguments.token_file, url.fragment)
        self.address = url.netloc.rpartition("@")[2]

    def get(self, path: str, expected: str) -> Json:
        """The answer at `path` under /api/, which has the field `expected`."""
        headers = {"Authorization": f"Bearer {self._token}"}
        try:
            with contextlib.closing(self._connection) as connection:
                connection.request("GET", f"{self._root}/api/{path}", headers=headers)
                response = connection.getresponse()
                body = response.read()
        except (OSError, http.client.HTTPException, UnicodeError) as error:
            raise self._failure(
                f"gave no answer: {error}. Does the program run, with its admin listener on?"
            ) from None
        answer = object_in(body)
        if response.status == http.HTTPStatus.OK and expected in answer:
            return answer
        if response.status == http.HTTPStatus.UNAUTHORIZED:
            raise self._failure("refused the token")
        if "error" not in answer:
            raise self._failure(f"is no Forebay listener; it answered {response.status}")
        code = Exit.USAGE if response.status == http.HTTPStatus.NOT_FOUND else Exit.NO_LISTENER
        raise self._failure(f"answered: {answer['error']}", code)

    def _failure(self, what: str, code: Exit = Exit.NO_LISTENER) -> Failure:
        return Failure(f"{self.address} {what}", code)


def object_in(body: bytes) -> Json:
    with contextlib.suppress(ValueError):
        if isinstance(answer := json.loads(body), dict):
            return answer
    return {}


def token_of(file: str | None, fragment: str) -> str:
    if file is not None:
        token = read_text(file, "the token file", MOST_TOKEN_BYTES)
    else:
        linked = parse_qs(fragment.replace("+", "%2B")).get("token", [""])[0]
        token = linked or from_environment("FOREBAY_ADMIN_TOKEN") or ""
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise Failure(
            "give the listener's token, one line of ASCII, in FOREBAY_ADMIN_TOKEN or --token-file",
            Exit.USAGE,
        )
    return token
