import shutil
import tempfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from db.engine import open_database
from labeling.identities import settling
from labeling.identities.trust import components
from tests.labeling.ground import crawl, crowd, member, numbers, page, people, rows, take

CASES = {
    "one person in two lists": (["a:ann b:bea", "a:ann c:cyd"], {"a:ann b:bea c:cyd"}),
    "one person in three lists": (
        ["a:ann b:bea c:cyd", "a:ann b:bea d:dov", "a:ann e:eli"],
        {"a:ann b:bea c:cyd d:dov e:eli"},
    ),
    "one renamed account": (["a:ann b:bea c:cyd", "a:ann b:bea c:cyd2"], {"a:ann b:bea c:cyd c:cyd2"}),
    "a row with one account is no rival": (["a:ann", "a:ann b:bea", "a:ann c:cyd"], {"a:ann b:bea c:cyd"}),
    "an account that three strangers list": (
        ["a:ann p:hub", "b:bea p:hub", "c:cyd p:hub"],
        {"a:ann", "b:bea", "c:cyd"},
    ),
    "two placeholders of one theme": (
        ["a:ann p:hub q:hub", "a:bea p:hub q:hub", "a:cyd p:hub q:hub", "p:hub q:hub"],
        {"a:ann", "a:bea", "a:cyd"},
    ),
    "a shared account that only a shared account hid": (
        ["a:ann p:hub q:hub", "b:bea p:hub q:hub", "c:cyd p:hub q:hub", "d:dov p:hub", "e:eli p:hub"],
        {"a:ann", "b:bea", "c:cyd", "d:dov", "e:eli"},
    ),
    "two who disagree on another site": (["a:ann b:ann p:hub", "a:bea c:bea p:hub"], {"a:ann b:ann", "a:bea c:bea"}),
    "two colleagues with two company accounts": (
        ["a:ann b:ann p:hub q:hub", "a:bea b:bea p:hub q:hub"],
        {"a:ann b:ann", "a:bea b:bea"},
    ),
    "a chain whose ends disagree": (["a:ann b:ann", "b:ann c:bea", "c:bea a:bea"], {"a:ann", "a:bea"}),
    "three accounts on a site": (["a:ann a:bea a:cyd b:dov"], {"a:ann a:bea a:cyd b:dov"}),
    "four accounts on a site": (["a:ann a:bea a:cyd a:dov b:eli", "a:ann b:ann"], {"a:ann b:ann"}),
    "a long chain of overlapping pages": ([f"a:x{n} b:x{n} a:x{n + 1} b:x{n + 1}" for n in range(8)], set()),
}


@pytest.mark.parametrize(("owners", "expected"), CASES.values(), ids=CASES)
@pytest.mark.parametrize("at_once", [True, False])
def test_guards(engine, owners, expected, at_once):
    for batch in [owners] if at_once else [[owner] for owner in reversed(owners)]:
        take(engine, *batch)
    assert people(engine) == expected


@pytest.mark.parametrize(("count", "identities"), [(100, 1), (101, 0)])
def test_an_owner_has_at_most_a_hundred_accounts(engine, count, identities):
    take(engine, " ".join(f"site{n}:ann" for n in range(count)))
    assert len(people(engine)) == identities


@pytest.mark.parametrize(("count", "usable"), [(12, True), (13, False)])
def test_more_than_twelve_owners_make_an_account_shared_however_they_agree(engine, count, usable):
    take(engine, *(f"a:ann b:bea site{n}:cyd" for n in range(count)))
    assert ("a:ann" in numbers(engine)) == usable


def test_many_pages_of_one_host_are_one_owner_but_many_hosts_are_not(engine):
    hrefs = ("https://github.com/zorblat", "https://x.com/zorblat")
    crawl(engine, *(page(f"https://zorblat.example/post/{n}", *hrefs) for n in range(20)))
    assert people(engine) == {"github:zorblat twitter:zorblat"}
    crawl(engine, *(page(f"https://blog{n}.example/", *hrefs) for n in range(20)))
    assert people(engine) == set()


def test_a_disputed_account_stays_with_its_own_profile(engine):
    crawl(engine, member("ann", "https://github.com/ann-q"))
    take(engine, "github:bea-q twitter:bea_q mastodon:@ann@social.example")
    assert people(engine) == {"github:ann-q mastodon:ann@social.example", "github:bea-q twitter:bea_q"}


def test_pages_that_link_back_to_each_other_are_one_owner(engine):
    crawl(engine, member("ann", "https://ann.example", "https://x.com/ann_q"))
    crawl(engine, page("https://ann.example/", "@ann@social.example", "https://github.com/ann-q"))
    take(engine, "mastodon:@ann@social.example reddit:ann_q")
    assert people(engine) == {"github:ann-q mastodon:ann@social.example reddit:ann_q twitter:ann_q"}


def test_ids_survive_unrelated_imports_new_accounts_and_replacing(each_engine):
    take(each_engine, *crowd(20))
    before = numbers(each_engine)
    take(each_engine, *crowd(20, start=20), source="other")
    take(each_engine, *(f"{owner} a:new{n}" for n, owner in enumerate(crowd(20))), replace=True)
    assert before.items() <= numbers(each_engine).items()
    assert len(people(each_engine)) == 40


def test_a_merge_keeps_the_older_id_and_a_split_never_reuses_one(engine):
    take(engine, "a:ann b:ann c:ann")
    take(engine, "d:ann e:ann")
    take(engine, "c:ann d:ann", source="bridge")
    assert set(numbers(engine).values()) == {1}
    take(engine, "f:bea", source="bridge", replace=True)
    assert numbers(engine)["a:ann"] == 1
    assert numbers(engine)["d:ann"] == numbers(engine)["e:ann"] > 2


def test_an_identity_that_lapses_comes_back_under_its_id(each_engine):
    take(each_engine, "a:ann b:ann c:ann", "a:bea b:bea", "a:cyd b:cyd")
    before = numbers(each_engine)
    take(each_engine, "a:cyd b:cyd", replace=True)
    take(each_engine, "a:ann b:ann", "a:cyd b:cyd c:cyd b:bea", replace=True)
    now = numbers(each_engine)
    assert now["a:ann"] == now["b:ann"] == before["a:ann"]
    assert now["b:bea"] == now["a:cyd"] == before["a:cyd"]
    take(each_engine, "c:ann d:ann")
    assert numbers(each_engine)["c:ann"] not in before.values()


def test_a_small_import_reads_back_only_its_neighbourhood(engine, monkeypatch):
    take(engine, *crowd(300))
    assessed, assess = [], settling.assess_links
    monkeypatch.setattr(settling, "assess_links", lambda links: assessed.append(len(links)) or assess(links))
    take(engine, "github:zq7ax a:new", "b:new c:new")
    assert assessed == [5]


accounts = st.builds("{}:{}".format, st.sampled_from("abcd"), st.sampled_from(["ann", "bea", "cyd", "dov"]))
owners = st.lists(st.lists(accounts, min_size=1, max_size=4).map(" ".join), min_size=2, max_size=7)


@settings(max_examples=25)
@given(owners=owners, withdrawn=owners, shuffler=st.randoms())
def test_identities_do_not_depend_on_order_or_history(empty_file, owners, withdrawn, shuffler):
    def outcome(fill):
        with tempfile.TemporaryDirectory() as folder, open_database(shutil.copy(empty_file, folder)) as engine:
            fill(engine)
            faults = "SELECT owner, site, handle, fault FROM links WHERE source = 'import' ORDER BY 1, 2, 3"
            return people(engine), rows(engine, faults)

    def piecemeal(engine):
        take(engine, *withdrawn, source="mistake")
        shuffled = shuffler.sample(owners, len(owners))
        take(engine, *shuffled[::2])
        take(engine, *shuffled[1::2])
        take(engine, "a:-", source="mistake", replace=True)

    assert outcome(piecemeal) == outcome(lambda engine: take(engine, *owners))


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=60))
def test_components_agree_with_scipy(links):
    owners, targets = np.array(links).T
    graph = coo_array((np.ones(len(links)), (owners, targets + 31)), shape=(62, 62))
    expected = connected_components(graph, directed=False)[1][owners]
    assert (pd.factorize(components(owners, targets))[0] == pd.factorize(expected)[0]).all()
