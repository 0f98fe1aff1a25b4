import pandas as pd
import pytest

from tests.training.evaluation.invented_dataset import invented_dataset
from training.evaluation import linkage_task, tasks
from training.evaluation.methods.baselines import Baselines
from training.text.pairs import Pairs


def test_extra_negatives_are_strangers_from_the_test_side_and_the_same_site():
    dataset = invented_dataset(600)
    positives = dataset.pairs.query("side == 'test' and label == 1")
    negatives = tasks.extra_negatives(dataset).reset_index()
    owners = negatives.merge(positives[["identity", "priors", "site"]])
    same_site = owners.merge(positives[["candidate_identity", "candidate", "site"]])
    assert same_site["index"].nunique() == len(negatives) > 20 * len(positives)
    assert (negatives.identity != negatives.candidate_identity).all()


def test_extra_negatives_stop_at_their_limit(monkeypatch):
    monkeypatch.setattr(tasks, "MOST_NEGATIVES", 3_000)
    assert 2_000 < len(tasks.extra_negatives(invented_dataset(600))) <= 3_000


def test_a_third_of_each_list_has_no_partner_and_ids_tell_nothing():
    left, right = tasks.linking_lists(invented_dataset(600))
    links = left.merge(right, on="identity")
    assert len(links) / len(left) == pytest.approx(2 / 3, abs=0.02)
    assert len(links) / len(right) == pytest.approx(2 / 3, abs=0.02)
    assert abs(links.id_x.str[1:].astype(int).corr(links.id_y.str[1:].astype(int))) < 0.3


def test_links_are_taken_best_first_and_ties_fall_together():
    left = right = pd.DataFrame({"identity": range(4)})
    links = pd.DataFrame([(0, 0, 9), (1, 0, 8), (1, 1, 5), (2, 3, 5), (3, 3, 1)], columns=["left", "right", "score"])
    lists = linkage_task.Lists(left, right)
    found, none = (linkage_task.linking_sample(linkage_task.best_first(some), lists, 0) for some in (links, links[:0]))
    assert found.iloc[0][["recall_at_99", "average_precision"]].tolist() == pytest.approx([1 / 4, 1 / 4 + 2 / 3 / 4])
    assert not none.any(axis=None)


def test_a_tied_partner_counts_as_in_a_random_order_and_an_unlisted_one_as_a_miss():
    lists = linkage_task.Lists(pd.DataFrame({"identity": [0, 1, 2, 3, 99]}), pd.DataFrame({"identity": range(8)}))
    first, tied, sixth = [(0, 0, 9), (0, 1, 2)], [(1, 0, 5), (1, 1, 5)], [(2, k, 9 - 5 * (k == 2)) for k in range(6)]
    links = pd.DataFrame([*first, *tied, *sixth, (3, 0, 9), (4, 4, 9)], columns=["left", "right", "score"])
    assert linkage_task.ranking_sample(links, lists, 0).iloc[0].to_dict() == pytest.approx(
        {"hit_at_1": 1.5 / 4, "hit_at_5": 2 / 4, "hit_at_10": 3 / 4, "mrr": (1 + 3 / 4 + 1 / 6) / 4}
    )


@pytest.mark.parametrize("sites", [None, "github,twitter"])
def test_the_exported_candidates_hold_most_of_the_key_and_agree_with_the_lists(sites):
    tables = tasks.export_tables(invented_dataset(600), sites)
    candidates, left = tables["candidates"], tables["left"].set_index("id").username
    assert len(candidates.merge(tables["key"])) > 0.8 * len(tables["key"])
    assert (candidates["priors" if sites else "candidate"] == candidates.left_id.map(left)).all()
    assert ("pairs" in tables) == bool(sites)


def test_baselines_score_the_best_prior():
    pairs = Pairs.from_lists(["zorblat", "zor", "z.orblat", "qqq", "__"], [["quux", "zorblat"]] * 5)
    scores = {name: values.tolist() for name, values in Baselines(pairs.names).scores(pairs).items()}
    assert scores["exact match"] == [1, 0, 0, 0, 0]
    assert scores["substring match"] == [1, 1, 0, 0, 0]
    assert scores["TF-IDF"][::2] == [1, 1, 0]
    assert scores["Jaro-Winkler"][1] == pytest.approx(17 / 21 + 0.3 * 4 / 21, abs=1e-4)
    assert scores["letter patterns"][0] > scores["letter patterns"][1] > scores["letter patterns"][4]
