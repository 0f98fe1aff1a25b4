import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from socket import create_server

import pytest
import sqlalchemy as sa

from db import connections
from db.engine import exists, open_database, reading, shown, upgrade, writing
from db.errors import MobiusError
from db.location import locate
from db.tables.schema import Ledger
from labeling.intake import runs
from tests.labeling.ground import crawl, crowd, member, people, rows, take

READERS = [
    ["stats"],
    ["exclude"],
    ["exclude", "--run", "1"],
    ["forget", "github:zorblat", "--yes"],
    ["dataset", "list"],
    ["dataset", "build", "d"],
    ["db", "query", "SELECT 1"],
    ["db", "backup", "copy.db"],
]


@pytest.mark.parametrize("name", ["a.db", "sqlite:///a.db", "a b?#%20.db", "me@work.db"])
def test_a_database_is_named_by_url_or_file(name):
    assert not exists(name)
    upgrade(name)
    assert exists(name)
    assert [path.name for path in Path().iterdir()] == [name.removeprefix("sqlite:///")]


@pytest.mark.parametrize("command", READERS)
def test_a_command_with_nothing_to_work_on_creates_nothing(mobius, command):
    assert "no database at mobius.db" in mobius(*command, check=False).stderr
    assert not list(Path().iterdir())


def test_a_failed_first_command_leaves_no_file_unless_it_stored_something():
    with pytest.raises(MobiusError), open_database("a.db", create=True):
        raise MobiusError("bad input")
    assert not list(Path().iterdir())
    with pytest.raises(KeyboardInterrupt), open_database("a.db", create=True) as engine:
        take(engine, "a:ann b:ann")
        raise KeyboardInterrupt
    assert exists("a.db")


def test_a_failed_first_command_spares_a_file_that_another_has_open():
    with pytest.raises(MobiusError), open_database("a.db", create=True):
        other = sqlite3.connect("a.db")
        other.execute("SELECT * FROM ledger").fetchall()
        raise MobiusError("bad input")
    other.close()
    assert exists("a.db")


def test_a_missing_database_on_a_server_is_created_only_by_a_writer(postgres_url):
    url = sa.make_url(postgres_url)
    server = connections.make_engine(locate(postgres_url).set(database="postgres"))
    with server.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql(f"DROP DATABASE {url.database}")
    server.dispose()
    assert not exists(postgres_url)
    assert upgrade(postgres_url)[0] is None
    assert exists(postgres_url)


def test_what_is_no_mobius_database_is_refused_and_untouched(mobius):
    Path("links.csv").write_text("identity,site,value\n" * 20)
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE recipes (name)")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for name, message in [
        ("links.csv", "is not an SQLite file"),
        ("other.db", "belongs to another program"),
        (".", "is a folder"),
        ("missing/a.db", "folder exists"),
        ("sqlite://", "no file name"),
        ("mysql://localhost/a", "neither an SQLite file nor a PostgreSQL server"),
    ]:
        assert message in mobius("--db", name, "db", "upgrade", check=False).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:sesame@127.0.0.1:{port}/a",
        "postgres://ann@127.0.0.1:{port}/a?password=sesame",
        "postgresql://ann:open@sesame@127.0.0.1:{port}/a",
        "postgresql://ann:sesame@127.0.0.1:port/a",
        "postgresql:/ann:sesame@127.0.0.1:{port}/a",
        "postgresql://ann:sesame@127.0.0.1:{port}/a?nonsense=1",
        "mysql://ann:sesame@127.0.0.1:{port}/a",
        "ann:sesame@127.0.0.1:{port}/a",
        "host=127.0.0.1 port={port} password=sesame",
    ],
)
def test_a_failed_connection_is_one_line_without_the_password(mobius, url):
    with create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    result = mobius("--db", url.format(port=port), "db", "upgrade", check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "sesame" not in result.stderr
    assert not list(Path().iterdir())


def test_a_url_is_shown_without_its_password():
    assert shown("postgres://ann:sesame@db.example/a?password=sesame") == "postgresql://ann:***@db.example/a"


def test_a_missing_extra_is_named(mobius, monkeypatch):
    monkeypatch.setattr(connections, "find_spec", lambda _: None)
    assert "postgres extra" in mobius("--db", "postgresql://db.example/a", "stats", check=False).stderr


def test_a_full_disk_is_explained_and_loses_nothing(sqlite_url):
    with open_database(sqlite_url, create=True) as engine:
        take(engine, *crowd(5))
        sa.event.listen(engine, "checkout", lambda driver, *_: driver.execute("PRAGMA max_page_count = 1"))
        with pytest.raises(MobiusError, match="disk is full"):
            take(engine, *crowd(1000))
        assert len(people(engine)) == 5
        assert rows(engine, "PRAGMA integrity_check") == [("ok",)]


def test_a_disk_with_no_room_at_all_can_still_be_read():
    def run(*arguments):
        def no_room():
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

        command = [sys.executable, "-m", "mobius", "db", *arguments]
        return subprocess.run(command, capture_output=True, text=True, preexec_fn=no_room)

    resource = pytest.importorskip("resource")
    with open_database("mobius.db", create=True) as engine:
        take(engine, "a:ann b:ann")
    assert run("query", "SELECT count(*) AS n FROM accounts", "--json").stdout == '[\n{"n": 2}\n]\n'
    assert "copy.db cannot be written: the disk is full" in run("backup", "copy.db").stderr
    assert [path.name for path in Path().iterdir() if "copy" in path.name] == []


def test_opening_imports_nothing_heavy():
    upgrade("a.db")
    script = "import sys, db.engine\nwith db.engine.open_database('a.db'): print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"sqlalchemy"} == {"sqlalchemy", "sqlalchemy.orm", "alembic", "pandas", "numpy"}.intersection(modules)


def test_a_reader_keeps_its_snapshot_and_a_writer_waits_its_turn(database_url):
    count = sa.text("SELECT count(*) FROM runs")
    with open_database(database_url, create=True) as engine, reading(engine) as reader:
        assert reader.scalar(count) == 0
        second = threading.Thread(target=take, args=(engine, "a:ann b:ann"))
        with writing(engine) as first:
            runs.start(first, "first", "import")
            second.start()
            second.join(0.7)  # longer than SQLite itself waits
            assert second.is_alive()
        second.join()
        assert reader.scalar(count) == 0
        assert rows(engine, "SELECT source FROM runs ORDER BY id") == [("first",), ("import",)]


def test_a_crawl_an_import_and_a_query_at_once_end_right(database_url):
    def repeat(step):
        with open_database(database_url) as engine:
            for n in range(8):
                step(engine, n)

    def count_up(engine, _):
        with writing(engine) as connection:
            version = connection.scalar(sa.select(Ledger.id))
            connection.execute(sa.update(Ledger).values(id=version + 1))

    upgrade(database_url)
    steps = [
        lambda engine, n: crawl(engine, member(f"m{n}", f"https://github.com/zq{n}ax")),
        lambda engine, n: take(engine, *crowd(1, start=n)),
        lambda engine, _: people(engine),
        count_up,
        count_up,
    ]
    with ThreadPoolExecutor(len(steps)) as pool:
        list(pool.map(repeat, steps))
    with open_database(database_url) as engine:
        assert [person.count(":") for person in people(engine)] == [4] * 8
        assert rows(engine, "SELECT id FROM ledger") == [(17,)]
