"""A command that is killed, and then run again, ends as it would have undisturbed."""

import signal
import subprocess
import sys

import pytest

from db.engine import open_database
from tests.labeling.ground import numbers, rows
from tests.training import stock

KILLED = """
import os, signal, sys
import sqlalchemy as sa
from mobius.cli import main

last = sys.argv.pop(1)

@sa.event.listens_for(sa.Engine, "before_cursor_execute")
def kill(connection, cursor, statement, *_):
    if statement.startswith(last):
        os.kill(os.getpid(), signal.SIGKILL)

main()
"""
STATE = [
    "SELECT owner, account, source, run, trust, fault FROM links ORDER BY owner, account",
    "SELECT name, digest, amended FROM datasets ORDER BY name",
    "SELECT id, sha256, dataset, promotion IS NULL, awaits_refit FROM models ORDER BY id",
    "SELECT decided_by, outcome, digest FROM decisions ORDER BY id",
    "SELECT id, source, status FROM runs ORDER BY id",
    "SELECT digest, personal FROM tombstones ORDER BY digest",
]


def state(url):
    with open_database(url) as engine:
        return numbers(engine), [rows(engine, query) for query in STATE]


@pytest.fixture(scope="session")
def start(tmp_path_factory):
    return tmp_path_factory.mktemp("kills") / "start.db"


@pytest.mark.parametrize(
    ("command", "last_statement"),
    [
        ("import more.csv", "UPDATE runs"),
        ("forget ACCOUNT --yes", "UPDATE models"),
        ("forget ACCOUNT --yes", "VACUUM"),
        ("retrain", "INSERT INTO decisions"),
    ],
)
def test_a_rerun_after_kill_9_ends_as_an_undisturbed_run(mobius, postgres_url, start, command, last_statement):
    if not start.exists():
        stock.start_store(mobius, 60)
        stock.take(mobius, stock.links(60, 90))
        mobius("db", "backup", start)
    for url in (postgres_url, "calm.db"):
        mobius("--db", url, "db", "restore", start)
    stock.links(80, 120).to_csv("more.csv", index=False)
    words = command.replace("ACCOUNT", stock.trained_account("calm.db")).split()

    killed = subprocess.run([sys.executable, "-c", KILLED, last_statement, "--db", postgres_url, *words])
    assert killed.returncode == -signal.SIGKILL
    statuses = {mobius("--db", url, *words, check=False).returncode for url in (postgres_url, "calm.db")}
    assert statuses in ({0}, {3})
    assert state(postgres_url) == state("calm.db") != state(str(start))
