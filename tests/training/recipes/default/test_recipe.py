import numpy as np
import pandas as pd
import pytest

from db.errors import MobiusError
from training.recipes import default, model, model_file
from training.recipes.default.comparing.population import KEY
from training.recipes.default.learning import token_lists
from training.recipes.default.scorer import Scorer
from training.recipes.default.starter import starter as build_starter
from training.synthetic import people
from training.text.letters import ALPHABET, BASE, NameSets
from training.text.pair_columns import pairs_of
from training.text.pairs import Pairs


def weights(fitted, *pairs):
    return fitted.weights(Pairs.from_lists(*zip(*pairs, strict=True)))


def true_pairs(accounts):
    return accounts.rename(columns={"username": "candidate"}).assign(label=1)


def balanced_accuracy(fitted, accounts):
    names = accounts.groupby("identity")["username"]
    first, last = names.first().tolist(), names.last().tolist()
    same, strangers = (fitted.weights(Pairs.from_lists(first, priors)) for priors in (last, last[1:] + last[:1]))
    return ((same > 0).mean() + (strangers < 0).mean()) / 2


def test_an_identical_rare_name_outweighs_a_common_one_which_outweighs_a_stranger(starter):
    names = ("kwimbertash", "jsmith", "john")
    found = weights(starter, *zip(names, names, strict=True), ("zorblat", "ivan.sears"))
    assert (np.diff(found) < -2).all()
    assert found[-1] < 0


def test_a_weight_depends_on_neither_the_batch_nor_the_order_of_priors(starter):
    alone = weights(starter, ("isears", "ivan.sears|zorblat"))[0]
    crowd = [(f"zor{k}", f"blat{k}|quin") for k in range(1500)]
    assert weights(starter, *crowd, ("isears", "zorblat|ivan.sears"))[-1] == alone


def test_one_true_prior_counts_among_a_thousand(starter):
    crowd = people(600, 9)["username"].tolist()[:999]
    with_it, without = weights(starter, ("kwimbertash", [*crowd, "kwimbertash"]), ("kwimbertash", crowd))
    assert with_it > without + 10


def test_training_learns_what_is_common_and_keeps_no_rare_text(starter):
    accounts = people(400, 5)
    accounts["username"] = accounts["username"].where(accounts["identity"] % 2 == 0, "vorqz" + accounts["username"])
    accounts.loc[accounts["identity"] < 2, "username"] = "xxjjww"
    fitted = model.fit("default", true_pairs(accounts), 0)
    pair = ("vorqzmiller", "vorqzgarden")
    assert weights(fitted, pair)[0] < weights(starter, pair)[0] - 5
    keys = set(fitted.arrays["stretches"][:, KEY].tolist())
    common, rare = (int(np.polyval([ALPHABET.index(letter) for letter in text], BASE)) for text in ("vorqz", "xxjjw"))
    assert common in keys
    assert rare not in keys
    assert model_file.write(model.fit("default", true_pairs(accounts), 0)) == model_file.write(fitted)


def test_a_trained_model_is_better_at_home_and_no_worse_away(starter):
    def losses(fitted, accounts):
        names = accounts.groupby("identity")["username"]
        first, last = names.first().tolist(), names.last().tolist()
        same, strangers = (weights(fitted, *zip(first, priors, strict=True)) for priors in (last, last[1:] + last[:1]))
        return np.logaddexp2(0, -same).mean() + np.logaddexp2(0, strangers).mean()

    firms, private = people(2000, 1, "organisations"), people(1000, 2)
    fitted, unseen = (
        model.fit("default", true_pairs(firms[firms["identity"] < 1000]), 0),
        firms[firms["identity"] >= 1000],
    )
    assert losses(fitted, unseen) < 0.9 * losses(starter, unseen)
    assert losses(fitted, private) < 1.05 * losses(starter, private)


def test_far_from_home_a_trained_model_gives_the_starters_weight(starter):
    fitted = model.fit("default", true_pairs(people(300, 1, culture="korean")), 0)
    pair = ("jennifer.hutchinson", "jennyhutchinson|jhutchinson_music|john.hollingsworth")
    assert weights(fitted, pair) == pytest.approx(weights(starter, pair), abs=0.05)
    names, each = sorted(set(people(100, 2, culture="german")["username"])), np.arange(100, dtype=np.int32)
    sets = NameSets.of(np.arange(len(names)), np.arange(len(names)))
    in_lists = [Scorer.of_lists(m.arrays, names, sets).weights(sets, each, each + 1) for m in (fitted, starter)]
    assert in_lists[0] == pytest.approx(in_lists[1])


@pytest.mark.parametrize(
    ("agreeing", "contradicting"),
    [
        (("kim1987", "kim_1987"), ("kim1987", "kim1992")),
        (("marta.keller", "m.keller"), ("marta.keller", "marta.brandvold")),
        (("ivan sears", "i sears"), ("ivan sears", "irene sears")),
        (("ivan sears", "sears ivan"), ("ivan sears", "ivan tolliver")),
        (("somchai.srisuk", "srisuksomchai"), ("somchai.srisuk", "somchai.kaewdee")),
        (("z0rbl4t", "zorblat"), ("zurblit", "zorblat")),
    ],
)
def test_a_contradiction_costs_bits(starter, agreeing, contradicting):
    assert -np.diff(weights(starter, agreeing, contradicting)) > 3


def test_a_handful_of_identities_does_not_spoil_the_starter():
    assert balanced_accuracy(model.fit("default", true_pairs(people(3, 5)), 0), people(300, 6)) > 0.88


def test_a_starter_can_be_built_from_the_open_lists(monkeypatch):
    monkeypatch.setattr(token_lists, "LANGUAGES", {"en": (1, 5_000)})
    monkeypatch.setitem(token_lists.CENSUS, "family", ())
    built = model_file.read(model_file.write(build_starter(communities=2, steps=500)), "the starter")
    assert balanced_accuracy(built, people(300, 6)) > 0.85


def test_features_are_picked_by_name(starter):
    arrays, order = dict(starter.arrays), np.arange(len(starter.arrays["features"]))[::-1]
    arrays.update({name: arrays[name][order] for name in ("features", "centre", "scale")})
    arrays["layer0"] = arrays["layer0"][[*order, -1]]
    pairs = pairs_of(pd.DataFrame({"candidate": ["isears"], "priors": ["ivan.sears"]}))
    assert default.weights(arrays, pairs) == pytest.approx(starter.weights(pairs), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("lexicon", lambda array: array[:-1]),
        ("spelling", lambda array: array.astype(float)),
        ("stretches", lambda array: array + np.uint32(1)),
        ("features", lambda array: np.char.add(array, "_2")),
        ("scale", np.zeros_like),
        ("layer1", lambda array: array[:, :-1]),
        ("layer3", lambda array: array * np.nan),
    ],
)
def test_arrays_that_kernels_could_not_read_are_refused(starter, name, damage):
    with pytest.raises(MobiusError):
        default.check({**starter.arrays, name: damage(starter.arrays[name])})
