import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import mobius as api
from tests.training import stock


@pytest.fixture
def file():
    Path("m.mobius").write_bytes(stock.model_bytes())
    return Path("m.mobius")


def test_the_package_imports_nothing_heavy_until_it_is_used():
    code = "import sys, mobius.cli; print({'numpy', 'pandas', 'sqlalchemy', 'scrapy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_public_name_exists_and_is_documented():
    assert all(getattr(api, name).__doc__ for name in api.__all__)
    assert not hasattr(api, "load")


def test_score_keeps_the_index_and_takes_lists_or_joined_priors(file):
    pairs = pd.DataFrame({"candidate": ["ISears", "isears"], "priors": [["ivan.sears", "is84"], "ivan.sears|is84"]})
    scored = api.load_model(file).score(pairs.set_axis(["x", "x"]), explain=True)
    assert list(scored) == ["candidate", "priors", "weight", "probability", "why"]
    assert list(scored.index) == ["x", "x"]
    assert scored.weight.iloc[0] == scored.weight.iloc[1] > 0


def test_score_names_a_missing_column(file):
    with pytest.raises(api.MobiusError, match="one column named priors"):
        api.load_model(file).score(pd.DataFrame({"candidate": ["a"]}))


def test_a_model_is_found_by_url_by_file_name_and_by_default(mobius, file, monkeypatch):
    mobius("--db", "other.db", "models", "import", file)
    assert "starter" in api.load_model().name
    monkeypatch.setenv("MOBIUS_DB", "other.db")
    for source in ("sqlite:///other.db", "other.db", Path("other.db"), None):
        assert api.load_model(source).name == "model 1 (paper recipe, imported)"
    with pytest.raises(api.MobiusError, match="There is no model 2"):
        api.load_model("other.db", model_id=2)


@pytest.mark.parametrize("source", ["gone.mobius", "sqlite:///gone.db"])
def test_a_missing_source_is_an_error_and_not_the_starter(source):
    with pytest.raises(api.MobiusError, match="gone"):
        api.load_model(source)


def test_match_links_two_frames():
    left = pd.DataFrame({"id": ["007", "008"], "username": ["zorblat.quimby", "marrowfen77"]})
    right = pd.DataFrame({"id": ["a", "b"], "username": ["marrowfen_77", "ZorblatQuimby"]})
    matches = api.load_model("starter").match(left, right)
    assert sorted(zip(matches.left_id, matches.right_id, strict=True)) == [("007", "b"), ("008", "a")]
