import numpy as np
import pytest

from training.matching.decisions import accepted_count


@pytest.mark.parametrize(
    ("chances", "options", "expected"),
    [
        ([1.0, 0.985, 0.9], {}, 2),
        ([1.0, 0.984, 0.984], {}, 1),
        ([0.5, 0.4], {"precision": 0.3}, 0),
        ([1.0, 0.985], {"pairs": np.array([1, 4])}, 1),
        ([0.9], {"margin": 0.1}, 1),
    ],
    ids=["the mean meets the precision", "equals fall together", "no toss-up", "a merge counts its pairs", "room left"],
)
def test_accepted_links(chances, options, expected):
    assert accepted_count(np.array(chances), **{"precision": 0.99, **options}) == expected
