import pandas as pd
import pytest

from tests.training.evaluation.invented_dataset import invented_dataset
from training.evaluation import linkage_task, tasks
from training.evaluation.baselines import Baselines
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
    figures, _ = linkage_task.judge({"m": links, "none": links.head(0)}, left, right, 0)
    assert figures.recall_at_99.tolist() == [1 / 4, 0]
    assert figures.average_precision.tolist() == pytest.approx([1 / 4 + 2 / 3 / 4, 0])


def test_baselines_score_the_best_prior():
    pairs = Pairs.from_lists(["zorblat", "zor", "z.orblat", "qqq", "__"], [["quux", "zorblat"]] * 5)
    scores = {name: values.tolist() for name, values in Baselines(pairs.names).scores(pairs).items()}
    assert scores["exact match"] == [1, 0, 0, 0, 0]
    assert scores["substring match"] == [1, 1, 0, 0, 0]
    assert scores["TF-IDF"][::2] == [1, 1, 0]
    assert scores["Jaro-Winkler"][1] == pytest.approx(17 / 21 + 0.3 * 4 / 21, abs=1e-4)
    assert scores["letter patterns"][0] > scores["letter patterns"][1] > scores["letter patterns"][4]
