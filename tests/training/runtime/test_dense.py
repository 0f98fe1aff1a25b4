import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from training.runtime.dense import dense


@given(st.integers(0, 9), st.integers(1, 70), st.integers(1, 40), st.booleans())
def test_a_layer_is_the_matrix_product_and_a_row_does_not_depend_on_its_batch(count, size, width, rectified):
    rng = np.random.default_rng(0)
    inputs, layer = rng.standard_normal((count, size), np.float32), rng.standard_normal((size + 1, width), np.float32)
    found, expected = dense(inputs, layer, rectified=rectified), inputs @ layer[:-1] + layer[-1]
    np.testing.assert_allclose(found, expected.clip(0) if rectified else expected, atol=1e-4)
    assert np.array_equal(dense(inputs[1:], layer, rectified=rectified), found[1:])


def test_inputs_of_another_width_are_refused():
    with pytest.raises(ValueError, match="takes 3 inputs, not 2"):
        dense(np.zeros((1, 2), np.float32), np.zeros((4, 1), np.float32), rectified=True)
