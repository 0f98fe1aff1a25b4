"""Finding people in a result by any of their accounts."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mobius.lists.results import Result
from mobius.lists.results.result_files import EVIDENCE
from mobius.review.cards import card, findings
from mobius.review.saved_result import link_keys, member_keys, row_of
from mobius.tables.cells import arrow_table

MOST_PEOPLE = 40
MOST_WORDS = 8


class People:
    """The people of a result that is up to date. For `match`, each accepted link is one."""

    def __init__(self, result: Result) -> None:
        self.result = result
        if result.members is None:
            rows = result.links[result.links["decision"] == "match"].reset_index(drop=True)
            shown, keys, persons = rows.filter(regex="^(?:left|right)_"), link_keys(rows), pd.Series(rows.index)
        else:
            rows = result.members.reset_index(drop=True)
            shown, keys, persons = rows.drop(columns=["verdict", *EVIDENCE]), member_keys(rows), rows["person"]
        self._shown, self._found = arrow_table(shown), arrow_table(rows[["probability", "why"]].assign(key=keys))
        cells = (pa.array(column.astype("str").fillna(""), pa.large_string()) for _, column in shown.items())
        self._text = _folded(pc.binary_join_element_wise(*cells, pa.scalar(" ", pa.large_string())))
        self._persons = pd.Series(persons.factorize()[0])
        # The weakest link comes first, since a wrong person is likeliest there.
        self._order = rows["probability"].groupby(self._persons).min().sort_values(kind="stable").index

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
        each = [(row_of(self._shown, row), row_of(self._found, row)) for row in rows]
        shown, link = each[0]
        if self.result.members is None:
            return {"link": link["key"], "accounts": [card(shown, "left_"), card(shown, "right_") | findings(link)]}
        accounts = [card(cells, "") | findings(link) | {"member": link["key"]} for cells, link in each]
        return {"person": shown["person"], "accounts": accounts}


def _folded(text: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(text, "NFKD")), r"\pM", "")
