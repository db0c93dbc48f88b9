"""Pools an object that is slow to make and serves one thread at a time: a child interpreter."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import forebay

PROGRAM = "import sys\nfor line in sys.stdin: print(int(line) ** 2, flush=True)"


class Calculator:
    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            [sys.executable, "-c", PROGRAM], stdin=pipe, stdout=pipe, text=True
        )

    def square(self, number: int) -> int:
        assert self._child.stdin and self._child.stdout
        print(number, file=self._child.stdin, flush=True)
        return int(self._child.stdout.readline())

    def is_running(self) -> bool:
        return self._child.poll() is None

    def stop(self) -> None:
        with self._child:  # closes the pipes, and waits
            self._child.kill()


def main() -> None:
    def square(number: int) -> int:
        with pool.acquire() as calculator:
            return calculator.square(number)

    pool = forebay.ObjectPool(
        Calculator, validate=Calculator.is_running, destroy=Calculator.stop, min_size=2, max_size=2
    )
    with pool, ThreadPoolExecutor(8) as threads:
        pool.wait_ready()
        total = sum(threads.map(square, range(100)))
        print(f"The squares add up to {total}; calculators started: {pool.stats().opened}")


if __name__ == "__main__":
    main()
