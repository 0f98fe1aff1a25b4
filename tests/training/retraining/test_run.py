import json
import shutil
from pathlib import Path

import pytest

from db.engine import open_database, reading
from db.stores import model_store, promotions
from tests.training import stock
from tests.training.stock import links, reply, take
from training import trainer
from training.retraining import job


@pytest.fixture
def store(mobius, tmp_path_factory):
    """mobius.db with 200 people and their model, which is fitted only once."""
    kept = tmp_path_factory.getbasetemp() / "store.db"
    if not kept.exists():
        stock.start_store(mobius)
        shutil.copy("mobius.db", kept)
    shutil.copy(kept, "mobius.db")


def retrain(mobius):
    result = mobius("retrain", "--json", check=False)
    assert result.stdout, result.stderr
    document = json.loads(result.stdout)
    assert result.returncode == (3 if document["outcome"] == "refused" else 0)
    return document["outcome"], document["model"], document["current"]


def ids(mobius):
    return [model["id"] for model in reply(mobius, "models", "list")]


def during_the_fit(monkeypatch, module, interruption):
    """Lets another command run, once, between a fit and the storing of its model."""
    real = trainer.fit_and_test

    def fit_and_test(*arguments):
        monkeypatch.setattr(module, "fit_and_test", real)
        fitted = real(*arguments)
        interruption()
        return fitted

    monkeypatch.setattr(module, "fit_and_test", fit_and_test)


def test_poison_is_refused_until_it_is_excluded(mobius, database_url, monkeypatch):
    monkeypatch.setenv("MOBIUS_DB", database_url)
    stock.start_store(mobius)
    take(mobius, links(200, 300))
    take(mobius, stock.shuffled(links(300, 900)), "poison")
    assert retrain(mobius) == retrain(mobius) == ("refused", 2, 1)
    take(mobius, links(200, 300))
    assert retrain(mobius) == ("refused", 2, 1)
    mobius("exclude", "--run", 3)
    assert retrain(mobius) == ("promoted", 3, 3)
    with open_database(database_url) as engine, reading(engine) as connection:
        refusal = promotions.latest(connection, promotions.decisions.c.outcome == "refused")
    (comparison,) = refusal.figures["comparisons"]
    assert not comparison["newcomers"]["vote"]
    assert comparison["established"]["changes"]["log_loss"]["worse_by"][0] > 0.01


def test_with_no_new_links_nothing_is_fitted_and_then_nothing_is_drawn(mobius, store, monkeypatch):
    monkeypatch.delattr(job, "fit_and_test")
    assert retrain(mobius) == ("unchanged", None, 1)
    monkeypatch.delattr(job, "building")
    assert retrain(mobius) == ("unchanged", None, 1)


def test_a_rollback_stands_until_the_links_change(mobius, store):
    take(mobius, links(200, 300))
    assert retrain(mobius) == ("promoted", 2, 2)
    mobius("models", "rollback")
    assert reply(mobius, "models", "prune", "--keep", 0)["models"] == [2]
    assert [dataset["name"] for dataset in reply(mobius, "dataset", "list")] == ["d"]
    assert retrain(mobius) == ("unchanged", None, 1)
    take(mobius, links(300, 350))
    assert retrain(mobius) == ("promoted", 3, 3)


def test_an_overruled_refusal_can_be_cleared_later(mobius, store):
    take(mobius, stock.shuffled(links(300, 600)), "poison")
    assert retrain(mobius) == ("refused", 2, 1)
    mobius("models", "prune", "--keep", 0)
    mobius("models", "promote", 2)
    assert retrain(mobius) == ("unchanged", None, 2)
    mobius("exclude", "--run", 2)
    assert retrain(mobius) == ("promoted", 3, 3)


def test_the_selection_seed_and_recipe_are_the_current_models(mobius):
    take(mobius, links(0, 100), "good")
    mobius("dataset", "build", "d", "--source", "good", "--seed", 7, "--test-share", 0.4)
    mobius("train", "d", "--recipe", "paper")
    take(mobius, links(100, 200), "other")
    assert retrain(mobius) == ("unchanged", None, 1)
    take(mobius, links(200, 300), "good")
    assert retrain(mobius) == ("promoted", 2, 2)
    old, new = reply(mobius, "models", "list")
    assert (new["recipe"], new["dataset"]["seed"]) == ("paper", 7)
    assert new["dataset"]["selection"] == old["dataset"]["selection"]


@pytest.mark.parametrize(("worse", "expected"), [(False, ("promoted", 1, 1)), (True, ("unchanged", 1, None))])
def test_the_first_model_is_of_the_default_recipe_and_must_beat_the_starter(mobius, monkeypatch, worse, expected):
    monkeypatch.setattr(promotions, "worse_than_starter", lambda model: worse)
    take(mobius, links(0, 60))
    assert retrain(mobius) == expected
    (model,) = reply(mobius, "models", "list")
    assert (model["recipe"], model["state"]) == ("default", "" if worse else "current")
    assert ("starter stays in use" in mobius("retrain").stdout) == worse


def test_a_run_that_another_overtakes_stores_nothing(mobius, store, monkeypatch):
    take(mobius, links(200, 300))
    during_the_fit(monkeypatch, job, lambda: retrain(mobius))
    assert retrain(mobius) == ("unchanged", None, 2)
    assert ids(mobius) == [1, 2]


def test_a_failure_at_the_last_step_leaves_no_trace(mobius, store, monkeypatch):
    take(mobius, links(200, 300))
    monkeypatch.delattr(job.model_upkeep, "prune")
    with pytest.raises(AttributeError, match="prune"):
        retrain(mobius)
    assert ids(mobius) == [1]
    assert [dataset["name"] for dataset in reply(mobius, "dataset", "list")] == ["d"]


def test_forgetting_deletes_old_models_and_retrain_replaces_the_current_one(mobius, store):
    mobius("train", "d", "--recipe", "paper")
    mobius("forget", stock.trained_account(), "--yes")
    assert [(model["id"], model["awaits_refit"]) for model in reply(mobius, "models", "list")] == [(1, True)]
    assert "forgotten" in mobius("score", "a", "b").stderr
    retrain(mobius)
    refitted = reply(mobius, "models", "list")[0]
    assert (refitted["id"], refitted["awaits_refit"]) == (3, False)
    assert refitted["dataset"]["digest"] == reply(mobius, "dataset", "show", "d")["digest"]


def test_a_model_whose_dataset_forgetting_has_made_too_small_is_still_replaced(mobius):
    trained_on = stock.start_store(mobius, 30)["trained_on"]["identities"]
    mobius("dataset", "export", "d", "--out", "d.jsonl")
    pairs = map(json.loads, Path("d.jsonl").read_text().splitlines())
    accounts = {pair["identity"]: pair["account"] for pair in pairs if pair["side"] == "train" and pair["label"]}
    mobius("forget", *list(accounts.values())[: trained_on - trainer.MIN_IDENTITIES + 1], "--yes")
    take(mobius, links(30, 100))
    retrain(mobius)
    assert [(model["id"], model["awaits_refit"]) for model in reply(mobius, "models", "list")] == [(2, False)]


def test_accounts_forgotten_during_a_fit_are_not_in_the_stored_model(mobius, store, monkeypatch):
    account = stock.trained_account()
    during_the_fit(monkeypatch, trainer, lambda: mobius("forget", account, "--yes"))
    model = reply(mobius, "train", "d", "--recipe", "paper")
    assert model["dataset"]["digest"] == reply(mobius, "dataset", "show", "d")["digest"]
    mobius("models", "promote", 2)
    with open_database("mobius.db") as engine, reading(engine) as connection:
        assert [stored.id for stored in model_store.every(connection)] == [2]


def test_many_links_are_sampled_but_not_while_none_is_new(mobius, store, monkeypatch):
    monkeypatch.setattr(job, "SAMPLE", 190)
    assert retrain(mobius) == ("unchanged", None, 1)
    take(mobius, links(200, 400))
    _, model, _ = retrain(mobius)
    name = reply(mobius, "models", "list")[model - 1]["dataset"]["name"]
    card = reply(mobius, "dataset", "show", name)
    assert (card["identities"], card["selection"]["sample"]) == (190, 190)


def test_the_history_outlasts_pruning_and_forgetting(mobius, store):
    account = stock.trained_account()
    take(mobius, links(200, 300))
    retrain(mobius)
    take(mobius, stock.shuffled(links(300, 600)), "poison")
    retrain(mobius)
    before = reply(mobius, "models", "history")
    assert [model["outcome"] for model in before] == ["promoted", "promoted", "refused"]
    assert [model["log_loss"] for model in before] == [m["test"]["log_loss"] for m in reply(mobius, "models", "list")]
    assert before[0]["log_loss_change"] is None and before[1]["log_loss_change"] < 0.01 < before[2]["log_loss_change"]

    mobius("forget", account, "--yes")
    mobius("models", "prune", "--keep", 0, "--all")
    assert reply(mobius, "models", "history") == [model | {"deleted": model["model"] != 2} for model in before]
    assert "refused (gone)" in mobius("models", "history", "--plot", "trend.svg").stdout
    assert "refused" in Path("trend.svg").read_text()
