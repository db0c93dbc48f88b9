"""What all commands have in common."""

import pytest

import forebay
from forebay._cli import COMMANDS
from forebay._cli.output import printable
from support.command import forebay_command, result_of


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    done = forebay_command(command, "--help")
    assert done.returncode == 0
    assert "--json" in done.stdout
    assert "Exit codes" in done.stdout


def test_version():
    assert forebay_command("--version").stdout == f"forebay {forebay.__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["DRIVER=x;PWD=hunter2"], "must be one of check"),
        (["check", "DRIVER=PostgreSQL", "Unicode;PWD=hunter2"], "in quotes"),
        (["check", "--password=hunter2"], "does not take"),
        (["check"], "name a configuration file"),
        (["check", "x", "--timeout", "nan"], "give seconds"),
        (["check", "PWD=hunter2", "--pool", "a"], "--pool is for a file"),
        (["status"], "give the listener's URL"),
        (["status", "ftp://hunter2@127.0.0.1"], "give the listener's URL"),
        (["top", "--count", "0"], "a whole number from 1"),
        (["recover", "DRIVER=x;PWD=hunter2"], "name the configuration file"),
        (["tune", "x"], "give the SQL"),
        (["tune", "x", "--param", "1", "--sql", "select ?"], "after the --sql"),
        (["tune", "x", "--sql", "select ?", "--param", "9..1"], "LOW cannot be above HIGH"),
        (["tune", "x", "--sql", " "], "empty"),
        (["tune", "x", "--sql-file", "missing.sql"], "No such file"),
        (["tune", "x", "--sql", "select 1", "--sizes", "4"], "two or more sizes"),
        (["tune", "x", "--sql", "select 1", "--sizes", "1,1001"], "from 1 to 1000"),
    ],
)
def test_bad_arguments_are_explained_and_not_quoted(arguments, words):
    code, result = result_of(*arguments)
    assert code == 2
    assert words in result["error"]
    assert "hunter2" not in result["error"]


def test_text_cannot_steer_the_terminal():
    assert printable("é\x1b[2J\r\n\x9b\u202e") == r"é\x1b[2J  \x9b\u202e"
