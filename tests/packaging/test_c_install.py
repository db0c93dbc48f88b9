import pytest

from .c_programs import WAYS


@pytest.mark.parametrize("build_and_run", WAYS)
def test_a_c_program_uses_the_installed_library(build_and_run, prefix, library, consumer):
    assert build_and_run(prefix, library, consumer) == "42\n"
