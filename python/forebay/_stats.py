"""A pool's statistics."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Stats:
    """A snapshot of a pool. But for `nodes`, the fields are those of `forebay_stats`, in order."""

    ready: bool
    suspended: bool
    min_size: int
    max_size: int
    size: int
    idle: int
    in_use: int
    opening: int
    closing: int
    stuck: int
    waiting: int
    borrows: int
    waits: int
    timeouts: int
    opened: int
    closed: int
    connect_failures: int
    lost: int
    validations: int
    resets: int
    leaks: int
    reclaimed: int
    cache_hits: int
    cache_misses: int
    cache_evictions: int
    nodes: dict[str, int] = field(default_factory=dict, hash=False, kw_only=True)
    """The open connections on each node, by address."""
