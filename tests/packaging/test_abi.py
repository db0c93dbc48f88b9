"""Programs compiled for an earlier release keep working."""

import re
import subprocess
from pathlib import Path

import pytest

from .commands import CHECKOUT, run

FIRST = Path(__file__).with_name("first")
BASELINE = CHECKOUT / "packaging/libforebay.abi"


def declarations(header_folder):
    return run("cc", "-E", "-P", "forebay.h", cwd=header_folder)


def test_the_library_exports_the_header_and_nothing_else(prefix, library):
    declared = set(re.findall(r"\b(forebay_\w+)\(", declarations(prefix / "include")))
    symbols = run("nm", "--dynamic", "--defined-only", library, cwd=prefix)
    exported = set(re.findall(r" [^A] ([^@\n]+)", symbols))  # A is a version's name
    assert "forebay_acquire" in declared
    assert exported == declared


def test_the_debian_symbols_file_lists_every_function(prefix):
    declared = set(re.findall(r"\b(forebay_\w+)\(", declarations(prefix / "include")))
    listed = (CHECKOUT / "packaging/debian/libforebay1.symbols").read_text()
    assert set(re.findall(r"^ (forebay_\w+)@", listed, re.MULTILINE)) == declared, "run ./dev abi"


def test_a_program_built_on_the_first_header_runs(library, tmp_path):
    run("cc", FIRST / "program.c", library, "-o", "program", cwd=tmp_path)
    assert run("./program", cwd=tmp_path, LD_LIBRARY_PATH=library.parent).splitlines() == [
        "2 rows, total 42, 2 borrows, max_size 3, stale 1",
        "made for ann",
        "option name",
    ]


def test_no_constant_or_field_of_the_first_header_has_moved(prefix, tmp_path):
    first = declarations(FIRST)
    facts = re.findall(r"\b(FOREBAY_\w+) =", first)
    for name, body in re.findall(r"typedef struct (forebay_\w+) \{(.*?)\}", first, re.DOTALL):
        for pointer, field in re.findall(r"\(\*(\w+)\)[^;]*;|(\w+);", body):
            facts.append(f"offsetof({name}, {pointer or field})")
            facts.append(f"sizeof((({name} *)0)->{pointer or field})")
        if "struct_size" not in body:
            facts.append(f"sizeof({name})")
    assert len(facts) > 200
    lines = "".join(f'printf("{fact} %ld\\n", (long){fact});' for fact in facts)
    source = f"#include <forebay.h>\n#include <stdio.h>\nint main(void) {{ {lines} }}"
    (tmp_path / "facts.c").write_text(source)

    def read_with(header_folder):
        run("cc", "-I", header_folder, "facts.c", "-o", "facts", cwd=tmp_path)
        return run("./facts", cwd=tmp_path).splitlines()

    assert read_with(prefix / "include") == read_with(FIRST)


def differences(baseline, library, scratch):
    # Structs that begin with their size may grow at the end.
    header = declarations(CHECKOUT / "capi/include")
    growing = "|".join(re.findall(r"struct (\w+) \{\s*size_t struct_size;", header))
    rule = f"[suppress_type]\nname_regexp = ^({growing})$\nhas_data_member_inserted_at = end\n"
    (scratch / "growth").write_text(rule)
    # Without debug information, abidiff would compare only the functions' names.
    strict = ["--fail-no-debug-info", "--no-architecture", "--exported-interfaces-only"]
    allowed = ["--no-added-syms", "--suppressions", scratch / "growth"]
    done = subprocess.run(
        ["abidiff", *strict, *allowed, baseline, library],
        capture_output=True,
        text=True,
        check=False,
    )
    return done.stdout + done.stderr if done.returncode else ""


def test_the_abi_is_the_recorded_one(library, tmp_path):
    assert differences(BASELINE, library, tmp_path) == ""


@pytest.mark.parametrize(
    ("recorded", "altered", "named"),
    [
        ("'forebay_pool_purge", "'forebay_pool_flush", "forebay_pool_flush"),
        (
            "name='forebay_value' size-in-bits='320'",
            "name='forebay_value' size-in-bits='256'",
            "256",
        ),
    ],
)
def test_a_break_would_be_noticed(recorded, altered, named, library, tmp_path):
    (tmp_path / "other.abi").write_text(BASELINE.read_text().replace(recorded, altered))
    assert named in differences(tmp_path / "other.abi", library, tmp_path)
