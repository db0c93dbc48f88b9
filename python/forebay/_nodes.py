"""What a pool tells of its nodes."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

State: TypeAlias = Literal["untried", "up", "down", "draining"]

# By their numbers in forebay.h.
STATES: tuple[State, ...] = ("untried", "up", "down", "draining")


@dataclass(frozen=True, slots=True)
class NodeEvent:
    """A node's change of state."""

    __module__ = "forebay"

    address: str
    state: State
    reason: str


@dataclass(frozen=True, slots=True)
class Node:
    """A snapshot of one node. `reason` is for its state, and may be empty."""

    __module__ = "forebay"

    address: str
    state: State
    reason: str
    size: int
    in_use: int
