"""Telling an id from what stands in for a missing one."""

import pandas as pd

# Initials may be an id, so NA and NaN count only as R and pandas spell them. The last form is a long number that a
# spreadsheet has rounded, which many rows then share.
_MISSING = (
    "(?i:[-\u2013\u2014?]*|#?n/a|null|none|unknown|deleted|tb[acd])"
    r"|NA|NaN|\\N|#[A-Z/0]+[!?]|\d(?:[.,]\d+)?E\+\d\d"
)


def ids_in(column: pd.Series) -> pd.Series:
    """The ids without spaces around them, and blank where one is missing, so that "N/A" never groups strangers."""
    ids = column.str.strip()
    return ids.mask(ids.str.fullmatch(_MISSING), "")
