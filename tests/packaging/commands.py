"""Running commands as a user would, away from the checkout."""

import os
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def run(*command, cwd, **variables):
    """Gives the command's output. Nothing in its environment leads to a built library."""
    environment = dict(os.environ)
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
        environment.pop(name, None)
    done = subprocess.run(
        command, cwd=cwd, env=environment | variables, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
