"""Reading a long or a wide table of links."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from labeling.sites import Account, is_website_label, read_value, read_values, site_named
from mobius import MobiusError
from mobius.imports.accepted import list_ids, unaccepted_rows
from mobius.tables import read_table
from mobius.tables.cells import cell_text
from mobius.tables.header import Wanted, column_key, listed, rows_named
from mobius.tables.ids import ids_in

FRAME = "the DataFrame"
VALUE_COLUMNS = ("value", "url", "username")
_FIGURE_OR_FLAG = r"(?i)\s*(?:-?(?:0|[1-9]\d*)(?:[.,]\d+)*[km]?|true|false|yes|no|y|n|x|n/?a|-)?\s*"


@dataclass(frozen=True)
class LinkTable:
    """A table's values as `read_values` reads them, with the columns `owner` (from 0) and `row`."""

    name: str
    shape: str
    values: pd.DataFrame
    sites: Sequence[str] = ()
    skipped: Sequence[str] = ()


def named_sites(options: Sequence[str]) -> dict[str, str]:
    """The site of each column that the user names, as COLUMN or COLUMN=SITE."""
    sites = {}
    for option in options:
        column, _, site = option.partition("=")
        site = site or column
        if not (
            site_named(site) or is_website_label(site) or isinstance(read_value("a", site, own_sites=True), Account)
        ):
            raise MobiusError(f"{site!r} cannot be the name of a site. Name one, as in --site '{column}=forum'.")
        sites[column_key(column)] = site
    return sites


def read_link_table(
    given: Path | pd.DataFrame, sites: Mapping[str, str], sheet: str | None = None, encoding: str | None = None
) -> LinkTable:
    """The links in a table, which its columns show to be long or wide. `sites` comes from `named_sites`."""

    def label_of(column: str) -> str | None:
        return sites.get(column_key(column)) or site_named(column) or ("website" if is_website_label(column) else None)

    known: Sequence[str] = ("identity", "site", *VALUE_COLUMNS)
    if isinstance(given, pd.DataFrame):
        path, table = FRAME, _as_text(given, known)
    else:
        path = os.fsencode(given).decode(errors="backslashreplace")  # a file's name need not be UTF-8
        table = read_table(
            given, optional=known, recognise=label_of, sheet=sheet, sheet_option="--sheet", encoding=encoding
        )
    table = table.drop(columns=list_ids(table))
    labels = {
        column: label
        for column in table.columns
        if (label := label_of(column)) and (column_key(column) in sites or not _holds_figures(table[column]))
    }
    value_columns = [column for column in VALUE_COLUMNS if column in table and column not in labels]
    has_site_columns = bool(set(labels) - {"site"})
    is_long = "value" in value_columns or (bool(value_columns) and ("site" in table or not has_site_columns))
    if not (("identity" in table) if is_long else has_site_columns):
        lacks = "'identity'" if is_long else "'value'" if "identity" in table else "of links"
        raise MobiusError(
            f"{path} has no column {lacks}; its columns are {listed(list(table.columns))}. Give it identity, site and "
            "value, or one column per site (name your own with --site)."
        )
    if table.empty:
        raise MobiusError(f"{path} has a header but no rows. Check that it is the right file.")
    if is_long:
        shape, values, labels, used = "long", _long_values(path, table, value_columns), {}, known
    else:
        shape, values, used = "wide", _wide_values(table, labels), (*labels, "identity")
    values["reason"] = values["reason"].mask(values["row"].isin(unaccepted_rows(table, is_long)), "link not accepted")
    return LinkTable(path, shape, values, list(labels), [column for column in table.columns if column not in used])


def _as_text(frame: pd.DataFrame, known: Sequence[str]) -> pd.DataFrame:
    """As `read_table` would give it, with rows numbered from 0."""
    names = Wanted(FRAME, optional=known).names([str(name) for name in frame.columns])
    table = {}
    for name, (_, cells) in zip(names, frame.reset_index(drop=True).items(), strict=True):
        is_plain = cells.dtype == "str" or cells.dtype.kind in "iu"
        table[name] = (cells if is_plain else cells.astype(object).map(cell_text, na_action="ignore")).astype("str")
    return pd.DataFrame(table).fillna("")


def _holds_figures(cells: pd.Series) -> bool:
    """Whether a column named after a site counts followers, ticks who has an account or, as R's "X", numbers rows."""
    return bool(cells.str.fullmatch(_FIGURE_OR_FLAG).all() and (cells != "").sum() > 2)


def _long_values(path: str, table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Where a row has both a URL and a username, the first that names an account counts."""
    labels = table["site"] if "site" in table else pd.Series("", table.index)
    values = read_values(table[columns[0]], labels, own_sites=True)
    for column in columns[1:]:
        others = read_values(table[column], labels, own_sites=True)
        better = (values["site"] == "") & (others["site"] != "") | (values["reason"] == "empty")
        values = values.mask(better, others, axis=0)

    identities = ids_in(table["identity"])
    if len(unowned := table.index[(identities == "").to_numpy() & (values["reason"] != "empty").to_numpy()]):
        raise MobiusError(
            f"{path}, {rows_named(unowned.tolist())}: the identity is blank, a placeholder or a rounded number. "
            "Give each owner one of their own."
        )
    if "site" not in table and (values["reason"] == "no site").any() and (values["site"] == "").all():
        raise MobiusError(f"{path} has no column 'site', and its values are not URLs. Add that column.")
    return values.assign(owner=identities.factorize()[0], row=table.index)


def _wide_values(table: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """A cell may hold several values, on lines of their own or between bars."""
    owners = pd.Series(np.arange(len(table)), table.index)
    if "identity" in table:
        identities = ids_in(table["identity"])
        owners = owners.groupby(identities).transform("min").where(identities != "", owners)
    parts = []
    for column, label in labels.items():
        cells = table[column]
        if cells.str.contains(r"[|\n]").any():
            cells = cells.str.split(r"[|\n]", regex=True).explode().astype("str")
        cells = cells[cells.str.strip() != ""]
        values = read_values(cells, [label] * len(cells), own_sites=True)
        parts.append(values.assign(owner=owners[cells.index].to_numpy(), row=cells.index))
    return pd.concat(parts, ignore_index=True)
