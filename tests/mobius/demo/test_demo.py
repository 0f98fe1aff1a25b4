"""The demo, and the care it takes of the user's files."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from db.errors import MobiusError
from mobius.demo.folder import own_folder


def test_the_demo_runs_the_chain_in_its_own_folder(mobius, monkeypatch):
    Path("mine.db").write_text("the user's own")
    monkeypatch.setenv("MOBIUS_DB", str(Path("mine.db").resolve()))
    output = mobius("demo", "--people", 150).stdout
    commands = [line.split()[4] for line in output.splitlines() if line.startswith("$ mobius ")]
    assert " ".join(commands) == "crawl crawl crawl stats dataset train evaluate score match resolve"
    assert "invented" in output
    assert {path.name for path in Path().iterdir()} == {"mine.db", "mobius-demo"}
    assert Path("mine.db").read_text() == "the user's own"
    left = {path.name for path in Path("mobius-demo").iterdir()}
    assert left >= {"mobius.db", "links.csv", "old-members.xlsx", "new-members.xlsx", "people.xlsx", "report"}
    with closing(sqlite3.connect("mobius-demo/mobius.db")) as connection:
        assert 135 <= connection.execute("SELECT COUNT(DISTINCT identity) FROM accounts").fetchone()[0] <= 160
    with own_folder(Path("mobius-demo"), None) as folder:
        assert folder == Path("mobius-demo")
        assert [path.name for path in folder.rglob("*") if path.is_file()] == [".mobius-demo.json"]


def earlier_demo():
    with own_folder(Path("demo"), None) as folder:
        (folder / "matches.xlsx").write_text("as the demo wrote it")


def test_a_second_demo_replaces_only_what_the_first_wrote():
    earlier_demo()
    Path("demo/notes.txt").write_text("mine")
    with own_folder(Path("demo"), None) as folder:
        assert {path.name for path in folder.iterdir()} == {".mobius-demo.json", "notes.txt"}


@pytest.mark.parametrize(("text", "database"), [("with verdicts", None), ("as the demo wrote it", "demo/mobius.db")])
def test_changed_files_and_the_database_in_use_are_left_alone(text, database):
    earlier_demo()
    Path("demo/matches.xlsx").write_text(text)
    with own_folder(Path("demo"), database and Path(database)) as folder:
        assert folder.name == "demo-2"
    assert Path("demo/matches.xlsx").read_text() == text


@pytest.mark.parametrize("wanted", [".", "links.csv", "links.csv/demo"])
def test_another_folder_is_refused(wanted):
    Path("links.csv").write_text("mine")
    with pytest.raises(MobiusError, match="--folder"), own_folder(Path(wanted), None):
        pass
    assert [path.name for path in Path().iterdir()] == ["links.csv"]
