"""Stopping, resuming and refreshing a crawl."""

import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from db.errors import MobiusError
from mobius.demo.stand_ins import Discourse, Mastodon, home_page
from tests.crawler.stand_ins import drop, reply, residents, seeds_of, stand_in
from tests.crawler.test_spiders import SOURCES, expected

SECOND_PAGE = {"mastodon": "offset=80", "forem": "page=2&per_page=1000", "github": "since=100&per_page=100"}
SECOND_PAGE |= {"discourse": "page=1", "directory": "start=10"}


def start_crawl(source, site, database="mobius.db"):
    command = [sys.executable, "-m", "mobius", "--db", database, "crawl", source, *seeds_of(site), "--delay", "0"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a suite run in the background ignores it
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c)


def wait_for_requests(site, count, process):
    while len(site.gate.hits) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


def test_a_killed_crawl_resumes_and_ends_like_an_undisturbed_one(serve, crawl, identities, query, database_url):
    site = serve(Discourse(residents(130)))
    site.gate.latency = 0.02
    with start_crawl("discourse", site, database_url) as process:
        wait_for_requests(site, 90, process)
        process.kill()
    site.gate.latency = 0
    site.gate.hits.clear()
    crawl("discourse", site, db=database_url)
    assert identities(database_url) == expected("discourse", range(130))
    assert "/u/kel0.json" not in site.gate.paths


def test_ctrl_c_ends_a_pause_at_once_and_keeps_what_was_read(serve, identities):
    site = serve(Mastodon(residents(100)))
    site.gate.throttle_at, site.gate.seconds = {4}, 300
    with start_crawl("mastodon", site) as process:
        wait_for_requests(site, 4, process)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Interrupted" in output
    assert "Traceback" not in errors
    assert identities() == expected("mastodon", range(80))


@pytest.mark.parametrize("source", SOURCES)
def test_runs_under_a_limit_add_up_to_the_whole(source, serve, crawl, identities):
    count, limit = (3, 1) if source in ("websites", "discourse") else (25, 1) if source == "directory" else (105, 2)
    site = serve(stand_in(source, residents(count)))
    assert crawl(source, site, "--limit", limit)["reached_limit"]
    assert any(not crawl(source, site, "--limit", limit)["reached_limit"] for _ in range(4))
    assert identities() == expected(source, range(count))


def test_a_page_retracts_what_it_no_longer_lists_but_a_fault_does_not(serve, crawl, identities, database_url):
    site = serve(stand_in("websites", residents(8)))
    crawl("websites", site, db=database_url)
    site.pages["/kel0"] = home_page("Kel", ["https://github.com/kel-0", "https://twitter.com/kel_new"])
    site.gate.faults = {"/kel1": 404, "/kel2": 410, "/kel3": reply("<p>", X_Robots_Tag="noindex")}
    site.gate.faults |= {"/kel5": 503, "/kel6": drop, "/kel7": 403}
    site.robots = "User-agent: *\nDisallow: /kel4"
    assert crawl("websites", site, db=database_url)["fresh"] == 8
    assert crawl("websites", site, "--max-age", 0, db=database_url)["retracted"] == 9
    assert identities(database_url) == [["kel-0", "kel_new"], *expected("websites", [5, 6, 7])]


@pytest.mark.parametrize("source", SECOND_PAGE)
def test_absence_counts_only_after_a_whole_pass(source, serve, crawl, identities):
    count = {"directory": 25, "discourse": 55}.get(source, 205)
    site = serve(stand_in(source, residents(count)))
    crawl(source, site)
    del site.residents[0]
    site.gate.faults[SECOND_PAGE[source]] = reply('[{"id": ', kind="application/json")
    assert sum(crawl(source, site, "--max-age", 0)["lost"].values()) == 1
    assert identities() == expected(source, range(count))
    site.gate.faults.clear()
    crawl(source, site, "--max-age", 0)
    assert identities() == expected(source, range(1, count))


def test_a_lost_page_costs_only_itself_and_the_next_run_fetches_only_it(serve, crawl, identities, database_url):
    site = serve(Mastodon(residents(200)))
    site.gate.faults["offset=80"] = 500
    assert crawl("mastodon", site, db=database_url)["lost"] == {"HTTP 500": 1}
    assert identities(database_url) == expected("mastodon", [*range(80), *range(160, 200)])
    site.gate.faults.clear()
    assert crawl("mastodon", site, db=database_url)["pages"] == 1
    assert identities(database_url) == expected("mastodon", range(200))
    assert crawl("mastodon", site, db=database_url)["pages"] == 0


def test_a_lost_page_is_retried_after_the_rest_of_a_stopped_pass(serve, crawl, identities):
    site = serve(Discourse(residents(52)))
    site.gate.faults["page=0"] = 500
    crawl("discourse", site, "--limit", 2)
    site.gate.faults.clear()
    assert crawl("discourse", site)["lost"] == {}
    assert identities() == expected("discourse", range(52))


def test_a_small_limit_gets_past_a_page_that_always_fails(serve, crawl, identities):
    site = serve(Mastodon(residents(90)))
    site.gate.faults["offset=0"] = 500
    crawl("mastodon", site, "--limit", 1)
    assert identities() == expected("mastodon", range(80, 90))


def test_a_listing_that_ignores_its_cursor_ends(serve, crawl):
    site = serve(Mastodon())
    site.gate.faults["0"] = site.gate.faults["1"] = reply('[{"username": "kel"}]')
    assert crawl("mastodon", site)["lost"] == {"listing repeats itself": 1}


def test_links_and_progress_fail_together(serve, crawl, identities, query, monkeypatch):
    site = serve(Mastodon(residents(5)))

    def fail(*_):
        raise MobiusError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr("db.stores.crawl_state.save_pass", fail)
        assert crawl("mastodon", site, check=False).stderr == "Error: The disk is full.\n"
    assert query("SELECT * FROM links") == []
    crawl("mastodon", site)
    assert identities() == expected("mastodon", range(5))


@pytest.mark.parametrize("source", ["websites", "discourse"])
def test_the_forgotten_leave_the_crawl_state_and_stay_out(source, serve, crawl, mobius, identities, query):
    site = serve(stand_in(source, residents(3)))
    crawl(source, site)
    mobius("forget", "twitter:kel_1", "--yes")
    assert query("SELECT COUNT(*) FROM crawl_pages") == [(2,)]
    site.gate.hits.clear()
    crawl(source, site, "--max-age", 0)
    assert not any("kel1" in path for path in site.gate.paths)
    assert query("SELECT COUNT(*) FROM crawl_pages") == [(2,)]
    assert identities() == expected(source, [0, 2])
    assert not any(b"kel1" in path.read_bytes() for path in Path().glob("mobius.db*"))
