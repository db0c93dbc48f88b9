"""The threads that make blocking calls.

`__del__` submits work, and may run in the middle of any line here. So there are no locks: each step
is one operation on a list or a queue, which is atomic.
"""

import _thread
import collections
import os
import queue
from collections.abc import Callable
from typing import TypeAlias

Work: TypeAlias = Callable[[], object]

_IDLE_SECONDS = 10


class _Crew:
    """Has a thread for each piece of work in hand, and lets idle ones end."""

    def __init__(self) -> None:
        self.start_afresh()

    def start_afresh(self) -> None:
        self._work: queue.SimpleQueue[Work] = queue.SimpleQueue()
        self._unclaimed: list[None] = []  # an entry for each idle thread that no work is meant for

    def run(self, work: Work) -> None:
        if not _take(self._unclaimed):
            # threading.Thread.start would hold up the loop until the thread had run.
            _thread.start_new_thread(self._serve, ())
        self._work.put(work)

    def _serve(self) -> None:
        while True:
            try:
                self._work.get(timeout=_IDLE_SECONDS)()
            except queue.Empty:
                if _take(self._unclaimed):
                    return
            else:
                self._unclaimed.append(None)


def _take(tokens: list[None]) -> bool:
    try:
        tokens.pop()
    except IndexError:
        return False
    return True


_crew = _Crew()
os.register_at_fork(after_in_child=_crew.start_afresh)


class Lane:
    """Starts its work in order, on at most `width` threads at a time. Work must not raise."""

    __slots__ = ("_turns", "_work")

    def __init__(self, width: int = 1) -> None:
        self.start_afresh(width)

    def start_afresh(self, width: int) -> None:
        self._work: collections.deque[Work] = collections.deque()
        self._turns = [None] * width

    def submit(self, work: Work) -> None:
        self._work.append(work)
        if _take(self._turns):
            try:
                _crew.run(self._drain)
            except RuntimeError:  # no thread can start
                self._work.remove(work)
                self._turns.append(None)
                raise

    def _drain(self) -> None:
        while True:
            try:
                work = self._work.popleft()
            except IndexError:
                self._turns.append(None)
                # Work that came just now found no turn free.
                if not (self._work and _take(self._turns)):
                    return
            else:
                work()
                del work
