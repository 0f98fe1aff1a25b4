import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from training.text.strings import Strings

TEXTS = st.lists(st.text(max_size=6), max_size=8)


@given(TEXTS, st.integers(0, 3))
def test_strings_come_back_from_python_and_from_a_slice_of_arrow(texts, skipped):
    for strings in (Strings.of(texts[skipped:]), Strings.from_arrow(pa.array(texts, pa.string())[skipped:])):
        assert list(strings) == [strings[k] for k in range(len(strings))] == texts[skipped:]
        assert strings.lengths().tolist() == [len(text) for text in texts[skipped:]]
        assert strings.ascii.tolist() == [text.isascii() for text in texts[skipped:]]


@given(TEXTS, st.text(max_size=6))
def test_taking_replacing_and_joining_act_as_on_a_list(texts, new):
    strings = Strings.of([*texts, "\udc80"]).take(np.arange(len(texts))[::-1])
    changed = strings.replaced(np.arange(0, len(texts), 2), [new] * len(texts[::2]))
    expected = [text if k % 2 else new for k, text in enumerate(texts[::-1])]
    assert (list(strings), list(changed)) == (texts[::-1], expected)
    assert changed.joined()[0].decode() == "".join(expected)
    assert list(changed.in_ascii(lambda _: "?")) == [text if text.isascii() else "?" for text in expected]


@given(st.text("abc", max_size=5), st.text("abc", max_size=8))
def test_a_string_is_within_another_that_has_its_letters_in_order(short, long):
    letters = iter(long)
    assert Strings.of([short]).are_within(Strings.of([long]))[0] == all(letter in letters for letter in short)
