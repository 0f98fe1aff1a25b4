"""What a release stored, from invented people, keeps opening and giving that release's numbers. Never regenerate it."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mobius import featurize, load_model

RELEASE = Path(__file__).with_name("0.1.0")
EXPECTED = json.loads((RELEASE / "expected.json").read_text())
WEIGHTS = pd.read_csv(RELEASE / "weights.csv", dtype={"candidate": str, "priors": str}, keep_default_na=False)
PAIRS = WEIGHTS[["candidate", "priors"]]


@pytest.fixture
def database(mobius):
    Path("mobius.db").write_bytes(gzip.decompress((RELEASE / "database.sqlite.gz").read_bytes()))
    mobius("db", "upgrade")
    return "mobius.db"


def digest(mobius, name):
    return json.loads(mobius("dataset", "show", name, "--json").stdout)["digest"]


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_model_file_gives_the_same_weights(recipe):
    model = load_model(RELEASE / f"{recipe}.mobius")
    assert model.card["dataset"]["digest"] == EXPECTED["digest"]
    np.testing.assert_allclose(model.score(PAIRS)["weight"], WEIGHTS[recipe], atol=2e-3)


def test_features_keep_their_names_and_values():
    expected = pd.read_parquet(RELEASE / "features.parquet")
    found = featurize(PAIRS, set="all", model=load_model(RELEASE / "default.mobius"))
    assert list(found.columns[:414]) == list(expected.columns[:414])
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-4, atol=1e-3)


def test_the_database_opens_whole(mobius, database):
    for table, rows in EXPECTED["rows"].items():
        counted = mobius("db", "query", f"select count(*) from {table}", "--format", "csv").stdout.split()[-1]
        assert int(counted) == rows, table
    assert digest(mobius, "pinned") == EXPECTED["digest"]
    for model_id, recipe in enumerate(["default", "paper"], 1):
        weights = load_model(database, model_id=model_id).score(PAIRS)["weight"]
        np.testing.assert_allclose(weights, WEIGHTS[recipe], atol=2e-3)


def test_the_stored_links_build_the_same_dataset(mobius, database):
    mobius("dataset", "build", "again")
    assert digest(mobius, "again") == EXPECTED["digest"]


def test_the_same_file_of_links_builds_the_same_dataset(mobius, database_url, monkeypatch):
    monkeypatch.setenv("MOBIUS_DB", database_url)
    mobius("import", RELEASE / "links.csv")
    mobius("dataset", "build", "fresh")
    assert digest(mobius, "fresh") == EXPECTED["digest"]
