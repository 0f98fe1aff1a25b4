import json
from dataclasses import replace

import pytest

from db.engine import writing
from labeling.identities import exclusions
from tests.labeling.ground import crawl, member, numbers, page, people, take


def test_an_excluded_run_stays_out_after_the_same_import_until_undone(each_engine):
    def exclude(undo):
        with writing(each_engine) as connection:
            return exclusions.exclude(connection, exclusions.of_run(connection, 2), undo)

    take(each_engine, "a:ann b:ann", "a:bea b:bea")
    sound = people(each_engine)
    take(each_engine, "a:ann b:ann", "a:ann b:bea")
    poisoned = people(each_engine)
    assert (exclude(undo=False).links, exclude(undo=False).changed) == (2, False)
    take(each_engine, "a:ann b:bea")
    assert people(each_engine) == sound != poisoned
    assert exclude(undo=True).links == 2
    assert people(each_engine) == poisoned


def test_an_excluded_host_covers_its_subdomains_and_later_pages_only(each_engine):
    hosts = ["www.spam.example", "blog.spam.example:8000", "notspam.example", "spam.example.org"]
    crawl(each_engine, *(page(f"https://{host}/", f"https://github.com/zq{n}") for n, host in enumerate(hosts)))
    with writing(each_engine) as connection:
        assert exclusions.exclude(connection, exclusions.of_host("https://WWW.Spam.example/x")).links == 2
    crawl(each_engine, member("ann", "https://github.com/ann-q", host="spam.example"))
    assert people(each_engine) == {"github:zq2", "github:zq3"}


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "127.0.0.1", "social.example"])
def test_a_host_covers_what_its_listing_gave_and_undoing_restores_the_ids(each_engine, host):
    listings = {"ann": "http://127.0.0.1:8000", "bea": "https://other.example/at/x.127.0.0.1:8000/"}
    ann, bea = member("ann", "https://github.com/ann-q"), member("bea", "https://github.com/bea-q", host="b.example")
    crawl(each_engine, replace(ann, listing=listings["ann"]), replace(bea, listing=listings["bea"]))
    before = numbers(each_engine)
    with writing(each_engine) as connection:
        exclusions.exclude(connection, exclusions.of_host(host))
    assert people(each_engine) == {"github:bea-q mastodon:bea@b.example"}
    with writing(each_engine) as connection:
        exclusions.exclude(connection, exclusions.of_host(host), undo=True)
    assert numbers(each_engine) == before


def test_an_exclusion_that_touches_nothing_says_so(engine, mobius):
    assert "No link that counted" in mobius("exclude", "--host", "typo.example").stderr


def test_a_wrong_merge_stays_undone_whoever_repeats_it(engine, mobius):
    take(engine, "github:ann-q a:ann twitter:bea_q", "twitter:bea_q b:bea")
    assert len(people(engine)) == 1
    link = ["--link", "github:ann-q", "https://x.com/Bea_Q"]
    mobius("exclude", *link)
    take(engine, "github:ann-q a:ann c:ann twitter:bea_q", source="next")
    crawl(engine, page("https://ann.example", "https://github.com/ann-q", "https://x.com/bea_q"))
    assert people(engine) == {"a:ann c:ann github:ann-q", "b:bea twitter:bea_q"}
    assert "the link from github:ann-q to twitter:bea_q" in mobius("exclude").stdout
    mobius("exclude", *link, "--undo")
    assert len(people(engine)) == 1
    assert json.loads(mobius("exclude", "--json").stdout) == []


def test_a_profile_keeps_its_own_account_whichever_way_round_the_link_is_named(engine, mobius):
    crawl(engine, member("ann", "https://github.com/ann-q", "https://x.com/bea_q"))
    mobius("exclude", "--link", "twitter:bea_q", "https://social.example/@ann")
    assert people(engine) == {"github:ann-q mastodon:ann@social.example"}


def test_a_home_page_can_be_the_owner_and_other_paths_are_pointed_out(engine, mobius):
    crawl(engine, page("https://ann.example", "https://github.com/ann-q", "https://x.com/bea_q"))
    mobius("exclude", "--link", "https://ann.example/", "twitter:bea_q")
    assert people(engine) == {"github:ann-q"}
    take(engine, "a:cyd b:cyd", "a:cyd c:cyd", "b:cyd c:cyd")
    assert "still one identity" in mobius("exclude", "--link", "a:cyd", "b:cyd").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--run", 9], 1, "no run 9"),
        (["--run", 10**30], 1, "no run"),
        (["--host", "not a host"], 1, "is not a host"),
        (["--link", "a:ann", "a:bea"], 1, "No page or row links a:ann to a:bea"),
        (["--link", "a:ann", "a:cyd"], 1, "No stored link names 'a:cyd'"),
        (["--run", 1, "--host", "a.example"], 2, "one of"),
        (["--undo"], 2, "one of"),
    ],
)
def test_a_mistake_excludes_nothing(engine, mobius, arguments, status, message):
    take(engine, "a:ann b:ann", "a:bea b:bea")
    result = mobius("exclude", *arguments, check=False)
    assert result.returncode == status
    assert message in result.stderr
    assert "Nothing is excluded" in mobius("exclude").stdout
