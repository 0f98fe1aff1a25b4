import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.training import stock
from tests.training.stock import reply
from training.scoring import pair_tables
from training.text.pair_columns import pairs_of


@pytest.fixture
def model():
    Path("m.mobius").write_bytes(stock.model_bytes())
    return "--model", "m.mobius"


def test_one_pair_is_explained_with_its_prior_and_its_model(mobius, model):
    lines = mobius("score", "isears", "ivan.sears", *model).stdout.splitlines()
    assert lines[0].startswith("Weight:      +")
    assert "assuming a prior of 0.5" in lines[1]
    assert "sears" in lines[2]
    assert lines[3:] == ["Model:       model file m.mobius (paper recipe)", "A score is evidence, never proof."]


def test_the_prior_moves_the_probability_but_not_the_weight(mobius, model):
    even, rare = (reply(mobius, "score", "isears", "ivan.sears", "--prior", prior, *model) for prior in (0.5, 0.001))
    assert rare["weight"] == even["weight"]
    assert rare["probability"] == pytest.approx(1 / (1 + 999 / 2 ** rare["weight"]))


def test_with_no_database_the_starter_serves_and_none_is_made(mobius):
    result = reply(mobius, "score", "isears", "ivan.sears")
    assert result["weight"] > 0
    assert "starter" in result["model"]
    assert list(Path().iterdir()) == []


def test_one_pair_imports_no_heavy_library(mobius, model):
    mobius("models", "import", "m.mobius")
    command = [sys.executable, "-X", "importtime", "-m", "mobius", "score", "isears", "ivan.sears"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "model 1" in result.stdout
    assert "numpy" in imported
    assert not imported & {"alembic", "pandas", "pyarrow", "sklearn"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["a", "b", "--model", "7"], 1, "There is no model 7"),
        (["a", "b", "--model", "gone.mobius"], 1, "Cannot read the model file gone.mobius"),
        (["a", "b", "--prior", "1"], 1, "The prior 1 is not a chance"),
        (["a", "b", "--prior", "nan"], 1, "The prior nan is not a chance"),
        (["a" * 101, "b"], 1, "more than 100 characters"),
        (["--pairs", "gone.csv", "--out", "out.csv"], 1, "gone.csv"),
        (["a"], 2, "Give a candidate and at least one prior"),
        (["a", "b", "--pairs", "p.csv", "--out", "out.csv"], 2, "Give a candidate and at least one prior"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mobius, model, arguments, status, message):
    result = mobius("score", *model, *arguments, check=False)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr.splitlines()[-1]
    assert [path.name for path in Path().iterdir()] == ["m.mobius"]


def test_a_table_keeps_its_rows_and_columns_in_order(mobius, model, monkeypatch):
    monkeypatch.setattr(pair_tables, "CHUNK", 7)
    pairs = stock.pairs(200, 230).assign(identity="007")
    pairs.to_csv("pairs.csv", index=False)
    assert reply(mobius, "score", "--pairs", "pairs.csv", "--out", "out.csv", *model)["pairs"] == 60
    scored = pd.read_csv("out.csv", dtype={"identity": str})
    assert list(scored) == [*pairs, "weight", "probability"]
    assert scored[list(pairs)].to_numpy().tolist() == pairs.to_numpy().tolist()
    assert scored.weight.tolist() == pytest.approx(stock.model().weights(pairs_of(pairs)))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_users_own_weights_are_kept_and_a_scored_file_can_be_scored_again(mobius, model, suffix):
    Path("pairs.csv").write_text("candidate,priors,weight\nisears,ivan.sears,70 kg\nmira,okapi9,\nzor,zora,64\n")
    first = mobius("score", "--pairs", "pairs.csv", "--out", f"once.{suffix}", "--prior", 0.01)
    assert "kept as input_weight" in first.stderr
    mobius("score", "--pairs", f"once.{suffix}", "--out", "twice.csv", *model)
    scored = pd.read_csv("twice.csv", dtype=str, keep_default_na=False)
    assert list(scored) == ["candidate", "priors", "input_weight", "weight", "probability"]
    assert scored["input_weight"].tolist() == ["70 kg", "", "64"]


def test_a_table_without_rows_gives_its_header(mobius, model):
    Path("pairs.csv").write_text("candidate,priors\n")
    mobius("score", "--pairs", "pairs.csv", "--out", "out.csv", *model)
    assert list(pd.read_csv("out.csv")) == ["candidate", "priors", "weight", "probability"]


def test_a_bad_row_is_named_as_the_file_numbers_it_and_nothing_is_written(mobius, model, monkeypatch):
    monkeypatch.setattr(pair_tables, "CHUNK", 2)
    Path("pairs.csv").write_text("candidate,priors\na,b\nc,d\n\ne,f\ng,\n")
    result = mobius("score", "--pairs", "pairs.csv", "--out", "out.csv", *model, check=False)
    assert "pairs.csv: Row 6 has no priors" in result.stderr
    assert not Path("out.csv").exists()


def test_tables_are_read_no_further_ahead_than_the_workers_need():
    tables = iter([stock.pairs(0, 2), stock.pairs(0, 2)[:0]] * 1000)
    scored = pair_tables.score_tables(stock.model(), tables, 0.5)
    assert [len(next(scored)) for _ in range(3)] == [4, 0, 4]
    assert len(list(tables)) > 1000
