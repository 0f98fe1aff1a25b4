"""Finding people in a result by any of their accounts."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mobius.lists.results import Result
from mobius.lists.results.result_files import EVIDENCE
from mobius.review.cards import card, findings
from mobius.review.saved_result import link_keys, member_keys

MOST_PEOPLE = 40
MOST_WORDS = 8


class People:
    """The people of a result that is up to date. For `match`, each accepted link is one."""

    def __init__(self, result: Result) -> None:
        self.result = result
        if result.members is None:
            self._rows = result.links[result.links["decision"] == "match"].reset_index(drop=True)
            shown = self._rows.filter(regex="^(?:left|right)_")
            self._persons = self._rows.index.to_series()
        else:
            self._rows = result.members.reset_index(drop=True)
            shown = self._rows.drop(columns=["verdict", *EVIDENCE])
            self._persons = self._rows["person"]
        self._shown = shown
        cells = (pa.array(column.astype("str").fillna(""), pa.large_string()) for _, column in shown.items())
        self._text = _folded(pc.binary_join_element_wise(*cells, pa.scalar(" ", pa.large_string())))
        # The weakest link comes first, since a wrong person is likeliest there.
        self._order = self._rows["probability"].groupby(self._persons).min().sort_values(kind="stable").index

    def found(self, query: str) -> dict[str, Any]:
        """The people who have every word of the query in some field, whatever its case and accents."""
        persons = self._order
        for word in _folded(pa.array(query.split()[:MOST_WORDS], pa.string())).to_pylist():
            holds = pc.match_substring(self._text, word).to_numpy(zero_copy_only=False)
            persons = persons[persons.isin(self._persons[holds])]
        chosen = self._persons[self._persons.isin(persons[:MOST_PEOPLE])]
        rows = chosen.groupby(chosen).groups
        return {"count": len(persons), "people": [self._person(rows[person]) for person in persons[:MOST_PEOPLE]]}

    def _person(self, rows: pd.Index) -> dict[str, Any]:
        table, shown = self._rows.loc[rows], self._shown.loc[rows].to_dict("records")
        if self.result.members is None:
            accounts = [card(shown[0], "left_"), card(shown[0], "right_") | findings(table.to_dict("records")[0])]
            return {"link": link_keys(table).iloc[0], "accounts": accounts}
        each = zip(shown, table.to_dict("records"), member_keys(table), strict=True)
        accounts = [card(cells, "") | findings(row) | {"member": key} for cells, row, key in each]
        return {"person": table["person"].iloc[0], "accounts": accounts}


def _folded(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(text, "NFKD")), r"\pM", "")
