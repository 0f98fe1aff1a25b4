import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from db.engine import open_database, reading, writing
from db.revisions import all_tables
from db.stores import model_store
from labeling.datasets import building
from labeling.forgetting.erasing import forget
from labeling.intake import runs
from tests.labeling.ground import crawl, crowd, member, people, take

RELEASED = Path(__file__).parents[1] / "releases/0.1.0/database.sqlite.gz"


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


def zero_the_page_of(text, file="mobius.db"):
    content = bytearray(Path(file).read_bytes())
    start = content.rindex(text) // 4096 * 4096
    content[start : start + 4096] = bytes(4096)
    Path(file).write_bytes(content)


def made_by_the_release(file):
    Path(file).write_bytes(gzip.decompress(RELEASED.read_bytes()))


@pytest.mark.parametrize("text", [b"zq29ax", b"end of a model"])
def test_a_damaged_database_never_replaces_a_good_backup_and_is_never_restored(mobius, text):
    with open_database("mobius.db", create=True) as engine:
        fill(engine)
        with writing(engine) as connection:  # SQLite's own check does not see into the last page of a long value
            model_store.add(connection, b"." * 20_000 + b"end of a model", recipe="paper", card={}, origin="import")
    mobius("db", "backup", "copy.db")
    good = Path("copy.db").read_bytes()
    zero_the_page_of(text)
    assert "database mobius.db is damaged" in mobius("db", "backup", "copy.db", check=False).stderr
    assert Path("copy.db").read_bytes() == good

    zero_the_page_of(text, "copy.db")
    assert "copy.db is damaged" in mobius("--db", "new.db", "db", "restore", "copy.db", check=False).stderr
    assert {path.name for path in Path().iterdir()} == {"mobius.db", "copy.db"}


def test_a_live_database_is_not_replaced(mobius, database_url):
    with open_database(database_url, create=True) as engine:
        take(engine, *crowd(2))
    mobius("--db", database_url, "db", "backup", "used.db")
    mobius("--db", "restored.db", "db", "restore", "used.db")
    for name in ("other.db", "used.db"):
        with open_database(name, create=True) as engine:
            take(engine, *crowd(3))
    made_by_the_release("released.db")
    with closing(sqlite3.connect("notes.db")) as notes:
        notes.execute("CREATE TABLE notes (text)")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for target in ("other.db", "restored.db", "used.db", "released.db", "notes.db"):
        assert "Name another file" in mobius("--db", database_url, "db", "backup", target, check=False).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_backup_by_the_release_is_replaced(mobius, database_url):
    made_by_the_release("Mon.db")
    for command in (["restore", "Mon.db"], ["upgrade"]):
        mobius("--db", database_url, "db", *command)
    with open_database(database_url) as engine:
        take(engine, *crowd(2))
    mobius("--db", database_url, "db", "backup", "Mon.db")
    assert contents("Mon.db") == contents(database_url)


def test_a_new_database_and_its_copies_are_their_owners_alone(mobius, database_url):
    Path("earlier.db").touch(0o644)
    Path("restored.db").touch(0o644)
    with open_database(database_url, create=True) as engine:
        fill(engine)
        for file in ("copy.db", "earlier.db"):
            mobius("--db", database_url, "db", "backup", file)
        mobius("--db", "restored.db", "db", "restore", "copy.db")
        mobius("--db", database_url, "dataset", "export", "d", "--out", "d.csv")
        assert {path.name for path in Path().iterdir() if path.stat().st_mode & 0o077} == set()


def test_a_restored_database_does_not_reuse_the_id_of_a_deleted_model(mobius, database_url):
    def add(connection):
        return model_store.add(connection, b"", recipe="paper", card={}, origin="import")

    with open_database("copy.db", create=True) as engine, writing(engine) as connection:
        model_store.delete(connection, [add(connection)])
    mobius("--db", database_url, "db", "restore", "copy.db")
    with open_database(database_url) as engine, writing(engine) as connection:
        assert add(connection) == 2
