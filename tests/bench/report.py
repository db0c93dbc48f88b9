"""Figures, their targets, and Markdown tables of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

RATE = "M/s"
COMMITS = "commits/s"
MORE_IS_BETTER = {RATE, COMMITS}
SECONDS = "s"


@dataclass(frozen=True)
class Target:
    text: str
    met_by: Callable[["Row"], bool]


def times_better(factor):
    return Target(f"{factor:g}x", lambda row: row.ratio >= factor)


def at_most(limit, unit=""):
    return Target(f"at most {show(limit, unit)}", lambda row: row.figure <= limit)


def under(limit, unit):
    return Target(f"under {show(limit, unit)}", lambda row: row.figure < limit)


NEAR_THE_FLOOR = Target(
    "within 10% or 1 µs",
    lambda row: row.figure - row.peer_figure <= max(0.1 * row.peer_figure, 1e-6),
)


@dataclass(frozen=True)
class Row:
    work: str
    unit: str
    figure: float
    peer: str = ""
    peer_figure: float | None = None
    target: Target | None = None

    @property
    def ratio(self):
        """Above 1 where Forebay is ahead. None where there is nothing to divide."""
        if not self.figure or not self.peer_figure or math.isinf(self.figure + self.peer_figure):
            return None
        ours_over_theirs = self.figure / self.peer_figure
        return ours_over_theirs if self.unit in MORE_IS_BETTER else 1 / ours_over_theirs

    @property
    def verdict(self):
        return self.target and ("met" if self.target.met_by(self) else "short")

    def as_json(self):
        fields = vars(self) | {"target": self.target and self.target.text}
        fields |= {"ratio": self.ratio, "verdict": self.verdict}
        return {name: "never" if value == math.inf else value for name, value in fields.items()}


def compare(work, unit, figures, targets=None):
    """A row for each peer in `figures`, beside the entry "Forebay".

    `targets` maps peers to targets. Under "Forebay" it may hold one that needs no peer.
    """
    targets = targets or {}
    ours = figures["Forebay"]
    own_target = targets.get("Forebay")
    for peer, theirs in figures.items():
        if peer != "Forebay":
            yield Row(work, unit, ours, peer, theirs, targets.get(peer, own_target))
            own_target = None


def show(value, unit):
    if value is None:
        return ""
    if value == math.inf:
        return "never"
    if unit == SECONDS:
        scales = [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
        scale, unit = next((each for each in scales if abs(value) >= each[0]), scales[0])
        value /= scale
    digits = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{digits} {unit}".strip()


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def figures(rows):
    lines = []
    for row, above in zip(rows, [None, *rows], strict=False):
        repeated = above is not None and above.work == row.work
        lines.append(
            [
                "" if repeated else row.work,
                "" if repeated else show(row.figure, row.unit),
                row.peer,
                show(row.peer_figure, row.unit),
                f"{row.ratio:,.2f}x" if row.ratio else "",
                row.target.text if row.target else "",
                row.verdict or "",
            ]
        )
    return table(["Work", "Forebay", "Peer", "Peer's figure", "Ratio", "Target", "Result"], lines)
