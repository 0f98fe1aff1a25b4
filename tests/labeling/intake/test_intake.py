import pytest

from db.engine import reading, writing
from db.tables.schema import now
from labeling.datasets import building
from labeling.identities import aliases
from labeling.identities.keys import target_id
from labeling.intake import crawled, leads, runs
from labeling.intake.crawled import Profile
from labeling.sites import hosted_account
from tests.labeling.ground import crawl, crowd, member, page, people, rows, take

GITHUB, TWITTER = "https://github.com/ann-q", "https://x.com/ann_q"
ANN = "mastodon:ann@social.example"


def state(engine):
    tables = ("targets ORDER BY id", "claims ORDER BY 1, 2", "ledger")
    return [rows(engine, f"SELECT * FROM {table}") for table in tables], rows(engine, "SELECT count(*) FROM owners")


def lead_urls(engine):
    with reading(engine) as connection:
        return sorted(url for _, url in leads.page(connection))


def test_ids_never_change():
    assert target_id("github", "zorblat") == -9011880773156926147
    assert target_id("website", "http://WWW.Zorblat.example/") == target_id("website", "https://zorblat.example")


def test_seeing_the_same_again_changes_only_the_last_seen_time(each_engine):
    def see():
        take(each_engine, *crowd(3), "website:https://ann.example")
        return crawl(each_engine, member("ann", GITHUB, "https://ann.example"), page("https://bea.example", TWITTER))

    assert see().new_links == 3
    before, [(first_time,)] = state(each_engine), rows(each_engine, "SELECT max(last_seen) FROM owners")
    assert see().new_links == 0
    assert state(each_engine) == before
    assert rows(each_engine, "SELECT min(last_seen) FROM owners")[0][0] > first_time


def test_every_value_is_kept_or_counted_under_a_reason(engine):
    taken = take(engine, "github:ann-q github:Ann-Q email:ann@mail.example blog:https://ann.example twitter:n/a")
    assert (taken.owners, taken.links, taken.leads) == (1, 1, 1)
    assert taken.dropped == {"repeated": 1, "e-mail address": 1, "placeholder": 1}
    assert dict(rows(engine, "SELECT reason, count FROM drops")) == taken.dropped


def test_an_account_leads_back_to_its_source_address_and_run(each_engine):
    take(each_engine, "github:ann-q twitter:ann_q", source="congress", kind="registry")
    crawl(each_engine, page("https://ann.example/", GITHUB))
    assert rows(each_engine, "SELECT source, address, run, trust FROM links WHERE site = 'github' ORDER BY run") == [
        ("congress", "a.csv", 1, "curated"),
        ("spider", "https://ann.example/", 2, "declared"),
    ]


def test_imports_only_add_unless_they_replace_their_own_source(each_engine):
    take(each_engine, "a:ann b:ann", "a:bea b:bea", source="club")
    take(each_engine, "a:cyd b:cyd")
    crawl(each_engine, page("https://ann.example", GITHUB), source="club")
    take(each_engine, "a:ann b:ann", source="club")
    everyone = people(each_engine)
    assert len(everyone) == 4
    assert take(each_engine, "a:ann b:ann", source="club", replace=True).retracted == 2
    assert people(each_engine) == everyone - {"a:bea b:bea"}
    assert take(each_engine, "a:bea b:bea", source="club").new_links == 2
    assert people(each_engine) == everyone


def test_a_link_stops_counting_when_its_profile_is_seen_without_it(each_engine):
    crawl(each_engine, member("ann", GITHUB, TWITTER, "https://ann.example"))
    assert lead_urls(each_engine) == ["https://ann.example/"]
    crawl(each_engine, member("ann", GITHUB))
    assert (people(each_engine), lead_urls(each_engine)) == ({f"github:ann-q {ANN}"}, [])
    crawl(each_engine, member("ann"))
    assert people(each_engine) == set()


def test_a_member_who_lists_nothing_is_not_stored(engine):
    crawl(engine, member("ann"), member("bea", "she/her"), member("cyd", "@cyd@social.example"))
    assert rows(engine, "SELECT * FROM targets") == rows(engine, "SELECT * FROM owners") == []


def test_absence_retracts_only_in_that_listing(each_engine):
    crawl(each_engine, member("ann", GITHUB), member("bea", "https://x.com/bea_q"))
    crawl(each_engine, member("cyd", "https://x.com/cyd_q", host="other.example"))
    started = now()
    crawl(each_engine, member("ann", GITHUB))
    with writing(each_engine) as connection:
        run = runs.start(connection, "spider", "crawl")
        assert crawled.retract_absent(connection, run, "social.example", started) == 2
        runs.finish(connection, run)
    assert people(each_engine) == {f"github:ann-q {ANN}", "mastodon:cyd@other.example twitter:cyd_q"}


def test_what_a_killed_crawl_committed_is_joined_by_the_next_build(engine):
    crawl(engine, *(member(f"m{n}", f"https://github.com/zq{n}") for n in range(30)), finish=False)
    assert people(engine) == set()
    assert building.build(engine, "d").pairs["identity"].nunique() == len(people(engine)) == 30


def test_nothing_stays_if_the_callers_transaction_fails(each_engine):
    before = state(each_engine)
    with pytest.raises(KeyboardInterrupt), writing(each_engine) as connection:
        crawled.take_profiles(connection, runs.start(connection, "spider", "crawl"), [member("ann", GITHUB)])
        raise KeyboardInterrupt
    assert state(each_engine) == before


@pytest.mark.parametrize("order", [1, -1])
def test_a_link_is_verified_while_its_target_links_back(each_engine, order):
    def trust():
        return dict(rows(each_engine, "SELECT site, trust FROM links WHERE source = 'web' AND fault IS NULL"))

    home = page("https://ann.example/", "https://Social.example/@Ann/", GITHUB)
    for seen, source in [(member("ann", "http://www.ann.example"), "spider"), (home, "web")][::order] * 2:
        crawl(each_engine, seen, source=source)
    assert trust() == {"mastodon": "verified", "github": "declared"}
    assert people(each_engine) == {f"github:ann-q {ANN}"}
    assert rows(each_engine, "SELECT * FROM claims WHERE fault IS NOT NULL") == []
    crawl(each_engine, member("ann", TWITTER))
    assert trust() == {"mastodon": "declared", "github": "declared"}


def test_a_list_page_is_no_members_profile(engine):
    address = "https://forum.example/members"
    crawl(engine, Profile(address, [("", GITHUB, False)], hosted_account(address, "ann")))
    crawl(engine, page("https://bea.example", address, "https://x.com/bea_q"))
    assert people(engine) == {"forum.example:ann github:ann-q", "twitter:bea_q"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_servers_web_host_and_handle_domain_spell_one_account(each_engine, order):
    def crawl_server():
        with writing(each_engine) as connection:
            aliases.add(connection, "web.social.example", "social.example")
        crawl(each_engine, member("ann", GITHUB, host="web.social.example", server="social.example"))

    for step in [crawl_server, lambda: take(each_engine, "mastodon:https://web.social.example/@ann a:ann")][
        ::order
    ] * 2:
        step()
    assert people(each_engine) == {f"a:ann github:ann-q {ANN}"}
    assert rows(each_engine, "SELECT count(*) FROM claims") == [(4,)]


def test_leads_come_in_pages(engine):
    take(engine, *(f"website:https://home{n}.example" for n in range(5)))
    with reading(engine) as connection:
        first = leads.page(connection, limit=3)
        rest = leads.page(connection, after=first[-1][0])
    assert sorted(url for _, url in first + rest) == [f"https://home{n}.example/" for n in range(5)]
