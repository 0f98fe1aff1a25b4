import pytest

from training.text.pairs import Pairs


@pytest.mark.parametrize(
    ("candidate", "priors", "expected"),
    [
        ("smith", "smith", "the same username; `smith` is common"),
        ("zor.blatq", "zorblatq", "the same but for punctuation or accents; `zorblatq` is rare"),
        ("zorblat88", "thezorblat_88", "shares `zorblat` (rare) and the number `88`; one adds `the`"),
        ("zorblat", "quin|zorblat", "closest to `zorblat`: the same username; `zorblat` is rare"),
        ("k.zorblat", "kevin_zorblat", "shares `zorblat` (rare); `k` may be short for `kevin`"),
        ("zorblatq", "zorblat.quimby", "shares `zorblat` (rare); `q` may be short for `quimby`"),
        ("kvn.zorblat", "kevin.zorblat", "shares `zorblat` (rare); `kvn` may be short for `kevin`"),
        ("aaa.zorblat", "arvon.zorblat", "shares `zorblat` (rare); against: one has `aaa`, the other `arvon`"),
        ("john.zorblat", "john.quimmy", "shares `john` (common); against: one has `zorblat`, the other `quimmy`"),
        ("zorblat.annie", "zorblat.nicole", "shares `zorblat` (rare); against: one has `annie`, the other `nicole`"),
        ("zorblat1987", "zorblat1992", "shares `zorblat` (rare)"),
        ("li.zorblat", "zorblat_li", "shares `zorblat` (rare) and `li` (common)"),
        ("mira", "qqxz", "no word or number in common"),
        ("___", "___", "the same username"),
    ],
)  # fmt: skip
def test_a_line_quotes_whole_words_and_claims_no_more_than_is_so(starter, candidate, priors, expected):
    assert starter.explain(Pairs.from_lists([candidate], [priors])) == [expected]
