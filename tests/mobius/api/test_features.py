import json

import numpy as np
import pandas as pd
import pytest

from mobius import MobiusError, featurize, load_model
from mobius.tables import read_table
from training.features.catalog import NAMES

PAIRS = pd.DataFrame(
    {
        "note": ["a", "b", "c", "d", "e"],
        "candidate": ["isears", "2008", "x", "жук", "null"],
        "priors": ["ivan.sears|IvanSears", "_", "x", "名前|zhuk", "NA"],
    }
)


@pytest.fixture(autouse=True)
def pairs_file(own_folder):
    PAIRS.to_csv("pairs.csv", index=False)


def test_featurize_keeps_the_index_and_adds_nothing_else():
    table = featurize(PAIRS.set_index("note"))
    assert table.index.tolist() == PAIRS.note.tolist()
    assert tuple(table.columns) == NAMES
    assert np.isfinite(table.to_numpy()).all()


def test_priors_may_be_lists():
    assert featurize(PAIRS.assign(priors=PAIRS.priors.str.split("|"))).equals(featurize(PAIRS))


@pytest.mark.parametrize(
    ("pairs", "set", "fault"),
    [
        (PAIRS, "some", "no feature set 'some'"),
        (PAIRS[["priors"]].head(0), "paper", "one column named candidate"),
        ([("a", "b")], "paper", "are a list"),
    ],
)
def test_featurize_names_a_mistake(pairs, set, fault):
    with pytest.raises(MobiusError, match=fault):
        featurize(pairs, set=set)


@pytest.mark.parametrize("out", ["out.csv", "out.parquet", "out.jsonl", "out.xlsx"])
def test_the_command_writes_what_featurize_returns(mobius, monkeypatch, tmp_path, out):
    monkeypatch.setattr("mobius.api.feature_tables.ROWS_AT_A_TIME", 2)
    assert mobius("features", "pairs.csv", "--out", out).stdout == f"Wrote 414 features of 5 pairs to {out}.\n"
    pd.testing.assert_frame_equal(read_table(out).astype("float32").reset_index(drop=True), featurize(PAIRS))
    assert not (tmp_path / "mobius.db").exists()


def test_a_file_without_rows_gives_the_header(mobius):
    PAIRS.head(0).to_csv("pairs.csv", index=False)
    mobius("features", "pairs.csv", "--out", "out.csv")
    assert tuple(pd.read_csv("out.csv").columns) == NAMES


def test_the_set_all_adds_the_default_recipes_features(mobius):
    told = json.loads(mobius("features", "pairs.csv", "--out", "out.parquet", "--set", "all", "--json").stdout)
    table = pd.read_parquet("out.parquet")
    assert "starter" in told["model"]
    assert table.columns.is_unique
    assert told["features"] == len(table.columns) > 414
    assert table.equals(featurize(PAIRS, set="all"))
    assert table.equals(featurize(PAIRS, set="all", model=load_model("starter")))
    assert table.iloc[:, :414].equals(featurize(PAIRS))


def test_a_bad_row_is_named_and_leaves_no_file(mobius, tmp_path):
    PAIRS.assign(priors=["a", "b", "", "d", "e"]).to_csv("pairs.csv", index=False)
    result = mobius("features", "pairs.csv", "--out", "out.csv", check=False)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: pairs.csv: Row 4 has no priors.")
    assert [path.name for path in tmp_path.iterdir()] == ["pairs.csv"]
