"""Comparing ids, and telling one from what stands in for a missing one."""

import pandas as pd

# Initials may be an id, so NA and NaN count only as R and pandas spell them. The last form is a long number that a
# spreadsheet has rounded, which many rows then share.
_MISSING = (
    "(?i:[-\u2013\u2014?]*|#?n/a|null|none|unknown|deleted|tb[acd])"
    r"|NA|NaN|\\N|#[A-Z/0]+[!?]|\d(?:[.,]\d+)?E\+\d\d"
)


def id_keys(column: pd.Series) -> pd.Series:
    """Text that is equal for two spellings of an id: 12 with spaces around it, in full-width digits, or as 12.0."""
    ids = column if column.str.isascii().all() else column.str.normalize("NFKC")
    ids = ids.str.strip()
    return ids.mask(ids.str.fullmatch(r"\d+\.0"), ids.str.removesuffix(".0"))


def ids_in(column: pd.Series) -> pd.Series:
    """`id_keys`, but blank where an id is missing, so that "N/A" never groups strangers."""
    ids = id_keys(column)
    return ids.mask(ids.str.fullmatch(_MISSING), "")
