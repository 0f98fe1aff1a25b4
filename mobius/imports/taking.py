"""Handing what was read to the intake, all of it or none."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from db.engine import open_database, writing
from labeling.intake import declarations, runs, suspects
from labeling.sites import read_values
from mobius import MobiusError
from mobius.imports.link_tables import LinkTable, named_sites, read_link_table
from mobius.tables.header import column_key

if TYPE_CHECKING:  # a table needs nothing of the crawler
    from crawler.registries import Registry

log = logging.getLogger(__name__)

DEFAULT_SOURCE = "import"
_EXAMPLE_ROWS = 3

Report = dict[str, Any]


def import_tables(
    url: str,
    given: Sequence[Path | pd.DataFrame],
    *,
    source: str | None = None,
    replace: bool = False,
    sites: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> Report:
    """Take in the links of long or wide tables as one run. Every file is read before anything is written."""
    if source is not None and not (source.strip() and source.isprintable()):
        raise MobiusError("The source is blank or not printable. Give a short name.")
    if not len(given) or (replace and not source):
        raise MobiusError("Give at least one table and, to replace links, the source whose links they are.")
    log.info("Reading links")
    named = named_sites(sites)
    tables = [read_link_table(table, named, sheet, encoding) for table in given]
    if unused := set(named) - {column_key(column) for table in tables for column in table.sites}:
        raise MobiusError(f"--site names {min(unused)!r}, which is no column of a wide table here. Check its spelling.")
    values = _joined(tables)
    if replace and (values["reason"] != "").all():
        raise MobiusError(f"{tables[0].name} names no account, so --replace would retract all of {source!r}. Check it.")
    names = ", ".join(Path(table.name).name for table in tables)
    (report,) = _take(url, "import", [(source or DEFAULT_SOURCE, names, values)], replace)
    return report | {"files": [_description(table) for table in tables]}


def import_registries(
    url: str, name: str, place: str | None = None, *, source: str | None = None, replace: bool = False
) -> list[Report]:
    """Take in one registry, or "all", each as a run of its own. `place` is a copy, a folder of copies or a mirror."""
    from crawler.registries import REGISTRIES

    if name != "all" and name not in REGISTRIES:
        raise MobiusError(f"There is no registry {name!r}. Choose {', '.join(REGISTRIES)} or all.")
    if name == "all" and (source or (place and not place.endswith("/") and not Path(place).is_dir())):
        raise MobiusError("--registry all takes no --source and no single file. Give a folder, or name one registry.")
    chosen = list(REGISTRIES.values()) if name == "all" else [REGISTRIES[name]]
    batches = [(source or each.name, each.file_name, _registry_values(each, place)) for each in chosen]
    reports = _take(url, "registry", batches, replace)
    return [
        report | {"registry": each.name, "credit": each.credit, "terms": each.terms}
        for each, report in zip(chosen, reports, strict=True)
    ]


def _registry_values(registry: "Registry", place: str | None) -> pd.DataFrame:
    from crawler.registries.fetching import entries

    rows = [(owner, *item) for owner, entry in enumerate(entries(registry, place)) for item in entry.items()]
    owners, labels, values = zip(*rows, strict=True)
    return read_values(values, labels).assign(owner=np.array(owners), address=registry.url)


def _joined(tables: Sequence[LinkTable]) -> pd.DataFrame:
    parts, first_owner = [], 0
    for table in tables:
        owners = table.values["owner"].to_numpy(np.int64)
        parts.append(table.values.assign(owner=owners + first_owner))
        first_owner += int(owners.max(initial=0)) + 1
    files = pd.Categorical([Path(table.name).name for table in tables])
    return pd.concat(parts, ignore_index=True).assign(address=files.repeat([len(part) for part in parts]))


def _take(url: str, kind: str, batches: Sequence[tuple[str, str, pd.DataFrame]], replace: bool) -> list[Report]:
    reports = []
    with open_database(url, create=True) as engine, writing(engine) as connection:
        for source, names, values in batches:
            log.info("Storing %s values from %s", f"{len(values):,}", names)
            run = runs.start(connection, source, kind, names)
            taken = asdict(declarations.take_table(connection, run, values, replace=replace))
            runs.finish(connection, run, counts={key: count for key, count in taken.items() if isinstance(count, int)})
            reports.append({"run": run.id, "source": source, "values": len(values), **taken})
        found = suspects.suspects(connection)
    return [report | {"suspect_runs": found} for report in reports]


def _description(table: LinkTable) -> Report:
    dropped = table.values.loc[table.values["reason"] != "", ["reason", "row"]].drop_duplicates().sort_values("row")
    first_rows = {str(reason): rows.head(_EXAMPLE_ROWS).tolist() for reason, rows in dropped.groupby("reason")["row"]}
    return {
        "file": table.name,
        "shape": table.shape,
        "site_columns": list(table.sites),
        "skipped_columns": list(table.skipped),
        "first_dropped_rows": first_rows,
    }
