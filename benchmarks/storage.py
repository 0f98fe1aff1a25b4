"""Importing links beside pandas, building datasets, upkeep and retraining, and PostgreSQL beside SQLite."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from string import ascii_lowercase

import pandas as pd
import sqlalchemy as sa

from benchmarks import crawling
from benchmarks.harness import Command, Job, Peer, Row, inputs, mobius
from db import revisions
from db.backup import restore
from db.connections import make_engine
from db.engine import open_database, upgrade
from db.location import locate
from labeling.datasets.building import build
from mobius.imports.taking import import_tables

DATABASE = "mobius.db"
FEW_LINKS = 1_000
LAP = 400_000  # links of more identities than retraining samples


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


def fill(size: int, links: inputs.Maker = inputs.links) -> None:
    def write(path: Path) -> None:
        import_tables(str(path), [inputs.file(links, size, ".csv")])

    shutil.copy(inputs.cached(f"{links.__name__}-{size}-{revisions.known()[-1]}.db", write), DATABASE)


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


def with_dataset(size: int) -> None:
    fill(size)
    with open_database(DATABASE) as engine:
        build(engine, "d")


def forget(size: int) -> Command:
    with_dataset(size)
    account = inputs.links(size).query("site == 'github'")["value"].iloc[0]
    return mobius("forget", f"github:{account}", "--yes")


def exclude(size: int) -> Command:
    fill(size)
    return mobius("exclude", "--run", 1)


def backup(size: int) -> Command:
    with_dataset(size)
    return mobius("db", "backup", "copy.db")


def repeated_links(size: int) -> pd.DataFrame:
    """The same people over again, with a letter that keeps their names distinct, which is quicker than inventing."""
    lap = inputs.links(min(size, LAP))
    marks = ascii_lowercase[: size // len(lap)]
    return pd.concat(lap.assign(identity=lap["identity"].astype(str) + m, value=lap["value"] + m) for m in marks)


def retrain(size: int) -> Command:
    fill(size, repeated_links)
    return mobius("retrain")


def on_postgres(job: Job) -> Job:
    """The same command in the database mobius_benchmark, made anew on the server that MOBIUS_TEST_POSTGRES names."""

    def prepared(size: int) -> Command | None:
        if not (setting := os.environ.get("MOBIUS_TEST_POSTGRES")):
            return None
        with make_engine(locate(setting)).execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
            connection.exec_driver_sql("DROP DATABASE IF EXISTS mobius_benchmark")
        url = sa.make_url(setting).set(database="mobius_benchmark").render_as_string(hide_password=False)
        command = job(size)
        if Path(DATABASE).exists():
            restore(Path(DATABASE), url)
        os.environ["MOBIUS_DB"] = url
        return command

    return prepared


def beside_sqlite(name: str, work: str, job: Job, sizes: tuple[int, ...], unit: str) -> Row:
    peers = [Peer("SQLite", job, within=2)]
    return Row(f"{name}-postgres", f"{work} on PostgreSQL", sizes, unit, {"command": on_postgres(job)}, peers)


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
    Row("forget", "`forget` of one person, with a dataset", SIZES, "links", {"command": forget}, growth=12),
    Row("exclude", "`exclude` of a run that holds every link", SIZES, "links", {"command": exclude}, growth=12),
    Row("backup", "`db backup`, verified", SIZES, "links", {"command": backup}, growth=12),
    Row("retrain", "`retrain`", (10_000, LAP, 10 * LAP), "links", {"command": retrain}, flat_memory=True),
    beside_sqlite("import", "`import`", import_by_command, SIZES, "links"),
    beside_sqlite("dataset-build", "`dataset build`", build_by_command, SIZES, "links"),
    beside_sqlite("crawl", "`crawl`, no delay,", crawling.by_command, (1_000, 10_000), "pages"),
]
