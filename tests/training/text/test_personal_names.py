import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from training.text.personal_names import clean_name, clean_names


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Sears, Ivan", "ivan sears"),
        ("van der Berg, Jan P.", "jan p van der berg"),
        ("Ivan Sears, Ph.D.", "ivan sears"),
        ("Sears, Jr., Ivan", "ivan sears"),
        ("Prof. Dr. Jörg Müller-Fen", "jörg müller-fen"),
        ("Md Rahim Quill", "md rahim quill"),
        ('Ivan "Vanya" Sears', "ivan sears"),
        ("🌸 Ada O'Quill (she/her) | Acme", "ada oquill"),
        ("AdaQuill", "ada quill"),
        ("A D A Q", "adaq"),
        ("𝓐𝓭𝓪", "ada"),
        ("许杰", "许杰"),
        ("First Last", ""),
        ("🌸", ""),
    ],
)
def test_a_name_is_reduced_to_its_words(typed, expected):
    assert clean_name(typed) == expected


@given(st.lists(st.one_of(st.text(), st.lists(st.sampled_from(["Dr", "Ada", "van", "jr", "Name"])).map(" ".join))))
def test_a_column_is_cleaned_as_each_name_is(names):
    assert clean_names(pd.Series(names, dtype="str")).tolist() == list(map(clean_name, names))
