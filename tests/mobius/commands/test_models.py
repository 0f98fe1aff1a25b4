import re
from dataclasses import replace
from pathlib import Path

import pytest

from tests.training import stock
from tests.training.stock import reply
from training.recipes import model_file


def add(mobius, seed):
    Path("m.mobius").write_bytes(model_file.write(replace(stock.model(), card={"seed": seed})))
    return reply(mobius, "models", "import", "m.mobius")


def states(mobius):
    return {model["id"]: model["state"] for model in reply(mobius, "models", "list")}


def test_train_reports_unseen_identities_beside_exact_reuse(mobius):
    stock.take(mobius, stock.links(0, 200))
    mobius("dataset", "build", "d")
    printed = mobius("train", "d", "--recipe", "paper").stdout
    (model,) = reply(mobius, "models", "list")
    test = model["test"]
    assert test["accuracy"] > test["exact_reuse_accuracy"] > 0.5
    assert re.search(f"this model +{test['accuracy']:.1%}.*\nthe starter +[0-9.]+%.*\nexact reuse +[0-9.]+%", printed)
    assert model["current"]
    assert model["dataset"]["digest"] == reply(mobius, "dataset", "show", "d")["digest"]


def test_an_unknown_dataset_gets_one_line_and_stores_nothing(mobius):
    stock.take(mobius, stock.links(0, 20))
    result = mobius("train", "typo", check=False)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "typo" in result.stderr
    assert states(mobius) == {}


def test_both_databases_and_an_export_give_the_same_weights(mobius, sqlite_url, postgres_url, monkeypatch):
    found = []
    for url in (sqlite_url, postgres_url):
        monkeypatch.setenv("MOBIUS_DB", url)
        model = stock.start_store(mobius, people=100)
        found.append((model["dataset"]["digest"], model["sha256"], reply(mobius, "score", "isears", "ivan")["weight"]))
    mobius("models", "export", "--out", "m.mobius")
    monkeypatch.delenv("MOBIUS_DB")
    assert found[0] == found[1]
    assert reply(mobius, "score", "isears", "ivan", "--model", "m.mobius")["weight"] == found[0][2]


def test_rollbacks_retrace_the_promotions(mobius, database_url, monkeypatch):
    monkeypatch.setenv("MOBIUS_DB", database_url)
    assert [add(mobius, seed)["current"] for seed in range(3)] == [True, False, False]
    mobius("models", "promote", 3)
    mobius("models", "promote", 2)
    assert reply(mobius, "models", "rollback") == {"current": 3, "previous": 2}
    assert states(mobius) == {1: "earlier", 2: "rolled back", 3: "current"}
    assert reply(mobius, "models", "rollback") == {"current": 1, "previous": 3}
    assert "no earlier model" in mobius("models", "rollback", check=False).stderr
    assert "There is no model 99999999999" in mobius("models", "promote", 99999999999, check=False).stderr


@pytest.mark.parametrize(("chosen", "takes_over"), [(False, True), (True, False)])
def test_the_first_default_model_takes_over_unless_the_user_chose(mobius, chosen, takes_over):
    add(mobius, 0)
    if chosen:
        mobius("models", "promote", 1)
    assert reply(mobius, "models", "import", model_file.STARTER)["current"] == takes_over


def test_a_file_is_stored_once(mobius):
    assert [add(mobius, 0)["id"], add(mobius, 0)["id"]] == [1, 1]


def test_a_damaged_file_makes_no_database(mobius):
    Path("m.mobius").write_bytes(stock.model_bytes()[:5000])
    assert "m.mobius is damaged" in mobius("models", "import", "m.mobius", check=False).stderr
    assert not Path("mobius.db").exists()


def test_export_needs_a_model_and_spares_the_database(mobius):
    assert "no model in mobius.db" in mobius("models", "export", "--out", "x.mobius", check=False).stderr
    add(mobius, 0)
    assert "the database itself" in mobius("models", "export", "--out", "mobius.db", check=False).stderr
    assert states(mobius) == {1: "current"}


def test_prune_spares_what_a_person_made_and_never_reuses_an_id(mobius):
    for seed in range(3):
        add(mobius, seed)
    assert reply(mobius, "models", "prune", "--keep", 0) == {"models": [], "datasets": [], "spared": [2, 3]}
    assert reply(mobius, "models", "prune", "--keep", 1, "--all")["models"] == [2]
    assert reply(mobius, "models", "prune", "--keep", 0, "--all")["models"] == [3]
    assert add(mobius, 3)["id"] == 4


def test_an_export_replaces_nothing_but_a_model(mobius):
    Path("notes.db").write_text("my notes")
    assert "is no model" in mobius("models", "export", "starter", "--out", "notes.db", check=False).stderr
    assert Path("notes.db").read_text() == "my notes"
    for _ in range(2):
        mobius("models", "export", "starter", "--out", "m.mobius")
