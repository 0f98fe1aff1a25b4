"""Finding the members that an earlier result names in today's list, though rows have moved or names have changed."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mobius.lists.members.contents import text_of
from mobius.lists.members.member_ids import BY_ROW, in_one
from mobius.lists.members.member_list import BAR, Numbers
from mobius.lists.members.roles import FIELDS
from mobius.tables.ids import id_keys, ids_in


def positions(wanted: pd.Series, among: pd.Series) -> Numbers:
    """Where each wanted text first stands among the others, or -1."""
    values, value_set = (pa.array(each.astype("str"), pa.large_string()) for each in (wanted, among))
    return np.array(pc.index_in(values, value_set).fill_null(-1), np.int64)


def named_members(ends: pd.DataFrame) -> tuple[Numbers, pd.DataFrame]:
    """The member that each row (list, id and fields) names, and those members. One without an id goes by its fields."""
    content = in_one([ends[name] for name in FIELDS])
    ids = id_keys(ends["id"])
    codes = (ends["list"] + "\t" + ids.mask(ids_in(ids) == "", ids + "\t" + content)).factorize()[0]
    described_first = np.lexsort(((content == "\t\t").to_numpy(bool), codes))
    rows = described_first[np.unique(codes[described_first], return_index=True)[1]]
    return codes, ends.take(rows).reset_index(drop=True)


def _folded(texts: pd.Series) -> pd.Series:
    """Text without the differences of case, spacing and Unicode form that saving a file may bring."""
    folded = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(pa.array(texts, pa.large_string()), "NFKD")))
    return pd.Series(pd.array(folded, "str"), texts.index)


def agreement(earlier: pd.DataFrame, now: pd.DataFrame) -> tuple[Numbers, Numbers]:
    """For rows side by side, how many of the fields that both have are the same, and how many differ."""
    same, differing = np.zeros((2, len(earlier)), np.int64)
    for name in FIELDS:
        before, after = (_folded(side[name]).reset_index(drop=True) for side in (earlier, now))
        both, equal = ((before != "") & (after != "")).to_numpy(bool), (before == after).to_numpy(bool)
        same, differing = same + (both & equal), differing + (both & ~equal)
    return same, differing


def recognised(earlier: pd.DataFrame, now: pd.DataFrame, has_ids: bool, *, renumbered: bool | None = None) -> Numbers:
    """The position in `now` of each earlier member of one list, or -1. Both tables have an id and the fields.

    Ids decide, unless the list has none or is `renumbered`. By default, that is when most of the members that are
    recognised by their content have another id, as where an export numbers its rows, or when nearly all ids have
    gone to strangers.
    """
    by_id = _by_id(earlier["id"], text_of(now["id"]))
    same, differing = agreement(earlier, now.take(by_id))
    unchanged = (by_id >= 0) & (same > 0) & (differing == 0)
    by_content = np.where(unchanged, by_id, -1)
    by_content = _by_content(earlier, now, by_content)
    moved = ((by_content >= 0) & (by_content != by_id)).sum()
    if renumbered is None:
        strangers = ((by_id >= 0) & (same == 0) & (differing > 0)).sum()
        renumbered = bool(moved > ((by_content >= 0).sum() / 2 if has_ids else 0))
        renumbered |= bool(strangers > 2 + 4 * (same > 0).sum())
    if renumbered:
        return by_content
    bare = (earlier[list(FIELDS)] == "").all(axis=1).to_numpy(bool)
    real = has_ids & ((ids_in(earlier["id"]) != "") & ~earlier["id"].str.startswith(BY_ROW)).to_numpy(bool)
    found = np.where(real | bare, np.where(differing == len(FIELDS), -1, by_id), by_content)
    return np.where(~real & ~bare & np.isin(found, found[real]), -1, found)


def _by_id(earlier: pd.Series, now: pd.Series) -> Numbers:
    """A spreadsheet that opens a CSV file turns 007 into 7."""
    earlier, now = id_keys(earlier), id_keys(now)
    found = positions(earlier, now)
    lost = np.flatnonzero((found < 0) & earlier.str.fullmatch(r"[1-9]\d*").to_numpy(bool))
    if len(lost):
        unpadded = now.str.lstrip("0")
        found[lost] = positions(earlier.take(lost), unpadded.mask(unpadded.duplicated(keep=False), ""))
    return np.where((earlier == "").to_numpy(bool), -1, found)


def _by_content(earlier: pd.DataFrame, now: pd.DataFrame, found: Numbers) -> Numbers:
    """`found`, with the members that have all their fields, or else one field, in common with nobody else."""
    for fields in (FIELDS, ("username",), ("email",), ("name",)):
        if (found >= 0).all():
            break
        before, after = _unique_values(earlier, fields), _unique_values(now, fields)
        before = before[found[before.index] < 0]
        after = after[~np.isin(after.index, found)]
        at = positions(before, after)
        pairs = pd.DataFrame({"earlier": before.index[at >= 0], "now": after.index[at[at >= 0]]})
        pairs = pairs.drop_duplicates("earlier").drop_duplicates("now")
        if fields == ("name",):
            pairs = pairs[~_namesakes(earlier.iloc[pairs["earlier"]], now.iloc[pairs["now"]])]
        found[pairs["earlier"]] = pairs["now"]
    return found


def _unique_values(members: pd.DataFrame, fields: tuple[str, ...]) -> pd.Series:
    """The values that only one member has, indexed by its position."""
    texts = in_one([members[name] for name in fields]).reset_index(drop=True)
    if len(fields) == 1 and (several := texts.str.contains(BAR, regex=False)).any() and fields != ("name",):
        texts = pd.concat([texts[~several], texts[several].str.split(BAR, regex=False).explode().astype("str")])
    texts = _folded(texts)
    codes = texts.factorize()[0]
    return texts.iloc[np.flatnonzero((np.bincount(codes)[codes] == 1) & (texts != ""))]


def _namesakes(earlier: pd.DataFrame, now: pd.DataFrame) -> NDArray[np.bool_]:
    """A name shows a renamed account only if it is a full name and no address speaks against it."""
    has_addresses = (earlier["email"] != "").to_numpy(bool) & (now["email"] != "").to_numpy(bool)
    return np.asarray(has_addresses | ~earlier["name"].str.strip().str.contains(" ").to_numpy(bool))


def with_absent(
    now: pd.DataFrame, earlier: pd.DataFrame, found: Numbers, wanted: Numbers
) -> tuple[pd.DataFrame, Numbers]:
    """`now` followed by the `wanted` earlier members that it lacks, and `found` pointing to those too.

    An absent member gives up an id that someone else has now.
    """
    lacking = np.unique(wanted[found[wanted] < 0])
    if not len(lacking):
        return now, found
    absent, found = earlier.take(lacking), found.copy()
    taken = positions(absent["list"] + "\t" + absent["id"], now["list"] + "\t" + text_of(now["id"])) >= 0
    found[lacking] = len(now) + np.arange(len(lacking))
    absent = absent[["list", "id", *FIELDS]].assign(id=absent["id"].mask(taken, ""))
    return pd.concat([now, absent], ignore_index=True), found
