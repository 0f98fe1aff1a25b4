from hypothesis import given
from hypothesis import strategies as st

from training.runtime.workers import spans


@given(st.integers(0, 5_000), st.integers(1, 300))
def test_spans_cover_each_item_once_and_none_is_too_long(count, most):
    found = list(spans(count, most))
    assert [item for start, stop in found for item in range(start, stop)] == list(range(count))
    assert all(0 < stop - start <= most for start, stop in found)
