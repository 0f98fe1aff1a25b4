"""The names of lists in a result: the columns that they head, and their spelling after a person has saved it."""

import pandas as pd

from mobius.tables.header import column_key

PEOPLE_COLUMNS = ("person", "name", "accounts")
_NAMING = ("list", "linked_list", "left_list", "right_list")


def list_columns(name: str) -> tuple[str, str]:
    """The two columns of `people` for a list: its accounts and their ids."""
    return f"{name} (list)" if name.lower() in PEOPLE_COLUMNS else name, f"{name}_id"


def as_written(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The sheets with each list under one name, whatever its case or spacing in a cell or a heading."""
    names = tables["members"].get("list", pd.Series()).value_counts().index.tolist()
    headings = list(tables["people"].columns) if "people" in tables else []
    usual = {_key(name): name for name in reversed(names)}
    usual |= {_key(name): name for name in names if list_columns(name)[1] in headings}

    def respelled(cells: pd.Series) -> pd.Series:
        odd = [name for name in cells.unique() if list_columns(name)[1] not in headings]
        return cells.replace({name: usual[_key(name)] for name in odd if usual.get(_key(name), name) != name})

    tables = dict(tables)
    for sheet in tables.keys() - {"people"}:
        table = tables[sheet]
        tables[sheet] = table.assign(**{title: respelled(table[title]) for title in _NAMING if title in table})
    if headings:
        lacking = {
            _key(title): title for name in usual.values() for title in list_columns(name) if title not in headings
        }
        tables["people"] = tables["people"].rename(columns=lambda title: lacking.pop(_key(title), title))
    return tables


def _key(name: str) -> str:
    return column_key(name).rstrip(".")
