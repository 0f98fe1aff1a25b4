import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from mobius import Database, MobiusError, UsernameFeatures
from training import synthetic
from training.evaluation import tasks


@pytest.fixture(autouse=True)
def few_negatives(monkeypatch):
    monkeypatch.setattr(tasks, "NEGATIVES_PER_POSITIVE", 5)


def filled(url, seed=1):
    database = Database(url)
    database.import_links(synthetic.people(150, seed)[["identity", "site", "username"]])
    return database, database.build_dataset("study")


def reuse(candidate, priors):
    return candidate in priors


def test_the_chain_gives_what_the_commands_give(mobius, database_url):
    database, study = filled(database_url)
    model = database.train(study, "paper")

    def command(*arguments):
        return json.loads(mobius("--db", database_url, *arguments, "--json").stdout)

    assert command("dataset", "show", "study")["digest"] == study.digest == model.card["dataset"]["digest"]
    assert database.query("SELECT count(*) AS n FROM accounts").n[0] == database.stats()["accounts"] > 300
    assert database.evaluate(models=model).document()["tables"] == command("evaluate", "--model", "1")["tables"]
    assert database.retrain()["outcome"] in ("unchanged", "promoted")
    assert "secret" not in repr(Database("postgresql://me:secret@127.0.0.1/x"))


def test_estimators_and_functions_take_every_test_in_every_fold():
    database, study = filled("mobius.db")
    methods = {
        "pipeline": make_pipeline(UsernameFeatures(), GaussianNB()),
        "bare": GaussianNB(),
        "reuse": reuse,
        "rows": lambda pairs: np.arange(len(pairs)) % 2 == 0,
    }
    found = database.evaluate(study, recipes="paper", methods=methods, folds=3)
    for name in ("summary", "linking", "ranking"):
        table = found.tables[name].set_index("method")
        pd.testing.assert_series_equal(table.loc["pipeline"], table.loc["bare"], check_names=False)
        pd.testing.assert_series_equal(table.loc["reuse"], table.loc["exact match"], check_names=False)
    assert found.about["notes"] == ["bare does not take text, so it was given the paper's 414 features."]
    summary = found.tables["summary"].set_index("method")
    assert summary.accuracy["rows"] < 0.6 < summary.accuracy["bare"]
    folds = found.tables["folds"].query("metric == 'accuracy' and method == 'bare'").value
    assert [folds.mean(), folds.std()] == pytest.approx(summary.loc["bare", ["accuracy", "accuracy_sd"]].tolist())
    same = found.tables["differences"].query("method == 'reuse' and versus == 'exact match'")
    assert len(same) == 12
    assert not same.filter(like="difference").any(axis=None)


def test_scores_of_the_exported_tasks_equal_the_function_that_made_them():
    database, study = filled("mobius.db")
    given = database.tasks(study)
    frames = [study.pairs, given["negatives"], given["candidates"]]
    scores = [frame.assign(score=list(map(reuse, frame.candidate, frame.priors.str.split("|")))) for frame in frames]
    found = database.evaluate(study, methods={"mine": scores, "key": given["key"].assign(score=1)})
    for name in ("summary", "linking", "ranking"):
        table = found.tables[name].set_index("method")
        pd.testing.assert_series_equal(table.loc["mine"], table.loc["exact match"], check_names=False)
    assert table.loc["key", ["hit_at_1", "mrr"]].tolist() == [1, 1]
    assert found.about["notes"] == []

    learned = study.pairs.assign(
        score=study.pairs.label.where(study.pairs.side == "train", scores[0].score.astype(int))
    )
    assert "Give out-of-fold scores" in database.evaluate(study, methods={"mine": learned}).about["notes"][0]


def test_what_belongs_to_another_database_is_not_taken_for_this_ones():
    (database, study), (other, elsewhere) = filled("mobius.db"), filled("other.db", seed=2)
    own, foreign = database.train(study, "paper"), other.train(elsewhere, "paper")
    about = database.evaluate(study, models=[own, foreign]).about
    assert (len(about["methods"]), about["overlap"]["known"]) == (2, False)
    for dataset in (elsewhere, replace(study, pairs=study.pairs.head(100))):
        with pytest.raises(MobiusError, match="holds other pairs"):
            database.train(dataset)
    with pytest.raises(MobiusError, match="Give its recipe"):
        database.evaluate(study, models=own, folds=3)


@pytest.mark.parametrize(
    ("methods", "fault"),
    [
        ([reuse], "needs a name"),
        ({"m": GaussianNB}, "is a class"),
        ({"m": "paper"}, "is a str"),
        ({"m": lambda a, b, c: 1}, "must take a candidate"),
        ({"m": lambda candidate, priors: None}, "one finite number"),
        ({"m": lambda pairs: [1.0]}, "one finite number"),
        ({"m": UsernameFeatures()}, "cannot predict"),
        ({"MOBIUS default (starter)": reuse}, "already has a method"),
    ],
)
def test_a_faulty_method_is_named(methods, fault):
    database, study = filled("mobius.db")
    with pytest.raises(MobiusError, match=fault):
        database.evaluate(study, methods=methods)
