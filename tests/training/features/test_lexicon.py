from concurrent.futures import ThreadPoolExecutor

import pytest

from training.features import lexicon


@pytest.fixture
def builds(monkeypatch):
    """Stands the installed tables in for the slow build, and lists the calls."""
    tables, calls = lexicon.installed_lexicon().arrays, []
    monkeypatch.setattr(lexicon, "built_tables", lambda: calls.append(1) or tables)
    return calls


def test_tables_are_built_once(builds, tmp_path):
    first, second = (lexicon.cached_lexicon(tmp_path / "new" / "tables.npz") for _ in range(2))
    assert len(builds) == 1
    assert (first.languages == second.languages).all()


@pytest.mark.parametrize("kept", [0, 3, 100_000])
def test_a_damaged_cache_is_replaced(builds, tmp_path, kept):
    path = tmp_path / "tables.npz"
    lexicon.cached_lexicon(path)
    path.write_bytes(path.read_bytes()[:kept])
    lexicon.cached_lexicon(path)
    lexicon.cached_lexicon(path)
    assert len(builds) == 2


def test_racing_builders_leave_one_sound_file(builds, tmp_path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lexicon.cached_lexicon, [tmp_path / "tables.npz"] * 6))
    builds.clear()
    lexicon.cached_lexicon(tmp_path / "tables.npz")
    assert not builds
    assert [path.name for path in tmp_path.iterdir()] == ["tables.npz"]


def test_a_cache_that_cannot_be_written_stops_nothing(builds, tmp_path, caplog):
    (tmp_path / "file").touch()
    assert lexicon.holds_lexicon(lexicon.cached_lexicon(tmp_path / "file" / "tables.npz").arrays)
    assert "XDG_CACHE_HOME" in caplog.text
