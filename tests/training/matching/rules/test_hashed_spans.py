import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from training.matching.rules.hashed_spans import Texts, outermost


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text("ab1. ", max_size=6), st.text("ab1. ", max_size=6), st.text("ab1. ", max_size=6))
def test_joined_hashes_are_equal_just_when_the_letters_are(first, second, third):
    texts = Texts([first, second, third], digits=False)
    one, two, three = (texts.hashed(texts.rank[texts.starts[[k]]], texts.rank[texts.stops[[k]]]) for k in range(3))
    same = [*filter(str.isalpha, first + second)] == [*filter(str.isalpha, third)]
    assert (one.then(two).value == three.value).item() == same


def test_outermost_marks_lie_strictly_inside():
    first, last = outermost(np.array([0, 2, 4, 6]), np.array([0, 4, 7]), np.array([6, 6, 9]))
    assert (first.tolist(), last.tolist()) == ([2, 6, 9], [4, 6, 9])
