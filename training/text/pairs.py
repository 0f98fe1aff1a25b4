"""Pairs as the arrays that kernels read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from db.errors import MobiusError
from labeling.datasets import SEPARATOR
from labeling.sites import handles
from training.text.strings import Strings

if TYPE_CHECKING:
    import pandas as pd

    RowNames = Sequence[Any] | pd.Index[Any]

__all__ = ["MAX_LENGTH", "MAX_PRIORS", "SEPARATOR", "Pairs", "canonical", "check_pairs"]
MAX_LENGTH = handles.LONGEST_USERNAME
MAX_PRIORS = 1_000
# A candidate with a spaced bar is a decorated name, so its priors are too. This sign stands in for their bars.
SPACED_BAR, STAND_IN = f" {SEPARATOR} ", " ¦ "


def canonical(name: str) -> str:
    """The form in which usernames are compared: stripped, in lower case, with accents composed."""
    return handles.canonical(name.strip())


@dataclass(frozen=True)
class Pairs:
    """Pair `k` has the candidate `names[candidates[k]]` and the priors `names[priors[starts[k]:starts[k + 1]]]`.

    Names are in canonical form and never empty, and every pair has at least one prior.
    """

    names: Strings
    candidates: NDArray[np.int32]
    starts: NDArray[np.int64]
    priors: NDArray[np.int32]

    @classmethod
    def from_lists(cls, candidates: Iterable[str], priors: Iterable[str | Iterable[str]]) -> "Pairs":
        """Pairs of each candidate with its priors, which are a list or one text joined by `|`."""
        pairs = cls.unchecked(candidates, priors)
        check_pairs(pairs, "Pair", range(1, len(pairs) + 1))
        return pairs

    @classmethod
    def unchecked(cls, candidates: Iterable[str], priors: Iterable[str | Iterable[str]]) -> "Pairs":
        """`from_lists`, for values that are yet to be read."""
        numbers: dict[str, int] = {}
        firsts, starts, others = [], [0], list[int]()
        for candidate, known in zip(candidates, priors, strict=True):
            if isinstance(known, str) and SPACED_BAR in candidate:
                candidate, known = candidate.replace(SPACED_BAR, STAND_IN), known.replace(SPACED_BAR, STAND_IN)
            firsts.append(numbers.setdefault(canonical(candidate), len(numbers)))
            names = map(canonical, known.split(SEPARATOR) if isinstance(known, str) else known)
            others.extend(numbers.setdefault(name, len(numbers)) for name in names if name)
            starts.append(len(others))
        arrays = np.array(firsts, np.int32), np.array(starts, np.int64), np.array(others, np.int32)
        return cls(Strings.of(list(numbers)), *arrays)

    def __len__(self) -> int:
        return len(self.candidates)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Pairs":
        """The pairs that a slice, a mask or an array of positions selects, with only the names that they use."""
        firsts = self.starts[:-1][rows]
        counts = self.starts[1:][rows] - firsts
        starts = np.concatenate([[0], np.cumsum(counts)])
        priors = self.priors[np.repeat(firsts - starts[:-1], counts) + np.arange(starts[-1])]
        used, numbers = np.unique(np.concatenate([self.candidates[rows], priors]), return_inverse=True)
        candidates, priors = np.split(numbers.astype(np.int32), [len(counts)])
        return Pairs(self.names.take(used), candidates, starts, priors)

    def chunks(self, size: int) -> Iterator["Pairs"]:
        """The pairs in order, `size` at a time."""
        return (self[start : start + size] for start in range(0, len(self), size))

    def comparisons(self) -> NDArray[np.int32]:
        """Two rows of numbers in `names`: for each entry of `priors`, the candidate and that prior."""
        return np.stack([np.repeat(self.candidates, np.diff(self.starts)), self.priors])

    def usernames(self, row: int) -> tuple[str, list[str]]:
        """The candidate and the priors of one pair."""
        priors = self.priors[self.starts[row] : self.starts[row + 1]]
        return self.names[self.candidates[row]], list(self.names.take(priors))


def check_pairs(pairs: Pairs, noun: str, rows: "RowNames") -> None:
    """Refuse the first pair that cannot be scored, calling it by `noun` and its entry in `rows`."""
    lengths, counts = pairs.names.lengths(), np.diff(pairs.starts)
    long_priors = np.searchsorted(pairs.starts, np.flatnonzero(lengths[pairs.priors] > MAX_LENGTH), "right") - 1
    too_long = f"of more than {MAX_LENGTH} characters, which is no username. Shorten or remove it."
    faults = {
        "no candidate. Give it one, or remove it.": np.flatnonzero(lengths[pairs.candidates] == 0),
        "no priors. Give it at least one known username, or remove it.": np.flatnonzero(counts == 0),
        f"more than {MAX_PRIORS:,} priors. Keep at most that many.": np.flatnonzero(counts > MAX_PRIORS),
        f"a candidate {too_long}": np.flatnonzero(lengths[pairs.candidates] > MAX_LENGTH),
        f"a prior {too_long} Priors are separated by {SEPARATOR}.": long_priors,
    }
    if found := [(int(faulty[0]), fault) for fault, faulty in faults.items() if len(faulty)]:
        row, fault = min(found)
        raise MobiusError(f"{noun} {rows[row]} has {fault}")
