"""Waiting on a condition instead of a sleep."""

import time


def wait_until(condition, timeout=10.0, what=None):
    """Polls `condition` until it gives a true value, and returns that value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what or condition}")
        time.sleep(0.01)
    return value
