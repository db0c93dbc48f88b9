"""PostgreSQL goes silent under an idle pool of 4, and later comes back"""

import contextlib
import math
import time
from concurrent.futures import ThreadPoolExecutor

from support.proxy import Proxy

from ..pools import DEFAULT_TIMEOUT
from ..recovery import recover, recovery_rows, warm_up
from ..report import SECONDS, at_most, compare
from ..subject import SUBJECTS, subject

SIZE = 4
IDLE = 1.0
SLACK = 0.1


def time_to_answer(pool):
    started = time.perf_counter()
    pool.ask("select 1")
    return time.perf_counter() - started


def run(lab):
    timeout, silence = lab.choose(full=(DEFAULT_TIMEOUT, 36), quick=(1, 2))
    with (
        Proxy(lab.database("postgresql")) as proxy,
        ThreadPoolExecutor(max_workers=8) as threads,
        contextlib.ExitStack() as stack,
    ):
        pools = {
            name: stack.enter_context(subject(lab, name, SIZE, proxy, timeout)) for name in SUBJECTS
        }
        for pool in pools.values():
            warm_up(pool)
        time.sleep(IDLE)
        proxy.freeze()
        calls = {name: threads.submit(time_to_answer, pool) for name, pool in pools.items()}
        time.sleep(silence)
        held = {name: call.result() if call.done() else math.inf for name, call in calls.items()}
        proxy.thaw()

        def after_thaw(name):
            calls[name].result()
            return [recover(pools[name])]

        recoveries = dict(zip(pools, threads.map(after_thaw, pools), strict=True))
    work = f"Silent for {silence} s, with a timeout of {timeout} s: the caller gets an error after"
    yield from compare(work, SECONDS, held, {"Forebay": at_most(timeout + SLACK, SECONDS)})
    yield from recovery_rows("Once it is back", recoveries)
