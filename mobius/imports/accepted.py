"""Which parts of a result of `match` or `resolve` are links. It also holds rejected ones, open questions and ids."""

import pandas as pd

from mobius.tables.header import column_key

DECISIONS = ("match", "review", "rejected", "absent")
OF_A_RESULT = ("left_id", "right_id", "probability")


def unaccepted_rows(table: pd.DataFrame, is_long: bool) -> pd.Index:
    """The rows that a reviewer doubted, and the pairs that neither a reviewer nor the model accepted."""
    columns = {column_key(name): table[name] for name in table.columns}
    if not {"decision", "verdict"} & columns.keys():
        return table.index[:0]
    from mobius.lists.results.verdicts import YES, written_verdicts  # most imports need nothing of matching

    blank = pd.Series("", table.index, "str")
    decisions = columns.get("decision", blank).str.strip().str.lower()
    verdicts = written_verdicts(pd.DataFrame({"verdict": columns.get("verdict", blank)}))
    if not (any(column_key(name) in columns for name in OF_A_RESULT) or _reads_as_result(decisions, verdicts)):
        return table.index[:0]
    stands = (decisions == "match") | (is_long and "decision" not in columns)  # a member stands until taken out
    return table.index[((verdicts != YES) & ~((verdicts == "") & stands)).to_numpy()]


def list_ids(table: pd.DataFrame) -> list[str]:
    """In the sheet `people`, the columns such as `github_id` that hold a list's own ids, which are no usernames."""
    is_people = {"person", "accounts"} <= set(table.columns)
    return [name for name in table.columns if is_people and name.endswith("_id") and name[:-3] in table]


def _reads_as_result(decisions: pd.Series, verdicts: pd.Series) -> bool:
    """Whether the words are ours, in a result from which the user has cut the ids and scores."""
    return bool(
        decisions.isin(DECISIONS).all() or (verdicts.isin(["yes", "no", "unsure", ""]).all() and verdicts.any())
    )
