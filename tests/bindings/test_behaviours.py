"""One list of behaviours, in each language. Each case has a process of its own."""

from pathlib import Path

import pytest
import tomllib

from support import hostile

BEHAVIOURS = tomllib.loads(Path(__file__).with_name("behaviours.toml").read_text())
# MariaDB's client ignores SIGPIPE, as the JVM does, but -Xcheck:jni would report the change.
JAVA = ["java", "-Xcheck:jni", "-XX:+AllowUserSignalHandlers", "-XX:TieredStopAtLevel=1"]
SUITES = {
    "java": lambda home: [*JAVA, "Suite"],
    "ruby": lambda home: ["ruby", "-w", home / "ruby/suite.rb"],
}


@pytest.fixture(scope="module")
def silent_port():
    with hostile.silent() as server:
        yield server.port


def behaviours_of(language):
    return [*BEHAVIOURS["every_language"], *BEHAVIOURS.get(language, ())]


@pytest.mark.parametrize("language", SUITES)
def test_a_suite_has_just_the_listed_cases(language, home, run):
    assert sorted(run(*SUITES[language](home)).split()) == sorted(behaviours_of(language))


@pytest.mark.parametrize(
    ("language", "behaviour"),
    [(language, behaviour) for language in SUITES for behaviour in behaviours_of(language)],
)
def test_behaviour(language, behaviour, home, run, postgresql, sqlite, silent_port, request):
    needs_mariadb = behaviour in {"values_on_mariadb", "two_phase"}
    output = run(
        *SUITES[language](home),
        behaviour,
        POSTGRESQL=postgresql.connection_string(),
        SILENT=postgresql.connection_string(port=silent_port),
        NODE=f"{postgresql.host}:{postgresql.port}",
        SQLITE=sqlite.connection_string(),
        MARIADB=request.getfixturevalue("mariadb").connection_string() if needs_mariadb else "",
    )
    assert output == "passed\n"
