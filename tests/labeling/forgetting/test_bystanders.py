import shutil
from pathlib import Path

import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from db.engine import open_database, writing
from labeling.forgetting.erasing import forget
from labeling.identities import exclusions, settling
from tests.labeling.ground import crawl, crowd, member, numbers, page, people, rows, take

HIS = member("zorblat", "https://github.com/zorblat", "https://social.example/@zorblatova")
HERS = member("zorblatova", "https://github.com/zorblatova", "https://x.com/zorblatova")
HER_IDENTITY = "github:zorblatova mastodon:zorblatova@social.example twitter:zorblatova"


def labelled(profile):
    """The same profile, with its links to this server known for what they are."""
    values = [("mastodon" if "social.example" in href else "", href, False) for _, href, _ in profile.values]
    return type(profile)(profile.address, values, profile.account, profile.listing)


def rejudge(engine):
    with writing(engine) as connection:
        settling.unsettle(connection, sa.true())
        settling.settle(connection)


def test_someone_whose_handle_contains_his_stays_and_is_not_banned(each_engine):
    crawl(each_engine, labelled(HIS), HERS)
    assert len(people(each_engine)) == 2
    assert forget(each_engine, ["github:zorblat"]).accounts == 2
    assert people(each_engine) == {HER_IDENTITY}
    crawl(each_engine, labelled(HIS), HERS, source="another")
    assert people(each_engine) == {HER_IDENTITY}


@pytest.mark.parametrize("source", ["spider", "another"])
def test_someone_who_lists_him_loses_only_that_link_at_the_next_crawl(engine, source):
    his = member("zorblat", "https://github.com/zorblat")
    hers = member("zorblatova", *(href for _, href, _ in HERS.values), "https://social.example/@zorblat")
    crawl(engine, his, labelled(hers))
    forget(engine, ["github:zorblat"])
    assert crawl(engine, his, labelled(hers), source=source).links == 3
    assert people(engine) == {HER_IDENTITY}


def test_a_home_page_that_he_lists_stays_with_the_identity_that_it_names(engine):
    hers = page("https://zorblat.example", "https://github.com/quenby", "https://x.com/quenby")
    take(engine, "github:zorblat twitter:zorblat website:https://zorblat.example")
    crawl(engine, hers)
    forget(engine, ["github:zorblat"])
    crawl(engine, hers)
    assert people(engine) == {"github:quenby twitter:quenby"}


def test_strangers_on_his_blogroll_are_not_banned(engine):
    crawl(engine, member("zorblat", *(f"https://github.com/friend{n}" for n in range(4))))
    forget(engine, ["@zorblat@social.example"])
    take(engine, "github:friend1 twitter:friend1")
    assert people(engine) == {"github:friend1 twitter:friend1"}


def test_an_account_that_he_disputed_does_not_pass_to_the_other_owner(each_engine):
    owners = "a:ann b:ann c:either", "a:bea b:bea c:either"
    take(each_engine, *owners)
    forget(each_engine, ["a:ann"])
    take(each_engine, *owners)
    rejudge(each_engine)
    assert people(each_engine) == {"a:bea b:bea"}


def test_the_last_two_who_list_a_shared_account_do_not_become_one(engine):
    take(engine, "a:ann z:project", "b:bea z:project", "c:cyd z:project")
    forget(engine, ["a:ann"])
    rejudge(engine)
    assert people(engine) == {"b:bea", "c:cyd"}


NAMES = st.sampled_from(["zorblat", "zorblatova", "zorblat-q", "quenby", "kelvarr"])
ACCOUNTS = st.lists(st.tuples(st.sampled_from(["github", "gitlab", "mastodon", "website"]), NAMES), max_size=4)
ADDRESSES = {
    "github": "https://github.com/{}",
    "gitlab": "https://gitlab.com/{}",
    "mastodon": "https://social.example/@{}",
    "website": "https://{}.example",
}


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from(["row", "profile", "page"]), NAMES, ACCOUNTS), min_size=4, max_size=9),
    st.sampled_from([None, None, "zorblat.example", "social.example"]),
    st.integers(0, 30),
)
@example(
    [
        ("profile", "zorblat", [("github", "zorblat"), ("mastodon", "zorblatova")]),
        ("profile", "zorblatova", [("github", "zorblatova")]),
    ],
    None,
    0,
)
def test_forgetting_one_identity_leaves_every_other_as_it_was(empty_file, owners, excluded_host, choice):
    def collect():
        take(engine, *crowd(1), *table)
        crawl(engine, *seen)

    table, seen = [], []
    for kind, name, accounts in owners:
        urls = [ADDRESSES[site].format(username) for site, username in accounts]
        if kind == "row":
            table.append(" ".join(f"{site}:{url}" for (site, _), url in zip(accounts, urls, strict=True)))
        else:
            seen.append(labelled(member(name, *urls) if kind == "profile" else page(f"https://{name}.example", *urls)))
    with open_database(str(shutil.copy(empty_file, Path("world.db")))) as engine:
        collect()
        if excluded_host:
            with writing(engine) as connection:
                exclusions.exclude(connection, exclusions.of_host(excluded_host))
        before = numbers(engine)
        named = sorted(before)[choice % len(before)]
        others = {account: number for account, number in before.items() if number != before[named]}
        forget(engine, [named])
        assert numbers(engine) == others
        collect()
        assert numbers(engine) == others
        stored = {key for (key,) in rows(engine, "SELECT site || ':' || handle FROM targets")}
        assert not stored & (before.keys() - others.keys())


@pytest.mark.parametrize("others", [0, 40])
def test_no_name_stays_in_the_statistics_of_postgresql(postgres_url, others):
    def traces():
        return str(rows(engine, "SELECT CAST(s AS text) FROM pg_stats s WHERE schemaname = 'public'")).count("zorblat")

    with open_database(postgres_url, create=True) as engine:
        take(engine, *crowd(others), "github:zorblat twitter:zorblat website:https://zorblat.example")
        crawl(engine, page("https://zorblat.example", "https://github.com/zorblat"), labelled(HIS))
        with writing(engine) as connection:
            exclusions.exclude(connection, exclusions.of_link(connection, "github:zorblat", "twitter:zorblat"))
            exclusions.exclude(connection, exclusions.of_link(connection, "twitter:zorblat", "github:zorblat"))
            connection.exec_driver_sql("ANALYZE")
        assert traces()
        forget(engine, ["github:zorblat", "twitter:zorblat"])
        assert not traces()
