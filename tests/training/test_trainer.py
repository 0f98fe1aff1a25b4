from tests.training import stock
from tests.training.stock import reply
from training.recipes import default, model_file


def test_a_model_that_is_worse_than_the_starter_is_stored_but_not_used(mobius, monkeypatch):
    starter = model_file.load(model_file.STARTER).arrays
    stock.take(mobius, stock.links(0, 100))
    mobius("dataset", "build", "d")
    monkeypatch.setattr(default, "fit", lambda *_: {**starter, "layer3": starter["layer3"] / 10})
    assert "The starter stays in use" in mobius("train", "d").stdout
    assert "the starter" in "".join(map(str, reply(mobius, "score", "isears", "ivan").values()))
    monkeypatch.setattr(default, "fit", lambda *_: starter)
    assert "It is the current model" in mobius("train", "d").stdout
    assert [model["current"] for model in reply(mobius, "models", "list")] == [False, True]
