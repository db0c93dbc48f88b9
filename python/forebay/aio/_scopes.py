"""`async with forebay.transaction()`, which commits on another thread."""

import asyncio
import contextlib
import functools
import logging

from .. import _native
from .._errors import CommitUnknown
from ._desk import Job
from ._threads import Lane


async def enter(scope: _native.Transaction) -> _native.Transaction:
    return scope.__enter__()


async def leave(scope: _native.Transaction, kind: object) -> None:
    if not scope._leave_context():
        return
    commits = kind is None and not scope.rollback_only
    finish = functools.partial(scope._finish, kind is not None)
    if kind is GeneratorExit:  # under which it may not be possible to await
        Lane().submit(finish)
        return
    job = Job(finish)
    Lane().submit(job.run)
    try:
        await job.ended()
    except asyncio.CancelledError as cancelled:
        # To cut it short would only make the outcome unknown. The scope's timeout bounds it.
        while not job.done:
            with contextlib.suppress(asyncio.CancelledError):
                await job.ended()
        if isinstance(job.error, CommitUnknown):
            cancelled.__cause__ = job.error
            logging.getLogger("forebay").warning("a task was cancelled: %s", job.error)
        elif commits and job.error is None:
            cancelled.__cause__ = CommitUnknown(
                "40003", "the task was cancelled too late: its transaction may be committed"
            )
        raise
    job.outcome()
