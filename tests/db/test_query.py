import json
from pathlib import Path

import pytest

from db.engine import open_database
from mobius.query_output import MOST_TABLE_ROWS
from tests.labeling.ground import people, rows, take

WRITES = [
    "DELETE FROM targets",
    "DROP VIEW accounts",
    "CREATE TABLE extra (a int)",
    "CREATE TEMPORARY TABLE extra (a int)",
    "SELECT * INTO extra FROM targets",
    "SELECT 1; DELETE FROM targets",
    "SELECT 1; COMMIT; DELETE FROM targets",
    "COMMIT",
    "WITH gone AS (DELETE FROM targets RETURNING id) SELECT * FROM gone",
    "UPDATE targets SET identity = NULL RETURNING id",
    "SELECT nextval('runs_id_seq')",
    "PRAGMA query_only = OFF",
    "PRAGMA journal_mode = DELETE",
    "ATTACH 'extra.db' AS extra",
    "VACUUM INTO 'extra.db'",
    "",
]


@pytest.fixture
def engine(database_url, monkeypatch):
    monkeypatch.setenv("MOBIUS_DB", database_url)
    with open_database(database_url, create=True) as opened:
        take(opened, "a:ann b:zoë")
        yield opened


def test_it_cannot_write(engine, mobius):
    for sql in WRITES:
        result = mobius("db", "query", sql, check=False)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1), sql
    assert people(engine) == {"a:ann b:zoë"}
    assert rows(engine, "SELECT count(*) FROM accounts") == [(2,)]
    assert not Path("extra.db").exists()


def test_every_format_gives_the_rows(engine, mobius):
    def query(sql, *options):
        return mobius("db", "query", sql, *options).stdout

    sql = "SELECT username, sum(identity * 1000) AS n, NULL AS n FROM accounts WHERE site LIKE '%b' GROUP BY 1;"
    assert query(sql).split() == ["username", "n", "n", "zoë", "1000"]
    assert query(sql, "--format", "csv").splitlines() == ["username,n,n:2", "zoë,1000,"]
    assert json.loads(query(sql, "--json")) == [{"username": "zoë", "n": 1000, "n:2": None}]
    assert json.loads(query("SELECT * FROM leads", "--format", "json")) == []
    assert len(json.loads(query("SELECT * FROM ledger, runs", "--json"))[0]["secret"]) == 64
    assert query("SELECT '=1+1' AS a, -1 AS b", "--format", "csv").splitlines() == ["a,b", "'=1+1,-1"]
    assert "\x1b" not in query("SELECT '\x1b[2J' AS a")
    assert "nonsense" in mobius("db", "query", "SELECT nonsense FROM accounts", check=False).stderr


def test_only_the_table_format_is_cut_short(mobius):
    def counting(last):
        return f"WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < {last}) SELECT n FROM t"

    mobius("db", "upgrade")
    assert mobius("db", "query", counting(MOST_TABLE_ROWS)).stderr == ""
    assert "--format csv" in mobius("db", "query", counting(10**12)).stderr
    assert mobius("db", "query", counting(25_000), "--format", "csv").stdout.split() == [
        "n",
        *map(str, range(1, 25_001)),
    ]
