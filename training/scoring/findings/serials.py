"""Learning the numbered patterns of some lists, such as `emp#`, and whether the lists share a pattern's numbering."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.scoring.findings.value_rules import CERTAIN, DOUBT, NUMBER

FEWEST_NUMBERS, ENOUGH_NUMBERS, LEAST_SHARE = 4, 200, 0.005  # for a pattern to be the lists' own
FEWEST_IDENTICAL = 3
CHANCE_MARGIN = 1.5  # numbers are never spread quite evenly
LONG = 5  # digits from which a number is assigned, not chosen
Agreement = Callable[[NDArray[np.int64], NDArray[np.int64]], float]


def numbered_names(values: pd.DataFrame) -> pd.DataFrame:
    """The `pattern` and `number` of each value that is a serial number, or whose pattern the lists use often."""
    names = values["name"][values["name"].str.contains("[0-9]")]
    patterns = names.str.replace(NUMBER, "#", regex=True)
    codes = patterns.factorize()[0]
    fewest = min(max(FEWEST_NUMBERS, LEAST_SHARE * len(values)), ENOUGH_NUMBERS)
    kept = (np.bincount(codes)[codes] >= fewest) | values["serial"].to_numpy()[names.index]
    found = pd.DataFrame({"pattern": patterns[kept], "number": names[kept].str.replace("[^0-9]", "", regex=True)})
    found = found.assign(serial=values["serial"].to_numpy()[found.index])
    counts = found.groupby("pattern")["number"].transform("nunique")
    return found[(counts >= fewest) | (found["serial"] & (counts >= FEWEST_IDENTICAL))]


def pattern_weights(
    held: pd.DataFrame, sizes: NDArray[np.int64], level: float, agreement: Agreement
) -> dict[str, float]:
    """For each pattern, the weight of an identical name. NaN leaves that to the other rules.

    `held` is `numbered_names` with a row for each `member` who holds one, and that member's `list`. `agreement` gives
    the share of some pairs of members whose other values agree, or NaN if too few have any.
    """
    return {str(pattern): _weight(rows, sizes, level, agreement) for pattern, rows in held.groupby("pattern")}


def _weight(rows: pd.DataFrame, sizes: NDArray[np.int64], level: float, agreement: Agreement) -> float:
    """Judged on the two lists that use the pattern most. One list has one numbering."""
    lists = rows["list"].value_counts().sort_index().nlargest(2).index
    if len(lists) == 1:
        return level + CERTAIN if rows["number"].nunique() > len(rows) / 4 else math.nan
    left, right = (rows[rows["list"] == each].drop_duplicates("number") for each in lists)
    both = left[["number", "member"]].merge(right[["number", "member"]], how="outer", on="number", sort=True)
    identical = both.dropna()
    count = len(identical)
    if count < FEWEST_IDENTICAL:
        return math.nan
    chance, chance_if_dense = _by_chance(both)
    if not _is_beyond(count, chance_if_dense):
        first, second = identical[["member_x", "member_y"]].to_numpy(np.int64)[:: 1 + count // 100].T
        if not 0.1 <= (agreeing := agreement(first, second)) < 0.5 and not math.isnan(agreeing):
            return level + CERTAIN if agreeing >= 0.5 else level - DOUBT
    # Two full runs of numbers coincide whatever their origin. If the lists hold little else, they are meant to.
    is_all = all(len(side) >= sizes[each] / 2 for side, each in zip((left, right), lists, strict=True))
    if is_all and count >= 0.75 * min(len(left), len(right)):
        return level + CERTAIN
    if is_all or rows["serial"].any() or (both["number"].str.len() >= LONG).mean() > 0.9:
        return level + CERTAIN if _is_beyond(count, chance) else level - DOUBT
    # Numbers that people choose, such as years, coincide by chance as well as by right.
    return level + math.log2(max(count / (CHANCE_MARGIN * chance) - 1, 2**-DOUBT))


def _is_beyond(count: int, chance: float) -> bool:
    return count >= CHANCE_MARGIN * chance + 4 * math.sqrt(chance)


def _by_chance(both: pd.DataFrame) -> tuple[float, float]:
    """How many numbers independent lists would share, from a two-by-two table for each length of number.

    A number could have been any in the range seen. But two nearly full runs of long numbers could have lain anywhere
    below the greatest, which the first figure allows for and the second does not.
    """
    chances = np.zeros(2)
    for _, rows in both.groupby(both["number"].str.len()):
        numbers = pd.to_numeric(rows["number"].replace("", "0")).astype(float)
        only_right, only_left = rows[["member_x", "member_y"]].isna().sum()
        span = numbers.max() - numbers.min() + 1
        is_run = len(rows["number"].iloc[0]) >= LONG and len(rows) >= 0.6 * span
        unused = np.array([max(numbers.max(), span) if is_run else span, span]) - len(rows)
        expected = np.where(unused > 0, (only_left + 0.5) * (only_right + 0.5) / np.maximum(unused, 1), np.inf)
        chances += np.where(unused > 0, expected, len(rows) - only_left - only_right)
    return max(chances[0], 1e-3), max(chances[1], 1e-3)
