from pathlib import Path

import pytest

from db.engine import open_database, reading, writing
from db.revisions import all_tables
from labeling.datasets import building
from labeling.forgetting.erasing import forget
from labeling.intake import runs
from tests.labeling.ground import crawl, crowd, member, people, take


def contents(database):
    with open_database(database) as engine, reading(engine) as connection:
        tables = all_tables().tables
        return {name: connection.execute(t.select().order_by(*t.primary_key)).all() for name, t in tables.items()}


def fill(engine):
    take(engine, *crowd(30))
    crawl(engine, member("ann", "https://github.com/zq1ax", "https://ann.example"))
    building.build(engine, "d")
    forget(engine, ["github:zq2ax"])


def test_a_backup_is_one_file_of_what_was_committed(database_url, mobius):
    with open_database(database_url, create=True) as engine:
        fill(engine)
        committed = contents(database_url)
        with writing(engine) as connection:
            runs.start(connection, "under way", "import")
            for _ in range(2):
                mobius("--db", database_url, "db", "backup", "copy.db")
    assert {path.name for path in Path().iterdir()} - {"test.db"} == {"copy.db"}
    assert contents("copy.db") == committed


def test_a_restored_database_carries_on(database_url, mobius):
    with open_database("copy.db", create=True) as engine:
        fill(engine)
    mobius("--db", database_url, "db", "restore", "copy.db")
    assert contents(database_url) == contents("copy.db")
    with open_database(database_url) as engine:
        take(engine, *crowd(31))
        assert len(people(engine)) == 30
    assert "already" in mobius("--db", database_url, "db", "restore", "copy.db", check=False).stderr


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("mobius.db", "the database itself"),
        ("mobius.db-wal", "the database itself"),
        ("links.csv", "is no backup"),
        ("missing/copy.db", "cannot be written"),
    ],
)
def test_a_backup_replaces_nothing_but_a_backup(mobius, file, message):
    mobius("db", "upgrade")
    Path("links.csv").write_text("identity,site,value\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in mobius("db", "backup", file, check=False).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
