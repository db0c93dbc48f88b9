"""The soak's figures, and its verdict."""

from .gauges import ALLOWED_GROWTH
from .ledger import Outcome
from .tally import TOLERANCE


def milliseconds(seconds):
    return f"{seconds * 1000:.0f} ms"


def print_line(title, values, show=str):
    listed = ", ".join(f"{name} {show(value)}" for name, value in sorted(values.items()))
    print(f"  {title + ':':<16}{listed or 'none'}")


def count_outcomes(ledgers):
    outcomes = b"".join(ledgers.values())
    return {kind.name.lower().replace("_", " "): outcomes.count(kind) for kind in Outcome}


def print_figures(targets, control):
    for target in targets:
        print(f"\n{target.name}: {target.tally.requests} requests")
        print_line("faults", target.faults)
        print_line("writes", count_outcomes(target.ledgers))
        print_line("errors", target.tally.errors)
        print_line("worst overrun", target.tally.overruns, milliseconds)
    longest_fork = max(target.longest_fork for target in targets)
    print(f"\nThe longest fork took {milliseconds(longest_fork)}.")
    print(f"The control, which only sleeps, woke up to {milliseconds(control.worst_stall())} late.")


def violations(targets, control, checkpoints):
    for target in targets:
        tally = target.tally
        for kind, count in tally.violations.items():
            yield f"{target.name}: {kind}, {count} times; first: {tally.examples[kind]}"
        for name in {call for call, _, _ in tally.missed}:
            misses = [
                (ended - due, due, ended) for call, due, ended in tally.missed if call == name
            ]
            overrun, due, ended = max(misses)
            alone = [
                late for late, *when in misses if late - control.worst_stall(*when) > TOLERANCE
            ]
            yield (
                f"{target.name}: {name} missed its deadline {len(misses)} times, by up to "
                f"{milliseconds(overrun)} (the control was then "
                f"{milliseconds(control.worst_stall(due, ended))} late); "
                f"{len(alone)} were more than its lateness explains"
            )
    for name, allowed in ALLOWED_GROWTH.items():
        first, last = checkpoints[0][name], checkpoints[-1][name]
        if last - first > allowed:
            yield f"{name} grew from {first:.1f} to {last:.1f}; {allowed} more is allowed"
