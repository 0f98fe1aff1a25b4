"""Noticing a column of names that says nothing about the members, such as one of invented or shuffled names."""

import logging

import numpy as np

from training.matching.blocking import equal_pairs
from training.matching.fields import Fields
from training.matching.records import ALIAS, NAME
from training.text.personal_names import latin

log = logging.getLogger(__name__)
FEWEST_CHECKED, MOST_CHECKED = 12, 300
LEAST_SUPPORT = 0.12


def without_unrelated_names(fields: Fields) -> Fields:
    """Drop a list's names if they seldom recur in the other values of members whom an equal handle links."""
    named, lists = fields.field == NAME, fields.lists[fields.member]
    if not named.any():
        return fields
    handles = np.flatnonzero(~named & (fields.holders(~named) == 1)[fields.value])
    one, other = (fields.member[handles[end]] for end in equal_pairs(fields.value[handles]))
    one, other = np.concatenate([one, other]), np.concatenate([other, one])
    names, own, every = fields.sets(named), fields.sets(~named), fields.sets(np.ones_like(named))
    usable, unrelated = (one != other) & (np.diff(names.starts)[one] > 0), []
    for number in np.unique(fields.lists[one[usable]]):
        checked = np.flatnonzero(usable & (fields.lists[one] == number))
        checked = checked[:: len(checked) // MOST_CHECKED + 1]
        if len(checked) >= FEWEST_CHECKED:
            sets = names.chosen(one[checked]), own.chosen(one[checked]), every.chosen(other[checked])
            texts = [
                np.split(fields.values["name"].iloc[some.names].to_numpy(object), some.starts[1:-1]) for some in sets
            ]
            if np.mean(list(map(_recurs, *texts))) < LEAST_SUPPORT:
                unrelated.append(number)
    if unrelated:
        log.warning(
            "The names in %d of the lists fit nothing else about their members, and were not used.", len(unrelated)
        )
    return fields.only(~((named | (fields.field == ALIAS)) & np.isin(lists, unrelated))) if unrelated else fields


def _recurs(names: list[str], *others: list[str]) -> bool:
    elsewhere = latin(" ".join(text for some in others for text in some))
    return any(len(word) > 2 and word in elsewhere for name in names for word in latin(name).split())
