# ruff: noqa: E501
import pandas as pd
import pytest

from mobius import featurize
from training.scoring.pair_tables import score_tables
from training.scoring.typed_pairs import TypedPairs

STRANGERS = [("alice77", "bobsmith"), ("stephanie", "nicole"), ("tovrik", "okapi9"), ("lena", "max")]
WRAPPINGS = [
    "https://github.com/{}", "https://www.reddit.com/user/{}/", "https://forum.example/u/{}/summary", "{}@gmail.com",
    "{}@corporate-holdings.example", "@{}@social.example", "@{}:chat.example", "{}.bsky.social", "{}.pds.example",
    "https://{}.tumblr.com", "12+{}@users.noreply.github.com", "{}#4711", "🌸{}🌸", "{} 🥰", "꧁༺{}༻꧂", "[Owls] {}",
    "{} (she/her) | Acme", "{} - Brightwater Labs", "https://forum.example/member.php?u={}",
]  # fmt: skip


def scored(model, pairs, **options):
    table = pd.DataFrame(pairs, columns=["candidate", "priors"]) if isinstance(pairs, list) else pairs
    return next(score_tables(model, [table], options.pop("prior", 0.5), **options))


def weight(model, candidate, priors):
    return TypedPairs.from_lists([candidate], [priors]).weights(model)[0]


def test_a_wrapping_adds_under_two_bits_to_strangers(model):
    bare = scored(model, STRANGERS)["weight"]
    for wrapping in WRAPPINGS:
        wrapped = scored(model, [tuple(map(wrapping.format, pair)) for pair in STRANGERS])["weight"]
        assert (wrapped - bare).max() < 2, wrapping


def test_a_frame_is_no_likeness_and_hides_none(starter):
    assert weight(starter, "xX_orin_Xx", "xxtamsinxx") <= weight(starter, "orin", "tamsin") + 1e-6
    assert weight(starter, "xX_quorbat_Xx", "xxquorbatxx") > 10


def test_a_wrapping_hides_no_likeness_and_changes_no_feature(model):
    pairs = pd.DataFrame({"candidate": [each.format("quorbat") for each in WRAPPINGS], "priors": "quorbat_88"})
    assert scored(model, pairs)["weight"].tolist() == pytest.approx(
        [weight(model, "quorbat", "quorbat_88")] * len(pairs)
    )
    assert len(featurize(pairs).drop_duplicates()) == 1


def test_one_pair_is_weighed_and_explained_as_in_a_table(model):
    pairs = [(each.format("quorbat"), f"{each.format('quorbat1')}|guest") for each in WRAPPINGS] + [("n/a", "许杰")]
    table, single = scored(model, pairs, explain=True), TypedPairs.from_lists(*zip(*pairs, strict=True))
    assert table["weight"].tolist() == pytest.approx(single.weights(model))
    assert table["why"].tolist() == single.explain(model)


@pytest.mark.parametrize(
    ("candidate", "priors"),
    [
        ("guest", "guest"), ("N/A", "n/a"), ("\u3164", "\u3164"), ("user48213", "user48214"), ("user17", "username_17x"),
        ("106257587", "106257440"), ("wcl2024929", "wcl2024923"), ("info@one.example", "info@other.example"),
        ("admin", "guest|admin|root"), ("Acme | Ada Quill", "Acme | Mira Fen"),
    ],
)  # fmt: skip
def test_what_nobody_chose_is_no_evidence(model, candidate, priors):
    assert weight(model, candidate, priors) <= 0


def test_a_role_name_among_the_priors_hides_no_other(starter):
    assert weight(starter, "quorbat", "guest|quorbat") > 5


def test_the_original_script_outweighs_its_transliteration(model):
    itself = weight(model, "许杰", "许杰")
    assert itself > weight(model, "许杰", "xujie")
    assert itself > weight(model, "许杰", "徐洁") + 8


@pytest.mark.parametrize(
    ("candidate", "priors", "expected"),
    [
        ("🌸Quorbat🌸", "quorbat", "the same name but for decoration; `quorbat` is rare"),
        ("ada@x.example", "Ada+news@X.example", "the same address"),
        ("john@a.example", "john@b.example", "the same common or short name; against: different domains, `a.example` and `b.example`"),
        ("quorbat#1234", "quorbat#9876", "the same name; `quorbat` is rare; against: different tags, `#1234` and `#9876`"),
        ("kim1987", "kim1992", "shares `kim` (common); against: different years, `1987` and `1992`"),
        ("marta.keller", "marta.brandvold", "shares `marta` (common); against: one has `keller`, the other `brandvold`, and they read as the names of two people"),
        ("李红梅", "黎红梅", "shares `红梅`; against: one has `李`, the other `黎`"),
        ("Иван Петров", "петров иван", "the same words in another order"),
        ("жук", "zhuk", "with `жук` transliterated: the same in Latin letters; `zhuk` is short enough to recur by chance"),
        ("user7", "user8", "`user7` and `user8` are differently numbered, and a near miss is no evidence"),
        ("root", "root", "`root` identifies nobody (a role or default name)"),
        ("quorbat", "guest|quorbat@x.example", "closest to `quorbat@x.example`: the same name; `quorbat` is rare"),
    ],
)  # fmt: skip
def test_why_gives_the_evidence_for_and_against(starter, candidate, priors, expected):
    assert TypedPairs.from_lists([candidate], [priors]).explain(starter) == [expected]


PAIRS = pd.DataFrame({"candidate": ["isears", "mira", "zor"], "priors": ["ivan.sears", "okapi9", "zora"]})


@pytest.mark.parametrize(
    "own",
    [
        {"weight": [70, 82, 64]},
        {"weight": ["70 kg", "", "64"], "probability": [0.1, 0.2, 0.3]},
        {"weight": [70, 82, 64], "probability": [0.1, 0.2, 0.3], "why": ["a", "b", "c"]},
        {"weight": [1, 1, 1], "probability": [0.5, 0.5, 0.5]},
    ],
)
def test_columns_of_the_users_own_are_kept_and_scoring_again_adds_none(starter, own):
    once = scored(starter, PAIRS.assign(**own), explain=True)
    assert {name: once[f"input_{name}"].tolist() for name in own} == own
    assert once["weight"].equals(scored(starter, PAIRS)["weight"])
    assert scored(starter, once, explain=True).equals(once)


def test_earlier_scores_are_replaced_whatever_their_model_and_prior(starter, model):
    earlier = scored(model, PAIRS, prior=0.001)
    for table in (earlier, earlier.astype(str), earlier.round(5)):
        assert scored(starter, table).equals(scored(starter, PAIRS))


def test_a_heading_that_is_taken_is_not_overwritten(starter):
    found = scored(starter, PAIRS.assign(weight=1, input_weight=2))
    assert (found["input_weight"][0], found["input_weight_2"][0]) == (2, 1)
