"""The members' values, read and numbered in an order that depends only on their content."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.matching.records import ALIAS, EMAIL, FIELDS, NAME, USERNAME, Records
from training.text.letters import Letters, NameSets, spell, spellings
from training.text.personal_names import bracketed, clean_names
from training.text.strings import Strings
from training.text.value_columns import read_values

log = logging.getLogger(__name__)
Numbers = NDArray[np.int32]
CROWD = 10  # from this many members of one list, an address is taken for a shared or default one


@dataclass(frozen=True)
class Fields:
    """`labels` gives each member's number in the records, and `values` the distinct rows of `read_values`.

    `member`, `field`, `value` and `row` have an entry for each usable value, sorted by member and value. `row` is its
    position in the records.
    """

    lists: NDArray[np.int64]
    labels: NDArray[np.int64]
    values: pd.DataFrame
    member: Numbers
    field: NDArray[np.int8]
    value: Numbers
    row: NDArray[np.int64]
    faults: pd.Series

    @cached_property
    def letters(self) -> Letters:
        """The letters of each value's name."""
        return spell(Strings.from_arrow(self.values["name"].array))

    @cached_property
    def spellings(self) -> NDArray[np.int64]:
        """A number for each value, which those share whose names differ only in their separators."""
        return spellings(self.letters)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """The number of members of each list that have a usable value."""
        return np.bincount(
            self.lists[self.member[np.diff(self.member, prepend=-1) != 0]], minlength=self.lists.max(initial=0) + 1
        )

    def only(self, kept: NDArray[np.bool_]) -> "Fields":
        """With only some of the entries."""
        return replace(self, **{name: getattr(self, name)[kept] for name in ("member", "field", "value", "row")})

    def sets(self, kept: NDArray[np.bool_], groups: NDArray[np.integer] | None = None) -> NameSets:
        """The values of some entries for each member, or for each group of members. A set may be empty."""
        holders, values = self.member[kept], self.value[kept]
        if groups is not None:
            keys = np.unique(groups[holders].astype(np.int64) << 32 | values)
            holders, values = (keys >> 32).astype(np.int32), keys.astype(np.int32)
        return NameSets.in_order(holders, values, len(self.lists))

    def holders(self, kept: NDArray[np.bool_]) -> NDArray[np.int64]:
        """For each value, the most members of one list who hold it in those entries."""
        member, value = self.member[kept], self.value[kept].astype(np.int64)
        new = (np.diff(member, prepend=-1) != 0) | (np.diff(value, prepend=-1) != 0)
        keys, counts = np.unique(value[new] << 16 | self.lists[member[new]], return_counts=True)
        most = np.zeros(len(self.values), np.int64)
        np.maximum.at(most, keys >> 16, counts)
        return most


def read_fields(records: Records, *, sort_lists: bool) -> Fields:
    """With `sort_lists`, the lists are numbered by their content too."""
    member = records.values["member"].to_numpy(np.int64)
    field = pd.Index(FIELDS).get_indexer(pd.Index(records.values["field"])).astype(np.int8)
    typed = records.values["value"].fillna("").astype("str").reset_index(drop=True)
    origin = np.arange(len(typed))
    if (named := field == NAME).any():
        aliases = _aliases(typed[named], typed[field == USERNAME])
        typed = pd.concat([typed.mask(named, clean_names(typed[named])), aliases], ignore_index=True)
        origin, field = np.append(origin, aliases.index), np.append(field, np.full(len(aliases), ALIAS, np.int8))
    read = read_values(typed)
    faults = read["reason"].mask(read["generic"], "placeholder")
    rows = np.flatnonzero(faults == "")
    faults = faults[: len(records.values)].set_axis(records.values.index)
    value, texts = pd.factorize(read["text"].iloc[rows], sort=True)
    example = np.empty(len(texts), np.int64)
    example[value] = rows
    member, field, lists = member[origin[rows]], field[rows], np.asarray(records.lists, np.int64)

    content = np.zeros(len(lists), np.uint64)
    np.add.at(content, member, pd.util.hash_array(value * 4 + field))
    if sort_lists:
        list_content = np.zeros(lists.max(initial=0) + 1, np.uint64)
        np.add.at(list_content, lists, content)
        lists = np.argsort(np.argsort(list_content, kind="stable"))[lists]
    labels = np.lexsort((content, lists))
    member = np.argsort(labels)[member]
    order = np.argsort(member << 34 | value << 2 | field, kind="stable")
    values = read.iloc[example].reset_index(drop=True)
    entries = member[order].astype(np.int32), field[order], value[order].astype(np.int32), origin[rows[order]]
    fields = Fields(lists[labels], labels, values, *entries, faults)
    if (addresses := fields.field == EMAIL).any():
        fields = fields.only(~addresses | (fields.holders(addresses) < CROWD)[fields.value])
    return fields


def _aliases(names: "pd.Series[str]", usernames: "pd.Series[str]") -> "pd.Series[str]":
    """Words in brackets that are someone's username. One that several names carry is a team, a firm or a place."""
    notes = bracketed(names).drop_duplicates(keep=False)
    return notes[notes.isin(usernames.str.lower().str.lstrip("@"))] if len(notes) else notes
