import csv
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from labeling.sites import SITES, Account, Dropped, Lead, page_key, profile_url, read_value, read_values

with (Path(__file__).parent / "links.csv").open(encoding="utf-8", newline="") as file:
    CASES = list(csv.DictReader(file))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
@pytest.mark.parametrize("own_sites", [False, True])
def test_every_listed_case_is_read_right(case, own_sites):
    reading = read_value(case["value"], case["site"], own_sites=own_sites)
    found = (reading.site, reading.username) if isinstance(reading, Account) else ("", "")
    assert found == (case["expected_site"], case["expected_username"])


@pytest.mark.parametrize(
    ("label", "value", "account"),
    [
        ("", "HTTPS://GITHUB.COM.:443/Zorblat#readme", "github:zorblat"),
        ("", "https://github.com//zorblat.", "github:zorblat"),
        ("", "[me](https://github.com/zorblat)", "github:zorblat"),
        ("", "https:https://gist.github.com/zorblat", "github:zorblat"),
        ("", "https://twitter.com/#!/zor_blat", "twitter:zor_blat"),
        ("", "https://x.com/zor_blat/with_replies", "twitter:zor_blat"),
        ("", "https://twitter.com/intent/user?screen_name=zor_blat", "twitter:zor_blat"),
        ("", "Twitter: @zor_blat", "twitter:zor_blat"),
        ("Twitter / X handle", "zor_blat?s=20", "twitter:zor_blat"),
        ("LinkedIn URL", "/in/zor-blat/", "linkedin:zor-blat"),
        ("", "linkedin.com/in/linkedin.com/in/zor-blat", "linkedin:zor-blat"),
        ("", "https://de.linkedin.com/in/zor-blat/details/skills/", "linkedin:zor-blat"),
        ("", "https://de-de.facebook.com/pg/zor.blat/about", "facebook:zor.blat"),
        ("", "https://l.facebook.com/l.php?u=https%3A%2F%2Fgithub.com%2Fzorblat&h=1", "github:zorblat"),
        ("", "https://www.google.com/url?q=https://dev.to/zorblat", "devto:zorblat"),
        ("", "https://medium.com/%40zorblat", "medium:zorblat"),
        ("", "https://old.reddit.com/user/zorblat/comments/", "reddit:zorblat"),
        ("reddit", "u/zorblat", "reddit:zorblat"),
        ("", "https://open.substack.com/pub/zorblat", "substack:zorblat"),
        ("", "https://m.me/zor.blat", "facebook:zor.blat"),
        ("Twitter 2", "zor_blat", "twitter:zor_blat"),
        ("What is your Instagram handle?", "zor.blat", "instagram:zor.blat"),
        ("Rebirth Phone Club", "cat at home", "rebirth phone club:cat at home"),
        ("forum", "zor20240131", "forum:zor20240131"),
        ("facebook", "www.zorblat.example", "facebook:www.zorblat.example"),
        ("instagram", "zorblat.dev", "instagram:zorblat.dev"),
        ("instagram", "\uff20Zor.Blat", "instagram:zor.blat"),
        ("bluesky", "zorblat", "bluesky:zorblat.bsky.social"),
        ("", "@zorblat.bsky.social", "bluesky:zorblat.bsky.social"),
        ("bsky", "@zorblat.example", "bluesky:zorblat.example"),
        ("", "https://news.ycombinator.com/user?id=ZorBlat", "hackernews:ZorBlat"),
        ("discord", "Zorblat#0042", "discord:zorblat#0042"),
        ("", "https://discord.com/users/zorblat#0042", "discord:zorblat#0042"),
        ("", "https://matrix.to/#/@zorblat:chat.example", "matrix:zorblat:chat.example"),
        ("", "@Zorblat@Social.Example", "mastodon:zorblat@social.example"),
        ("", "zorblat@fosstodon.org", "mastodon:zorblat@fosstodon.org"),
        ("", "https://mastodon.social/web/@zorblat", "mastodon:zorblat@mastodon.social"),
        ("mastodon", "https://a.example/@zorblat@b.example", "mastodon:zorblat@b.example"),
        ("mastodon", "https://söcial.example/users/zorblat", "mastodon:zorblat@xn--scial-jua.example"),
        ("mastodon", "http://127.0.0.1:8123/@zorblat", "mastodon:zorblat@127.0.0.1:8123"),
        ("", "@zorblat@threads.net", "threads:zorblat"),
        ("Our Forum", "Zor Blat", "our forum:zor blat"),
        *[("twitter", name, f"twitter:{name}") for name in ("007", "1e5", "nan", "true")],
    ],
)
def test_an_account_is_found_however_it_is_written(label, value, account):
    reading = read_value(value, label, own_sites=True)
    assert f"{reading.site}:{reading.handle}" == account


@pytest.mark.parametrize(
    ("value", "username"),
    [
        ("linkedin.com/in/zor-blat-5b6184a07", "zor-blat"),
        ("linkedin.com/in/zor-blat-1998", "zor-blat-1998"),
        ("linkedin.com/in/zor-dec1998", "zor-dec1998"),
        ("youtube.com/@zorblat-qk4xt", "zorblat"),
        ("medium.com/@zorblat_48213", "zorblat"),
    ],
)
def test_text_that_the_site_appended_is_not_part_of_the_username(value, username):
    assert read_value(value).username == username


@pytest.mark.parametrize(
    ("label", "value", "reason"),
    [
        ("", "https://github.com@evil.example/zorblat", "not a web address"),
        ("", "https://me:secret@github.com/zorblat", "not a web address"),
        ("", "ftp://github.com/zorblat", "not a web address"),
        ("github", "https://g\u0456thub.com/zorblat", "unknown host"),
        ("github", "https://notgithub.com/zorblat", "unknown host"),
        ("github", "https://github.com:8443/zorblat", "unknown host"),
        ("github", "https://evil.example/github.com/zorblat", "unknown host"),
        ("", "https://docs.github.com/zorblat", "not a profile"),
        ("", "https://github.com/zorblat/../other", "not a profile"),
        ("", "https://github.com/zorblathttps://github.com/other", "not a profile"),
        ("", "https://github.com/zorbl...", "not a valid username"),
        ("", "https://github.com/zor%2Fblat", "not a valid username"),
        ("", "https://twitter.com/Zor Blat", "not a valid username"),
        ("", "https://twitter.com/a_name_of_sixteen", "not a valid username"),
        ("", "https://gitlab.com/..", "placeholder"),
        ("", "https://zorblat.medium.com/a-post-1a2b3c", "not a profile"),
        ("", "https://mastodon.social/@zorblat/1099", "not a profile"),
        ("", "https://www.linkedin.com/in/", "no username"),
        ("", "https://blog.medium.com", "reserved word"),
        ("", "https://www.tiktok.com/@user7712345678", "assigned id"),
        ("", "https://vk.com/id12345", "assigned id"),
        ("youtube", "UCa1b2c3d4e5f6g7h8i9j0kQ", "assigned id"),
        ("orcid", "0000-0001-2345-6789", "assigned id"),
        ("website", "https://wa.me/15550100123", "not a profile"),
        ("website", "https://bit.ly/zor", "short link"),
        ("twitter", "https://twitter.com/{{ site.twitter }}", "placeholder"),
        ("devto", "your_devto_username", "placeholder"),
        ("mastodon", "@username@social.example", "placeholder"),
        ("mastodon", "zorblat", "no server"),
        ("mastodon", "zorblat@gmail.com", "e-mail address"),
        ("forum", "zorblat@mail.example", "e-mail address"),
        ("website", "mailto:zorblat@mail.example", "e-mail address"),
        ("website", "https://zorblat.example/to/zorblat@mail.example", "e-mail address"),
        ("email", "zorblat@fosstodon.org", "e-mail address"),
        ("forum", "+1 (555) 010-0123", "phone or id number"),
        ("telegram", "15550100123", "phone or id number"),
        ("forum", "555\u2011010\u20110123", "phone or id number"),
        ("forum", "call 555-010-0123 x12", "phone or id number"),
        ("website", "https://chat.example/0555010012", "phone or id number"),
        ("forum", "zorblat[at]mail.example", "e-mail address"),
        ("forum", "zorblat at mail dot example", "e-mail address"),
        ("Full name", "Zor Blat", "personal detail"),
        ("Street address", "12 High St", "personal detail"),
        ("Work phone no.", "555 010", "personal detail"),
        ("Date of birth", "3 May 90", "personal detail"),
        ("Password", "hunter2", "personal detail"),
        ("notes", "owes us money", "personal detail"),
        ("twitter", "No", "placeholder"),
        ("forum", "I don\u2019t have one", "placeholder"),
        ("forum", "same as above", "placeholder"),
        ("forum", "no Discord", "placeholder"),
        ("", "https://gist.github.com/8f3a9c1d2e4b5a6f7c8d", "assigned id"),
        ("", "https://medium.com/@8f3a9c1d2e4b", "assigned id"),
        ("", "https://music.youtube.com/library", "reserved word"),
        ("", "zor.blat", "no site"),
        ("forum", "z" * 101, "too long"),
        ("website", "https://zorblat.example/" + "z" * 1977, "too long"),
    ],
)
def test_a_value_that_only_partly_fits_is_dropped_under_a_reason(label, value, reason):
    assert read_value(value, label, own_sites=True) == Dropped(reason)


def test_values_at_the_limits_are_kept():
    assert read_value("z" * 100, "forum", own_sites=True).username == "z" * 100
    assert isinstance(read_value("https://zorblat.example/" + "z" * 1976), Lead)


def test_a_spider_never_makes_a_site_from_a_label():
    assert read_value("tea", "likes") == Dropped("no site")
    assert read_value("https://zorblat.example", "likes") == Lead("https://zorblat.example/")


@pytest.mark.parametrize(
    ("value", "url"),
    [
        ("Zorblat.Example", "https://zorblat.example/"),
        (
            "HTTP://Zör.example:80/Me?utm_source=x&p=2&phone=5550100&to=a@b.example#top",
            "http://xn--zr-fka.example/Me?p=2",
        ),
        ("http://localhost:8123/p/1", "http://localhost:8123/p/1"),
    ],
)
def test_a_lead_has_a_canonical_address(value, url):
    assert read_value(value, "Blog (French)") == Lead(url)


def test_a_page_is_the_same_whatever_its_slash_scheme_or_host_case():
    spellings = ["https://zor.example/me", "http://WWW.Zor.example/me/", "zor.example/me/index.html#top"]
    assert {page_key(url) for url in spellings} == {"zor.example/me"}
    assert page_key("https://zor.example/Me") != page_key("https://zor.example/me")


def test_the_table_has_many_sites_and_no_host_twice():
    hosts = [host for site in SITES.values() for host in site.hosts]
    assert len(hosts) == len(set(hosts))
    assert sum(bool(site.profiles) for site in SITES.values()) >= 60


@pytest.mark.parametrize("site", [name for name, site in SITES.items() if site.profiles or site.named_hosts])
def test_every_site_reads_its_own_profile_address_and_label(site):
    handle = {"mastodon": "zorblat@mastodon.social", "matrix": "zorblat:chat.example"}.get(site, "zorblat")
    account = read_value(handle, site)
    assert (account.site, account.username) == (site, "zorblat")
    assert read_value(profile_url(site, account.handle)) == account


PIECES = ["https://", "github.com", "x.com/", "/", "@", "zor", ".", "%", "%00", "?", "#", ":", "[", "|", " ", "\0", "ß"]
values = st.lists(st.sampled_from([*PIECES, "linkedin.com/in/", "a.example"]) | st.text(max_size=3), max_size=8).map(
    "".join
)
labels = st.sampled_from(["", "github", "linkedin", "mastodon", "discord", "website", "email"]) | st.text(max_size=5)


@given(st.lists(st.tuples(values, labels), min_size=1, max_size=30))
def test_any_text_gives_exactly_one_reading_that_is_safe_to_store(rows):
    frame = read_values(*zip(*rows, strict=True), own_sites=True)
    assert ((frame[["site", "lead", "reason"]] != "").sum(axis=1) == 1).all()
    for account in frame[frame["site"] != ""].itertuples():
        assert 0 < len(account.username) <= 100
        assert account.username == account.username.strip().lower()
        assert not re.search(r"[|\0]", account.site + account.handle)


@given(st.sampled_from(sorted(SITES)), st.from_regex(r"[A-Za-z0-9_.é-]{1,12}", fullmatch=True))
def test_stray_spaces_change_nothing(site, name):
    for value in (name, f"https://{SITES[site].hosts[0]}/{name}", f"https://{SITES[site].hosts[0]}/u/{name}/"):
        plain, spaced = read_value(value, site), read_value(f" {value} ", site)
        assert plain == spaced or type(plain) is type(spaced) is Dropped
