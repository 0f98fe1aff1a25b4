"""What the stand-ins' logs show of a crawl."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse, Response

from crawler.crawl_options import Shard
from crawler.page_errors import RefusalError
from crawler.pages.page_scan import scan
from crawler.politeness import throttles
from crawler.politeness.noindex import says_noindex
from crawler.politeness.rate_limit import RateLimiter
from crawler.urls import host_of
from mobius.demo.stand_ins import HomePages
from tests.crawler.stand_ins import drop, redirect, reply, residents, seeds_of, stand_in
from tests.crawler.test_spiders import SOURCES, expected

NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)
DATE = "Mon, 04 Jan 2027 12:00:00 GMT"


@pytest.mark.parametrize("source", SOURCES)
def test_delay_and_throttle_hold_for_the_whole_host(source, serve, crawl, identities):
    site = serve(stand_in(source, residents(12)))
    site.gate.throttle_at = {2, 4} if source == "github" else {3}
    crawl(source, site, "--delay", 0.02)
    assert len(site.gate.throttles) == len(site.gate.throttle_at)
    assert site.gate.hits_while_throttled() == []
    assert site.gate.shortest_gap() >= 0.02
    assert identities() == expected(source, range(12))


def test_robots_rules_for_us_and_crawl_delay_hold_on_redirects_and_retries(serve, crawl):
    site = serve(stand_in("websites", residents(6)))
    site.robots = "\ufeffUser-agent: MOBIUS\nDisallow: /kel0\nCrawl-delay: 0.05\n\nUser-agent: *\nDisallow: /"
    site.gate.faults = {"/kel1": redirect("/kel0"), "/kel2": 500, "/kel3": drop}
    summary = crawl("websites", site)
    assert "/kel0" not in site.gate.paths
    assert (summary["pages"], summary["lost"]["forbidden by robots.txt"]) == (2, 2)
    assert site.gate.shortest_gap() >= 0.05
    agents = {hit.headers["User-Agent"] for hit in site.gate.hits}
    assert len(agents) == 1 and agents.pop().startswith("mobius/")


@pytest.mark.parametrize("fault", [500, 403, drop, redirect("/robots.txt")])
def test_unreachable_robots_means_no_and_retracts_nothing(fault, serve, crawl, identities):
    site = serve(stand_in("websites", residents(2)))
    crawl("websites", site)
    site.gate.faults["/robots.txt"] = fault
    site.gate.hits.clear()
    result = crawl("websites", site, "--max-age", 0, check=False)
    assert (result.returncode, site.gate.paths) == (1, [])
    assert "robots.txt unreachable" in result.stderr
    assert len(identities()) == 2


def test_a_real_refusal_is_obeyed(shared, serve, crawl):
    site = serve(stand_in("websites", residents(1)))
    site.robots = (shared / "samples/lobsters-robots.txt").read_text()
    assert "forbidden by robots.txt" in crawl("websites", site, check=False).stderr
    assert site.gate.paths == []


def test_a_long_pause_outlasts_the_run_and_holds_up_no_other_host(serve, crawl):
    busy, calm = serve(stand_in("websites", residents(40))), serve(stand_in("websites", residents(2)))
    busy.gate.throttle_at, busy.gate.seconds = {2}, 3_600
    for _ in range(2):
        summary = crawl("websites", busy, calm, "--delay", 0.01, "--max-age", 0)
        assert (summary["pages"], summary["lost"]) == (2, {"asked to wait over 10 minutes": 40})
    assert len(busy.gate.hits) == 2


@pytest.mark.parametrize(("seconds", "outcome"), [(599, TimeoutError), (660, RefusalError)])
def test_a_pause_is_waited_out_up_to_a_limit(seconds, outcome):
    limiter = RateLimiter(delay=0, longest_wait=600)
    limiter.pause(seconds)
    with pytest.raises(outcome):
        asyncio.run(asyncio.wait_for(limiter.enter(), 0.01))


def test_a_used_up_allowance_pauses_before_any_refusal(serve, crawl):
    site = serve(HomePages({"/a": "<p>", "/b": "<p>"}))
    site.gate.faults["/a"] = reply("<p>", X_RateLimit_Remaining="0", X_RateLimit_Reset="0.3")
    crawl("websites", site, "--delay", 0.01)
    assert site.gate.hits[2].time - site.gate.hits[1].time >= 0.3


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {"Retry-After": "30"}, 30),
        (503, {"Retry-After": "Mon, 04 Jan 2027 12:01:00 GMT"}, 61),
        (429, {"X-RateLimit-Reset": "2027-01-04T12:05:00.000000Z"}, 301),
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(NOON.timestamp()) + 9)}, 10),
        (429, {"RateLimit-Reset": str(int(NOON.timestamp()) - 50)}, 0),
        (403, {"Retry-After": "5", "X-RateLimit-Remaining": "7", "X-RateLimit-Reset": "900"}, 5),
        (200, {"X-RateLimit-Remaining": "7", "X-RateLimit-Reset": "900"}, None),
        (429, {"Retry-After": "999999999"}, throttles.LONGEST_PAUSE),
        (429, {"Retry-After": "nan"}, None),
    ],
)
def test_pauses_are_read_by_the_servers_clock(status, headers, seconds):
    assert throttles.seconds_asked(Response("http://127.0.0.1/", status, headers | {"Date": DATE})) == seconds


@given(st.text() | st.floats().map(str) | st.datetimes().map(datetime.isoformat), st.text())
def test_no_header_gives_a_pause_out_of_range(retry_after, date):
    seconds = throttles.seconds_asked(Response("http://127.0.0.1/", 429, {"Retry-After": retry_after, "Date": date}))
    assert seconds is None or 0 <= seconds <= throttles.LONGEST_PAUSE


@pytest.mark.parametrize(
    ("tag", "header", "opts_out"),
    [
        ('name="ROBOTS" content="follow,NoIndex"', "", True),
        ('name="mobius" content="none"', "", True),
        ('name="googlebot" content="noindex"', "", False),
        ('name="robots" content="index, max-image-preview: none"', "", False),
        ("", "nofollow, noindex", True),
        ("", "max-snippet: 20, noindex", True),
        ("", "otherbot: nofollow, noindex", False),
        ("", "otherbot: nofollow, mobius: noindex", True),
    ],
)
def test_noindex(tag, header, opts_out):
    page = HtmlResponse("http://127.0.0.1/", headers={"X-Robots-Tag": header}, body=f"<meta {tag}>".encode())
    assert says_noindex(page, scan(page).meta) is opts_out


def test_shards_divide_the_hosts_and_together_cover_them(serve, crawl, identities, database_url):
    people = residents(6)
    sites = [serve(stand_in("websites", [one])) for one in people]
    Path("seeds.txt").write_text("\n".join(seed for site in sites for seed in seeds_of(site)))
    for number in (1, 2, 3):
        crawl("websites", "--seeds", "seeds.txt", "--shard", f"{number}/3", "--max-age", 0, db=database_url)
    assert [len(site.gate.hits) for site in sites] == [2] * 6
    assert identities(database_url) == expected("websites", range(6))


def test_a_redirect_to_another_shard_is_left_to_it_as_a_lead(serve, crawl, query):
    old, new = serve(HomePages({"/": ""})), serve(stand_in("websites", residents(1)))
    old.gate.faults["/"] = redirect(f"{new.url}/kel0")
    shards = (Shard(number, total) for total in range(2, 60) for number in range(1, total + 1))
    shard = next(shard for shard in shards if shard.holds(host_of(old.url)) and not shard.holds(host_of(new.url)))
    crawl("websites", old, "--shard", "{}/{}".format(*shard))
    assert new.gate.hits == []
    assert query("SELECT url FROM leads") == [(f"{new.url}/kel0",)]


def test_spellings_of_a_host_share_a_rate_limit_and_a_shard():
    assert {host_of(url) for url in ("http://Kel.example/a", "https://www.kel.example.:443?b")} == {"kel.example"}
