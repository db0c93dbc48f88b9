"""Timed loops, and medians of interleaved rounds.

A loop is a function that works for about the given seconds, and gives a `Sample`.
"""

import functools
import gc
import statistics
import timeit
from typing import NamedTuple


class Sample(NamedTuple):
    operations: int
    seconds: float


def python_loop(statement, **names):
    """A loop over source text, which is compiled in so that no call of ours is timed."""
    timer = timeit.Timer(statement, setup=gc.enable, globals=names)

    def loop(seconds):
        operations, elapsed = 0, 0.0
        while elapsed < seconds:
            batch = 1 + operations // 8
            elapsed += timer.timeit(batch)
            operations += batch
        return Sample(operations, elapsed)

    return loop


def interleave(trials, rounds):
    """Runs each trial once a round, starting one further on each time. Gives lists of results."""
    names = list(trials)
    results = {name: [] for name in names}
    for number in range(rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            results[name].append(trials[name]())
    return results


def medians(trials, rounds):
    return {name: statistics.median(each) for name, each in interleave(trials, rounds).items()}


def seconds_each(loops, rounds, seconds, warm_up):
    """The median time of one operation, for each of the named loops."""

    def trial(loop):
        sample = loop(seconds)
        return sample.seconds / sample.operations

    # Twice, so that a JIT compiler which the first pass starved can catch up before the second.
    for loop in [*loops.values()] * (2 if warm_up else 0):
        loop(warm_up / 2)
    return medians({name: functools.partial(trial, loop) for name, loop in loops.items()}, rounds)
