"""The crawl and sources commands, as a person types them."""

import json
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.crawl_options import read_age
from crawler.urls import host_of, web_address
from tests.crawler.stand_ins import residents, seeds_of, stand_in
from tests.crawler.test_spiders import SOURCES


def test_sources_gives_needs_and_terms(mobius):
    listed = json.loads(mobius("sources", "--json").stdout)
    assert [spider["name"] for spider in listed["spiders"]] == SOURCES
    assert all(entry["needs"] and entry["terms"] for entry in listed["spiders"] + listed["registries"])
    assert "GITHUB_TOKEN" in mobius("sources").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("myspace SEED", "no spider called 'myspace'"),
        ("mastodon", "has no seed"),
        ("github", "has no seed"),
        ("websites", "no seed"),
        ("websites SEED --contact=", "no contact is set"),
        ("websites file:///notes.txt", "not an http or https address"),
        ("websites http://kel:hunter2@localhost", "'http://…@localhost' is not"),
        ("websites seeds.txt", "looks like a file"),
        ("websites --seeds missing.txt", "missing.txt"),
        ("websites SEED --max-age 6", "not a number with a unit"),
        ("websites SEED --shard 0/2", "not K/N"),
        ("websites SEED --limit 0", "allows no page"),
        ("websites SEED --delay nan", "out of range"),
        ("websites SEED --selectors phpbb", "takes no selectors"),
        ("github SEED SEED/other", "a token is for one host"),
        ("directory SEED", "has no selectors"),
        ("directory SEED --selectors vbulletin", "one of: phpbb"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(arguments, message, mobius, serve):
    site = serve(stand_in("websites", []))
    result = mobius("crawl", *arguments.replace("SEED", site.url).split(), check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert (site.gate.hits, list(Path().iterdir())) == ([], [])


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("member = li", "is not TOML"),
        ('member = "é"', "is not in UTF-8"),
        ('members = "li"', "unknown key 'members'"),
        ('member = "li"', "lacks a selector"),
        ('member = "li"\nusername = "a["\nlinks = "a"', "`username` is not a CSS selector"),
        ('member = "li"\nusername = 3\nlinks = "a"', "`username` is not a CSS selector"),
        ('member = "li"\nusername = "a"\nhandles = {shoe_size = "b"}', "no known site"),
    ],
)
def test_faulty_selectors_are_named(toml, message, crawl, serve):
    Path("own.toml").write_text(toml, encoding="cp1252")
    assert (
        message in crawl("directory", serve(stand_in("directory", [])), "--selectors", "own.toml", check=False).stderr
    )


@pytest.mark.parametrize(
    ("name", "form", "encoding"),
    [
        ("seeds.txt", "{0}\r\n\r\n  {1} \r\n{0}/\r\n", "utf-16"),
        ("seeds", "# people, by name\n{0}\n{1}", "utf-8-sig"),
        ("seeds.csv", "Name;URL\nKél;{0}\nZor;{1}\n", "cp1252"),
    ],
)
def test_seed_lists_as_people_save_them(name, form, encoding, serve, crawl):
    site = serve(stand_in("websites", residents(2)))
    Path(name).write_bytes(form.format(*seeds_of(site)).encode(encoding))
    summary = crawl("websites", "--seeds", name)
    assert (sorted(site.gate.paths), summary["skipped"]) == (["/kel0", "/kel1"], {})


def test_the_summary_says_what_was_skipped_and_why(serve, mobius):
    site = serve(stand_in("websites", residents(2)))
    Path("seeds.txt").write_text("\n".join([*seeds_of(site), "ask Kel", f"{site.url}/nobody"]))
    result = mobius("crawl", "websites", "--seeds", "seeds.txt", "--delay", 0)
    assert "in row 3." in result.stderr
    assert "read 2 pages with 2 profiles" in result.stdout
    assert f"1  not found (HTTP 404)  {site.url}/nobody" in result.stdout


@pytest.mark.parametrize(("text", "hours"), [("6d", 144), ("0", 0), ("90 minutes", 1.5), ("1W", 168), ("0.5h", 0.5)])
def test_ages(text, hours):
    assert read_age(text) == timedelta(hours=hours)


@pytest.mark.parametrize(
    ("text", "url"),
    [
        (" Social.Example ", "https://social.example/"),
        ("HTTP://kel.example/a b#top", "http://kel.example/a%20b"),
        ("bücher.example/é", "https://xn--bcher-kva.example/%C3%A9"),
        ("localhost:8000", "http://localhost:8000/"),
        ("https://kel.example/".ljust(2_000, "a"), "https://kel.example/".ljust(2_000, "a")),
        *(
            (text, None)
            for text in ("url", ".", "kel@example.org", "ftp://kel.example", "http://", "http://a.example:99999")
        ),
        ("https://kel.example/".ljust(2_001, "a"), None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_web_addresses(text, url):
    assert web_address(text) == url


@given(st.tuples(st.sampled_from(["", "http://", "https://a."]), st.text("ab.:/[]@%?#1 é\\")).map("".join))
def test_an_accepted_address_has_a_host_and_stays_as_it_is(text):
    if url := web_address(text):
        assert host_of(url)
        assert web_address(url) == url


@pytest.mark.parametrize(
    ("status", "robots", "remedy"),
    [(404, "", "Check the seeds"), (502, "", "later"), (200, "User-agent: *\nDisallow: /", "Leave that site alone")],
)
def test_a_crawl_that_fetches_nothing_names_the_remedy_that_fits(status, robots, remedy, serve, crawl):
    site = serve(stand_in("websites", residents(1)))
    site.robots, site.gate.faults["/kel0"] = robots, status
    assert remedy in crawl("websites", site, check=False).stderr
