import shutil

import pytest

from db.engine import open_database, upgrade


@pytest.fixture(scope="session")
def empty_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "empty.db"
    upgrade(str(path))
    return path


@pytest.fixture
def engine(empty_file):
    """An empty database at the default place, so that commands find it too."""
    with open_database(str(shutil.copy(empty_file, "mobius.db"))) as opened:
        yield opened


@pytest.fixture
def each_engine(database_url):
    """An empty database of each kind in turn."""
    with open_database(database_url, create=True) as opened:
        yield opened
