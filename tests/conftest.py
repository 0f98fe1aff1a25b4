"""Fixtures that every part of the suite shares."""

import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
import sqlalchemy as sa
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test runs in an empty folder, away from the user's own database and settings."""
    monkeypatch.chdir(tmp_path)
    for name in ("MOBIUS_DB", "MOBIUS_CONTACT", "GITHUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'test.db'}"


@pytest.fixture
def postgres_url():
    """A new, empty database on the server that MOBIUS_TEST_POSTGRES names."""
    if not (setting := os.environ.get("MOBIUS_TEST_POSTGRES")):
        pytest.skip("set MOBIUS_TEST_POSTGRES to a PostgreSQL URL to run this test")
    server, name = sa.make_url(setting), f"mobius_test_{uuid.uuid4().hex}"
    engine = sa.create_engine(server.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.execute(sa.text(f"CREATE DATABASE {name}"))
        yield server.set(database=name).render_as_string(hide_password=False)
        connection.execute(sa.text(f"DROP DATABASE {name} WITH (FORCE)"))
    engine.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """An empty database of each kind in turn."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def shared():
    """The folder of real corpora and samples that MOBIUS_TEST_DATA names. It is not part of the project."""
    if not (setting := os.environ.get("MOBIUS_TEST_DATA")):
        pytest.skip("set MOBIUS_TEST_DATA to a folder of real corpora and samples to run this test")
    return Path(setting)


@pytest.fixture
def mobius(capsys, monkeypatch):
    """Runs the command line in this process, which is quick. Unless `check` is off, it must succeed."""
    from mobius.cli import main

    def run(*arguments, check=True):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["mobius", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        result = subprocess.CompletedProcess(sys.argv, stop.value.code or 0, *capsys.readouterr())
        assert not check or result.returncode == 0, result.stderr
        return result

    return run
