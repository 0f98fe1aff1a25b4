"""How a benchmark describes one row of the table."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

SIZES = ("small", "usual", "tenfold")


@dataclass(frozen=True)
class Command:
    """A program to time from start to exit. `figures` then reads what it wrote, untimed."""

    arguments: Sequence[object]
    figures: Callable[[], dict[str, float]] = dict


def mobius(*arguments: object, figures: Callable[[], dict[str, float]] = dict) -> Command:
    """The `mobius` command that is installed beside this interpreter."""
    return Command([Path(sys.executable).with_name("mobius"), *arguments], figures)


Job = Callable[[int], Command | Callable[[], object] | None]
"""Given a size, prepares in an empty folder and returns what to time, or None to skip that size.

A timed function may return a dict of figures to show. Its key `seconds` replaces the measured time, for a peer that is
too slow to run whole and is scaled up from a sample.
"""


@dataclass(frozen=True)
class Peer:
    """Another tool or a limit. We must be `faster` times as fast, or take at most `within` times as long.

    `no_lower` names a figure, such as recall, in which we may trail the peer by no more than `slack`.
    """

    name: str
    job: Job
    faster: float | None = None
    within: float | None = None
    no_lower: str | None = None
    slack: float = 0


@dataclass(frozen=True)
class Row:
    """One feature: a job for each of its interfaces, its peers and its targets. Sizes follow the order of SIZES."""

    name: str
    work: str
    sizes: Sequence[int]
    unit: str
    ours: Mapping[str, Job]
    peers: Sequence[Peer] = ()
    growth: float | None = None  # the most that the tenfold size may take, in times the usual one
    memory_gb: Sequence[float | None] = (None, None, None)
    flat_memory: bool = False
    two_cores: float | None = None  # the least that two cores must give above the small size, in times one core

    @property
    def jobs(self) -> dict[str, Job]:
        """Our jobs and the peers', by name."""
        return {**self.ours, **{peer.name: peer.job for peer in self.peers}}
