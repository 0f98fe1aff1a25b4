import pandas as pd
import pytest

from training.matching.decisions import decided


@pytest.mark.parametrize(
    ("links", "precision", "expected"),
    [
        ([(0, 0, 1.0), (1, 1, 0.985), (2, 2, 0.9)], 0.99, ["match", "match", "review"]),
        ([(0, 0, 1.0), (1, 1, 0.984), (2, 2, 0.984)], 0.99, ["match", "review", "review"]),
        ([(0, 0, 0.95), (0, 1, 0.04), (1, 0, 0.04), (1, 1, 0.04)], 0.9, ["match", "review"]),
        ([(0, 0, 0.5), (0, 1, 0.5)], 0.3, ["review", "review"]),
    ],
    ids=["the mean meets the precision", "equals fall together", "rivals are dropped", "a toss-up is never accepted"],
)
def test_decisions(links, precision, expected):
    links = pd.DataFrame(links, columns=["row", "column", "probability"]).assign(weight=20.0)
    assert decided(links, precision, many_to_one=False)["decision"].tolist() == expected
