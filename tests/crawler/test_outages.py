"""An outage retracts nothing, a removal does, and a source that gives nothing says why."""

import gzip
import json
import time

import pytest

from crawler.politeness import robots_txt
from mobius.demo.stand_ins import Discourse, HomePages, Mastodon, home_page
from tests.crawler.stand_ins import TOKEN, GitHub, redirect, reply, residents, stand_in
from tests.crawler.test_spiders import expected

KEL0 = home_page("Kel", ["https://github.com/kel-0", "https://twitter.com/kel_0"])
STATUS = '<a href="https://x.com/hoster_status">Follow us on Twitter</a>'
MAINTENANCE = f'<title>Kel</title><meta name="robots" content="noindex"><h1>Down for maintenance</h1>{STATUS}'
LASTING = {
    "maintenance": reply(MAINTENANCE),
    "redirect": redirect("/notice"),
    "challenge": reply("<script>challenge()</script>", status=202),
    "challenge with 200": reply("<title>Just a moment...</title>"),
    "truncated gzip": reply(gzip.compress(KEL0.encode())[:90], Content_Encoding="gzip"),
}
UNRECOGNISED = {
    "unknown words": reply(f"<h1>Huoltokatko</h1>{STATUS}"),
    "unknown words and noindex": reply('<title>Huoltokatko</title><meta name="robots" content="noindex">'),
    "redirect to nothing": redirect("/nothing"),
    "redirect to the forbidden": redirect("/admin/"),
    "half a page": reply(KEL0.partition("twitter")[0]),
}


@pytest.mark.parametrize("outage", LASTING | UNRECOGNISED)
def test_a_home_pages_outage_retracts_nothing_and_the_next_run_looks_again(outage, serve, crawl, identities):
    site = serve(HomePages({"/": KEL0, "/notice": MAINTENANCE}))
    crawl("websites", site.url)
    site.gate.faults["/"] = (LASTING | UNRECOGNISED)[outage]
    for _ in range(2 if outage in LASTING else 1):
        result = crawl("websites", site.url, "--max-age", 0, check=False)
        assert result.returncode == 1 if outage in LASTING else json.loads(result.stdout)["held"] == 1
        assert identities() == expected("websites", [0])
    site.gate.faults.clear()
    assert [crawl("websites", site.url)["pages"] for _ in range(2)] == [1, 0]


def test_a_whole_gzip_body_is_read(serve, crawl, identities):
    site = serve(HomePages({"/": ""}))
    site.gate.faults["/"] = reply(gzip.compress(KEL0.encode()), Content_Encoding="gzip")
    crawl("websites", site)
    assert identities() == expected("websites", [0])


def test_a_page_emptied_by_its_owner_is_believed_the_second_time(serve, crawl, mobius, identities, database_url):
    site = serve(HomePages({"/": KEL0}))
    crawl("websites", site, db=database_url)
    site.pages["/"] = home_page("Kel", [])
    said = mobius("--db", database_url, "crawl", "websites", site.url, "--delay", 0, "--max-age", 0).stdout
    assert "Held back: the links of 1 owner" in said
    assert crawl("websites", site, db=database_url)["retracted"] == 2
    assert identities(database_url) == []


def test_noindex_on_the_owners_own_page_is_honoured_at_once(serve, crawl):
    site = serve(HomePages({"/": KEL0}))
    crawl("websites", site)
    site.pages["/"] = KEL0.replace("<title>", '<meta name="robots" content="noindex"><title>')
    assert crawl("websites", site, "--max-age", 0)["retracted"] == 2


@pytest.mark.parametrize(
    ("source", "count", "page", "body"),
    [
        ("mastodon", 3, "offset=0", "[]"),
        ("mastodon", 85, "offset=80", "[]"),
        ("forem", 3, "page=1&per_page=1000", "[]"),
        ("discourse", 3, "page=0", '{"directory_items": []}'),
        ("github", 105, "since=100&per_page=100", "[]"),
    ],
)
def test_an_empty_listing_retracts_nothing(source, count, page, body, serve, crawl, identities):
    site = serve(stand_in(source, residents(count)))
    crawl(source, site)
    site.gate.faults[page] = reply(body, kind="application/json")
    summary = crawl(source, site, "--max-age", 0)
    assert (summary["held"], summary["retracted"]) == (3 if count == 3 else 5, 0)
    if source == "github":
        site.gate.faults.clear()
    assert crawl(source, site)["pages"] > 1  # the others' own profiles show that they are still there
    assert identities() == expected(source, range(count))


@pytest.mark.parametrize("source", ["mastodon", "forem", "discourse", "github"])
def test_members_who_all_left_are_retracted_by_the_second_pass(source, serve, crawl, identities, database_url):
    site = serve(stand_in(source, residents(2)))
    crawl(source, site, db=database_url)
    site.residents.clear()
    assert crawl(source, site, "--max-age", 0, db=database_url)["held"] == 2
    assert crawl(source, site, db=database_url)["held"] == 0
    assert identities(database_url) == []


def test_an_outage_does_not_confirm_itself_within_one_run(serve, crawl, identities):
    site = serve(GitHub(residents(105)))
    crawl("github", site)
    crawl("github", site, "--max-age", 0, "--limit", 1)
    site.gate.faults["per_page=100"] = reply("[]")
    crawl("github", site, "--max-age", 0)
    assert identities() == expected("github", range(105))


def test_maintenance_on_a_forums_field_names_retracts_nothing(serve, crawl, identities):
    site = serve(Discourse(residents(1)))
    crawl("discourse", site)
    site.gate.faults["/site.json"] = reply(MAINTENANCE)
    assert crawl("discourse", site, "--max-age", 0, check=False).returncode == 1
    assert identities() == expected("discourse", [0])


@pytest.mark.parametrize(
    ("text", "allowed", "delay"),
    [
        ("User-agent: mobius/0.1.0\nDisallow: /", False, 0),
        ("user-agent: MOBIUS/0.1.0 (username research; +a@b.example)\r\nDisallow: /a # no", False, 0),
        ("User-agent: mobius\nCrawl-delay: 3\nUser-agent: other\nDisallow: /", False, 3),
        ("User-agent: other\nCrawl-delay: 900\nUser-agent: *\nDisallow: /b", True, 0),
        ("User-agent: mob\nUser-agent: mobius-x\nDisallow: /", True, 0),
        ("User-agent: mob\nAllow: /\n\nUser-agent: *\nDisallow: /", False, 0),
        ("User-agent: *\nDisallow: /\nCrawl-delay: 9\nUser-agent: mobius\nDisallow:", True, 0),
        ("User-agent: mobius\nDisallow: /\nUser-agent: x\nDisallow: /\nUser-agent: mobius/1\nAllow: /a$", True, 0),
        ("Disallow: /\nUser-agent: *\nCrawl-delay: nan", True, 0),
    ],
)
def test_the_robots_group_that_is_ours(text, allowed, delay):
    rules = robots_txt.parse(text.encode())
    assert (rules.allow("https://kel.example/a"), rules.delay) == (allowed, delay)


def test_a_bad_token_is_named(serve, crawl, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "mistyped")
    assert "does not accept GITHUB_TOKEN" in crawl("github", serve(GitHub()), check=False).stderr


def test_a_graphql_error_is_shown_and_not_tried_again(serve, crawl):
    site = serve(GitHub(residents(300)))
    site.gate.faults["/graphql"] = reply(json.dumps({"errors": [{"message": f"No scope\x1b on {TOKEN}"}]}))
    assert 'GitHub says: "No scope  on …"' in crawl("github", site, check=False).stderr
    assert site.gate.paths.count("/graphql") == 1


@pytest.mark.parametrize("status", [403, 404])
def test_the_anonymous_allowance_does_not_pause_a_token(status, serve, crawl, identities):
    site = serve(GitHub(residents(1)))
    spent = reply(status=status, X_RateLimit_Remaining="0", X_RateLimit_Reset=str(int(time.time()) + 9_000))
    site.gate.faults["/robots.txt"] = lambda asked: (site.gate.behind if "Authorization" in asked.headers else spent)(
        asked
    )
    crawl("github", site)
    assert identities() == expected("github", [0])


def test_a_server_without_a_directory_is_named(serve, crawl):
    site = serve(Mastodon())
    site.gate.faults["offset=0"] = 404
    assert "no open profile directory" in crawl("mastodon", site, check=False).stderr
