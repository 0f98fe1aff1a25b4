"""Importing links, beside pandas writing the same rows, and building a dataset from them."""

import shutil
from collections.abc import Callable
from pathlib import Path

import sqlalchemy as sa

from benchmarks.harness import Command, Peer, Row, inputs, mobius
from db import revisions
from db.engine import open_database, upgrade
from labeling.datasets.building import build
from mobius.imports.taking import import_tables

DATABASE = "mobius.db"
FEW_LINKS = 1_000


def import_by_command(size: int) -> Command:
    return mobius("import", inputs.file(inputs.links, size, ".csv"))


def import_by_python(size: int) -> Callable[[], object]:
    file = inputs.file(inputs.links, size, ".csv")
    upgrade(DATABASE)
    return lambda: [import_tables(DATABASE, [file])]


def to_sql(size: int) -> Callable[[], object]:
    """As in our tables, a link can be found by its owner and by its account. Reading the file is not timed."""
    links, engine = inputs.links(size), sa.create_engine("sqlite:///peer.db")
    links[:0].to_sql("links", engine, index=False)
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE INDEX by_owner ON links (identity, site, value)")
        connection.exec_driver_sql("CREATE INDEX by_account ON links (site, value)")
    return lambda: links.to_sql("links", engine, index=False, if_exists="append")


def fill(size: int) -> None:
    def write(path: Path) -> None:
        import_tables(str(path), [inputs.file(inputs.links, size, ".csv")])

    shutil.copy(inputs.cached(f"links-{size}-{revisions.known()[-1]}.db", write), DATABASE)


def few_links(size: int) -> Command:
    """Half of these owners are new. The others are in the filled database, under another source."""
    links = inputs.links(size).head(FEW_LINKS)
    links["value"] = links["value"].mask(links["identity"] % 2 == 0, "q" + links["value"])
    links.to_csv("few.csv", index=False)
    return mobius("import", "few.csv", "--source", "few")


def few_into_filled(size: int) -> Command:
    fill(size)
    return few_links(size)


def few_into_empty(size: int) -> Command:
    upgrade(DATABASE)
    return few_links(size)


def build_by_command(size: int) -> Command:
    fill(size)
    return mobius("dataset", "build", "d")


def build_by_python(size: int) -> Callable[[], object]:
    def work() -> None:
        with open_database(DATABASE) as engine:
            build(engine, "d")

    fill(size)
    return work


SIZES = (10_000, 100_000, 1_000_000)
ROWS = [
    Row(
        "import",
        "`import`",
        sizes=SIZES,
        unit="links",
        ours={"command": import_by_command, "Python": import_by_python},
        peers=[Peer("`DataFrame.to_sql`", lambda size: to_sql(size) if size == SIZES[-1] else None, within=3)],
        memory_gb=(None, None, 2),
    ),
    Row(
        "small-import",
        f"`import` of {FEW_LINKS:,} links into a filled database",
        sizes=SIZES,
        unit="stored links",
        ours={"command": few_into_filled},
        peers=[Peer("into an empty database", few_into_empty, within=2)],
    ),
    Row(
        "dataset-build",
        "`dataset build`",
        sizes=SIZES,
        unit="links",
        ours={"command": build_by_command, "Python": build_by_python},
        growth=12,
    ),
]
