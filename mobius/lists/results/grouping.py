"""Regrouping people by a reviewer's verdicts, without a model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray


class Groups:
    """Union-find with cannot-link constraints: the pairs that are `apart` never come to share a group."""

    def __init__(self, apart: Iterable[Sequence[int]]) -> None:
        self._parents: dict[int, int] = {}
        self._apart = defaultdict[int, set[int]](set)
        for first, second in apart:
            self._apart[first].add(second)
            self._apart[second].add(first)

    def of(self, member: int) -> int:
        """The member that stands for this one's group."""
        while (parent := self._parents.get(member, member)) != member:
            self._parents[member] = self._parents.get(parent, parent)
            member = parent
        return member

    def join(self, first: int, second: int) -> None:
        small, large = sorted((self.of(first), self.of(second)), key=lambda group: len(self._apart[group]))
        if small != large and all(self.of(other) != large for other in self._apart[small]):
            self._parents[small] = large
            self._apart[large] |= self._apart.pop(small)


def regrouped(persons: NDArray[np.int64], evidence: pd.DataFrame, verdicts: pd.DataFrame) -> NDArray[np.int64]:
    """Each member's group once the verdicts hold. A person that a no divides breaks at its weakest links.

    `evidence` has the links (first, second, probability) that hold people together, and `verdicts` has first, second
    and verdict.
    """
    confirmed, rejected = (verdicts.loc[verdicts["verdict"] == word, ["first", "second"]] for word in ("yes", "no"))
    touched = np.isin(persons, persons[np.concatenate([confirmed, rejected]).ravel()])
    members = np.flatnonzero(touched)
    members = members[np.argsort(persons[members], kind="stable")]
    evidence = evidence[touched[evidence["first"]]].sort_values("probability", ascending=False, kind="stable")
    heads = members[np.searchsorted(persons[members], persons[members])]
    links = np.concatenate(
        [evidence[["first", "second"]], np.column_stack([heads, members]), np.column_stack([members[:-1], members[1:]])]
    )
    groups = Groups(rejected.to_numpy().tolist())
    for first, second in np.concatenate([confirmed, links[persons[links[:, 0]] == persons[links[:, 1]]]]).tolist():
        groups.join(first, second)
    found = persons.copy()
    found[members] = persons.max(initial=0) + 1 + np.array([groups.of(member) for member in members.tolist()], int)
    return found
