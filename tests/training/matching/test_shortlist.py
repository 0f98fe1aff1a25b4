from types import SimpleNamespace

import numpy as np
import pytest

from tests.training.matching.invented_records import records
from training.matching import match, shortlist
from training.matching.rivals import MANY_TO_ONE, ONE_TO_ONE
from training.runtime.pair_keys import pair_ends, pair_keys

FIELDS = SimpleNamespace(lists=np.array([0, 0, 1]), sizes=np.array([2, 1]))
FIRST, SECOND = np.int32([0, 1]), np.int32([2, 2])


@pytest.mark.parametrize(
    ("bits", "refused", "mode", "needed", "sampled"),
    [
        ([25, 6], 0, ONE_TO_ONE, [0], [1]),
        ([25, 12], 0, ONE_TO_ONE, [0, 1], []),
        ([12, 6], 0, ONE_TO_ONE, [0, 1], []),
        ([25, 2], 0, ONE_TO_ONE, [0], []),
        ([25, 2], 1, ONE_TO_ONE, [0, 1], []),
        ([25, 2], 0, MANY_TO_ONE, [0, 1], []),
    ],
)
def test_a_pair_is_spared_only_for_a_far_better_rival_that_stands(bits, refused, mode, needed, sampled):
    keys = pair_keys(FIRST, SECOND)[:refused]
    found = shortlist.shortlist(FIELDS, FIRST, SECOND, np.array(bits, float), keys, mode)
    assert [pair_ends(some)[0].tolist() for some in found[:2]] == [needed, sampled]


def test_a_sample_of_the_outclassed_pairs_calibrates_as_all_of_them_do(starter, rows, monkeypatch):
    def chances():
        return match(starter, records(rows[rows["list"] < 2])).links.set_index(["first", "second"])["probability"]

    whole = chances()
    monkeypatch.setattr(shortlist, "SAMPLE", 200)
    change = (chances() - whole).dropna().abs()
    assert 0 < change.max() < 0.05
