import hashlib
import json
import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from db.engine import open_database
from db.errors import MobiusError
from labeling.datasets import building, frozen, overlap
from labeling.datasets.pairing import draw_pairs
from labeling.datasets.selection import Selection
from labeling.identities.keys import target_id
from tests.labeling.ground import crawl, crowd, member, rows, take


def positives(dataset):
    return dataset.pairs[dataset.pairs["label"] == 1]


def test_the_same_links_give_the_same_dataset_in_any_order_on_either_database(each_engine):
    owners = [*crowd(60), "github:zq1ax a:zq1", "a:zq2 github:zq2ax", "a:zq3 github:zq3ax"]
    with open_database("other.db", create=True) as other:
        take(other, *owners)
        expected = building.build(other, "d")
    shuffled = [" ".join(owner.split()[::-1]) for owner in random.Random(1).sample(owners, len(owners))]
    for batch in (shuffled[:20], shuffled[20:], shuffled):
        take(each_engine, *batch)
    building.build(each_engine, "d")
    pd.testing.assert_frame_equal(frozen.load(each_engine, "d").pairs, expected.pairs)
    assert frozen.load(each_engine, "d").digest == expected.digest
    assert building.draw(each_engine, "d", seed=1).digest != expected.digest


def test_the_digest_is_as_documented_and_never_changes(engine):
    take(engine, *crowd(40))
    dataset = building.draw(engine, "d")
    lines = sorted(f"{p.side}\t{p.label}\t{p.candidate}\t{p.priors}\n" for p in dataset.pairs.itertuples())
    assert dataset.digest == hashlib.sha256("".join(lines).encode()).hexdigest()
    assert dataset.digest.startswith("2dcd884fce15f526")


def test_an_identitys_side_does_not_depend_on_other_identities(engine):
    take(engine, *crowd(100))
    before = positives(building.draw(engine, "d")).set_index("account")["side"]
    take(engine, *crowd(900, start=100))
    after = positives(building.draw(engine, "d")).set_index("account")["side"]
    assert after[before.index].equals(before)
    assert 0.25 < (after == "test").mean() < 0.35


def test_a_negative_comes_from_its_own_source_where_that_has_enough(engine):
    for source, count, start in (("big", 60, 0), ("other", 60, 100), ("tiny", 2, 200)):
        take(engine, *crowd(count, start), source=source)
    pairs = building.draw(engine, "d").pairs
    own, drawn = pairs["source"][::2].to_numpy(), pairs["source"][1::2].to_numpy()
    assert (own == drawn)[own != "tiny"].all()
    assert (own == "tiny").sum() == 6
    big = pairs[(own == "big").repeat(2)]
    assert sorted(big["account"][::2]) == sorted(big["account"][1::2])


def test_a_positive_with_no_eligible_negative_is_dropped_and_counted(engine):
    take(engine, *crowd(40), "github:lone-q rare:lone", "github:single-q")
    dataset = building.draw(engine, "d")
    assert dataset.dropped == {"no eligible negative": 1, "only account of its identity": 1}
    assert set(dataset.pairs.loc[dataset.pairs["priors"] == "lone", "label"]) == {0, 1}
    assert target_id("rare", "lone") in overlap.account_ids(dataset.pairs)


identity = st.sets(st.tuples(st.sampled_from("abc"), st.sampled_from(["ann", "bea", "zoë"])), min_size=2, max_size=4)


@settings(max_examples=40)
@given(st.lists(identity, min_size=1, max_size=12), st.integers(0, 9))
def test_pairs_give_nothing_away(identities, seed):
    accounts = pd.DataFrame(
        [(k, f"{site}:{name}@{k}", site, name, "s") for k, own in enumerate(identities) for site, name in sorted(own)],
        columns=["identity", "account", "site", "username", "source"],
    )
    pairs = draw_pairs(accounts, seed, 0.4)
    side_of = dict(zip(pairs["identity"], pairs["side"], strict=True))
    for positive, negative in zip(pairs[::2].itertuples(), pairs[1::2].itertuples(), strict=True):
        others = identities[positive.identity] - {(positive.site, positive.candidate)}
        assert positive.priors == negative.priors == "|".join(sorted(name for _, name in others))
        assert (positive.label, negative.label, positive.site) == (1, 0, negative.site)
        assert (negative.site, negative.candidate) in identities[negative.candidate_identity]
        assert negative.candidate_identity != positive.identity == positive.candidate_identity
        assert negative.candidate != positive.candidate
        assert side_of[negative.candidate_identity] == negative.side == positive.side


def test_selecting_by_trust_source_and_site(each_engine):
    take(each_engine, *crowd(30))
    take(each_engine, *crowd(30, 100), source="congress", kind="registry")
    crawl(each_engine, *(member(f"m{n}", f"https://github.com/m{n}", verified=True) for n in range(30)))
    crawl(each_engine, *(member(f"m{n}", f"https://x.com/m_{n}") for n in range(30)), source="later")

    def chosen(trust=(), sources=(), sites=()):
        pairs = building.draw(each_engine, "d", Selection.typed(trust, sources, sites)).pairs
        return pairs["identity"].nunique(), set(pairs["site"])

    assert chosen(trust=["Verified"]) == (30, {"mastodon", "github"})
    assert chosen(trust=["curated"]) == chosen(sources=["congress"]) == (30, {"github", "twitter", "reddit"})
    assert chosen(sites=["X, GitHub"]) == (90, {"github", "twitter"})


def test_a_selection_never_rests_on_a_link_outside_it(engine):
    take(engine, *crowd(30), "github:ann-q twitter:ann_q reddit:ann_q", "a:ann b:ann", source="good")
    take(engine, "github:ann-q a:ann", source="doubtful")
    dataset = building.draw(engine, "d", Selection(sources=("good",)))
    assert "a:ann" not in set(overlap.members(dataset.pairs)["account"])
    assert dataset.dropped == {"joined only by links outside the selection": 2}


def test_leaving_out_accounts_takes_whole_identities_and_keeps_the_balance(engine):
    take(engine, *crowd(40))
    kept = overlap.without_accounts(building.draw(engine, "d").pairs, [target_id("reddit", "zq7bx")])
    assert "zq7" not in kept.to_csv()
    assert (len(kept), kept["label"].mean()) == (240 - 12, 0.5)


def test_a_dataset_is_frozen(engine):
    take(engine, *crowd(30))
    digest = building.build(engine, "d").digest
    assert building.build(engine, "d").digest == digest
    take(engine, *crowd(30, 30))
    with pytest.raises(MobiusError, match="frozen"):
        building.build(engine, "d")
    assert frozen.load(engine, "d").digest == digest


def test_a_large_dataset_is_stored_in_parts(each_engine, monkeypatch):
    monkeypatch.setattr(frozen, "PAIRS_PER_PART", 50)
    take(each_engine, *crowd(30))
    pd.testing.assert_frame_equal(building.build(each_engine, "d").pairs, frozen.load(each_engine, "d").pairs)
    assert rows(each_engine, "SELECT count(*) FROM dataset_parts") == [(4,)]


@pytest.mark.parametrize(
    ("owners", "arguments", "message"),
    [
        (0, ["build", "d"], "Too few identities"),
        (3, ["build", "d"], "Too few identities"),
        (30, ["build", "d", "--test-share", "30"], "between 0 and 1"),
        (30, ["build", "d", "--source", "imprt"], "no source 'imprt'. Choose from: import"),
        (30, ["build", "d", "--site", "gthub"], "no site 'gthub'"),
        (30, ["build", "d", "--site", "github"], "select more"),
        (30, ["build", "d", "--trust", "high"], "no trust 'high'"),
        (30, ["build", "../d"], "cannot name a dataset"),
        (30, ["build", "d" * 101], "cannot name a dataset"),
        (30, ["show", "d"], "no dataset named 'd'"),
        (30, ["export", "d", "--out", "d.csv"], "no dataset named 'd'"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(engine, mobius, owners, arguments, message):
    if owners:
        take(engine, *crowd(owners))
    result = mobius("dataset", *arguments, check=False)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert rows(engine, "SELECT name FROM datasets") == []


def test_the_data_card(engine, mobius):
    take(engine, *crowd(40), "github:a1 github:a2 github:a3 github:a4")
    name = "d" * 100
    built = json.loads(mobius("dataset", "build", name, "--json").stdout)
    card = json.loads(mobius("dataset", "show", name, "--json").stdout)
    assert built.items() <= card.items()
    assert (card["identities"], card["pairs"], card["dropped"]) == (40, 240, {"crowded page": 4})
    assert {row["site"]: row["plain_reuse"] for row in card["sites"]} == {"github": 1, "twitter": 1, "reddit": 0}
    assert "in 66.7% of positive pairs" in mobius("dataset", "show", name).stdout
    assert card["digest"][:12] in mobius("dataset", "list").stdout


def test_a_sample_is_stable_and_keeps_to_the_selection(engine, each_engine):
    def sampled(where, size, **names):
        pairs = building.draw(where, "d", Selection(sample=size, **names)).pairs
        return set(pairs["account"]), frozen.digest_of(pairs)

    take(engine, *crowd(200))
    for owners in (crowd(100, 100), crowd(100)):
        take(each_engine, *owners)
    accounts, digest = sampled(engine, 50)
    assert len(accounts) == 150 and sampled(each_engine, 50) == (accounts, digest)
    assert sampled(engine, 200) == sampled(engine, None)

    take(each_engine, *crowd(200, 200), source="later")
    assert set() < sampled(each_engine, 50)[0] & sampled(engine, None)[0] < accounts
    assert sampled(each_engine, 50, sources=("import",), trust=("declared",))[1] == digest
