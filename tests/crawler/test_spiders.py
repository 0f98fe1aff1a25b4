"""Each spider against a stand-in for its service."""

import json
import subprocess
import sys
from pathlib import Path

import aiohttp
import pytest

from crawler.run import project_settings, spiders
from crawler.scheduling.source_spider import SourceSpider
from crawler.spiders.mastodon import opt_out
from crawler.spiders.websites import owner_of
from mobius.demo.stand_ins import Discourse, HomePages, Mastodon, Resident, home_page
from tests.crawler.stand_ins import TOKEN, Forem, GitHub, PhpBB, redirect, reply, residents, seeds_of, stand_in

ROOT = Path(__file__).parents[2]
SOURCES = sorted(path.stem for path in (ROOT / "crawler/spiders").glob("[!_]*.py"))


def expected(source, numbers):
    own = {"websites": ["kel-{}", "kel_{}"], "github": ["kel{}", "kel_{}"]}.get(source, ["kel-{}", "kel{}", "kel_{}"])
    return sorted([name.format(number) for name in own] for number in numbers)


def scrapy(*arguments):
    command = [sys.executable, "-m", "scrapy", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("source", SOURCES)
def test_every_spider_keeps_the_rules(source):
    spider = spiders()[source]
    assert (spider.__module__, spider.__name__) == (f"crawler.spiders.{source}", f"{source.title()}Spider")
    assert spider.__doc__ and spider.needs and spider.terms
    assert spider.delay >= 1
    assert spider.custom_settings is SourceSpider.custom_settings
    assert spider.start is SourceSpider.start
    assert f"`{source}`" in (ROOT / "docs/crawling.md").read_text()


def test_nothing_listens_and_nothing_is_kept_in_a_job_folder():
    settings = project_settings()
    assert not any(settings[name] for name in ("TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED", "JOBDIR"))


@pytest.mark.parametrize("source", SOURCES)
def test_every_page_is_read_and_a_second_crawl_changes_nothing(source, serve, crawl, identities, query):
    site = serve(stand_in(source, residents(105)))
    summary = crawl(source, site)
    assert identities() == expected(source, range(105))
    assert not summary["lost"]
    before, requests = query("SELECT * FROM accounts ORDER BY 2, 3"), len(site.gate.hits)
    assert crawl(source, site)["pages"] == 0
    assert len(site.gate.hits) == requests
    again = crawl(source, site, "--max-age", 0)
    assert (again["pages"], again["new_links"], again["retracted"]) == (summary["pages"], 0, 0)
    assert query("SELECT * FROM accounts ORDER BY 2, 3") == before


def test_scrapy_lists_the_spiders():
    assert scrapy("list").stdout.split() == SOURCES


@pytest.mark.parametrize("source", ["websites", "directory"])
def test_scrapy_crawl_has_the_same_politeness_and_storage(source, serve, identities, tmp_path):
    site = serve(stand_in(source, residents(12)))
    site.robots = "User-agent: *\nDisallow: /kel11"
    arguments = {"seeds": ",".join(seeds_of(site)), "db": tmp_path / "mobius.db", "delay": 0.01}
    arguments |= {"selectors": "phpbb"} if source == "directory" else {}
    result = scrapy("crawl", source, *(f"-a{name}={value}" for name, value in arguments.items()))
    assert result.returncode == 0, result.stderr
    assert "WARNING" not in result.stderr
    assert identities() == expected(source, range(11 if source == "websites" else 12))
    assert "tests@example.org" in site.gate.hits[0].headers["User-Agent"]


def test_scrapy_fetch_works_in_the_checkout(serve):
    result = scrapy("fetch", "--nolog", seeds_of(serve(stand_in("websites", residents(1))))[0])
    assert "github.com/kel-0" in result.stdout


@pytest.mark.parametrize("fault", [500, reply('{"user_fields": [{"id"', kind="application/json")])
def test_a_forum_whose_field_names_are_lost_keeps_its_links(fault, serve, crawl, identities):
    site = serve(stand_in("discourse", residents(2)))
    crawl("discourse", site)
    site.gate.faults["/site.json"] = fault
    assert f"at {site.url}/site.json" in crawl("discourse", site, "--max-age", 0, check=False).stderr
    assert identities() == expected("discourse", range(2))


def test_a_mistake_in_scrapy_crawl_gets_no_traceback(tmp_path):
    result = scrapy("crawl", "websites", f"-adb={tmp_path}/m.db")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "has no seed" in result.stderr


def test_scrapy_crawl_fails_when_it_can_fetch_nothing(serve, tmp_path):
    result = scrapy("crawl", "mastodon", f"-aseeds={serve(HomePages()).url}", f"-adb={tmp_path}/m.db", "-adelay=0")
    assert result.returncode == 1
    assert "could fetch nothing: not found (HTTP 404)" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        *(({flag: True}, flag) for flag in ("noindex", "bot", "group", "suspended", "limited", "memorial")),
        ({"moved": {"acct": "kel@elsewhere.example"}}, "moved"),
        ({"discoverable": False}, "hidden"),
        ({"note": '<p><a class="mention hashtag">#<span>NoBot</span></a></p>'}, "#nobot"),
    ],
)
def test_mastodon_opt_outs(extra, reason):
    assert opt_out({"discoverable": None, "indexable": False, "note": "<p>#nobothers</p>"}) is None
    assert opt_out(extra) == reason


def test_mastodon_fields_give_only_the_owners_links(serve, crawl, query):
    fields = [
        {"name": "Code", "value": '<a href="https://github.com/kel-a">x</a>', "verified_at": "2026-03-01T10:00:00Z"},
        {"name": "Twitter", "value": "@kel_b", "verified_at": None},
        {"name": "Partner", "value": '<a href="https://mastodon.social/@other" class="u-url mention">@other</a>'},
        {"name": "Likes", "value": "Node.js"},
        {"name": None, "value": None},
    ]
    remote = Resident("far", {"Code": "https://github.com/far-away"}, {"acct": "far@elsewhere.example"})
    crawl("mastodon", serve(Mastodon([Resident("kel", extra={"fields": fields}), remote])))
    links = query("SELECT site, username, trust FROM links WHERE site != 'mastodon' ORDER BY site")
    assert links == [("github", "kel-a", "verified"), ("twitter", "kel_b", "declared")]
    assert query("SELECT * FROM leads") == []


@pytest.mark.parametrize("order", [("mastodon", "websites"), ("websites", "mastodon")])
def test_handle_domain_and_web_host_are_one_account_and_links_back_are_seen(order, serve, crawl, query):
    server, homes = serve(Mastodon(domain="social.example")), serve(HomePages())
    home = homes.url.replace("127.0.0.1", "localhost")
    for name, listed, back in [
        ("kel", f"{home.upper()}/kel/", f"{server.url}/@kel/"),
        ("zor", f"{home}/zor", f"{server.url}/@Zor"),
    ]:
        server.residents.append(Resident(name, {"Home": listed}))
        homes.pages[f"/{name}"] = home_page(name, [back, f"https://github.com/{name}-code"])
    homes.pages["/zor"] += f'<a rel="me" href="{server.url}/@zor">Mastodon</a>'
    for source in order:
        crawl(source, *([server] if source == "mastodon" else [f"{home}/kel", f"{home}/zor"]))
    assert query("SELECT COUNT(*), COUNT(DISTINCT identity) FROM accounts") == [(4, 2)]
    assert query("SELECT DISTINCT handle FROM links WHERE site = 'mastodon' ORDER BY 1") == [
        ("kel@social.example",),
        ("zor@social.example",),
    ]
    assert query("SELECT DISTINCT trust FROM links WHERE site = 'mastodon' AND source = 'websites'") == [("verified",)]


def test_a_server_behind_a_tunnel_is_known_by_its_own_names(serve, crawl, query):
    kel = Resident("kel", {"Code": "https://github.com/kel-a"}, {"url": "https://toot.club.example/@kel"})
    crawl("mastodon", serve(Mastodon([kel], domain="club.example")))
    home = '<a rel="me" href="https://toot.club.example/@kel">Mastodon</a><a rel="me" href="https://x.com/kel_b">X</a>'
    crawl("websites", serve(HomePages({"/": home})))
    assert query("SELECT COUNT(*), COUNT(DISTINCT identity) FROM accounts") == [(3, 1)]


def test_a_home_page_on_a_known_site_is_itself_an_account():
    assert owner_of("https://kel.github.io/").account == ("github", "kel", "kel")
    assert owner_of("https://kel.example/").account is None


def test_mastodon_does_not_guess_the_domain_while_the_server_fails(serve, crawl):
    server = serve(Mastodon(residents(2), domain="social.example"))
    server.gate.faults["/api/v2/instance"] = 500
    assert crawl("mastodon", server, check=False).returncode == 1


def test_an_older_mastodon_names_its_domain_elsewhere(serve, crawl, query):
    server = serve(Mastodon(residents(1)))
    server.gate.faults |= {"/api/v2/instance": 404, "/api/v1/instance": reply('{"uri": "Social.Example"}')}
    crawl("mastodon", server)
    assert query("SELECT DISTINCT handle FROM links WHERE site = 'mastodon'") == [("kel0@social.example",)]


@pytest.fixture
def named(monkeypatch):
    """Gives a stand-in's address under an invented host name, which leads to loopback."""
    resolve = aiohttp.TCPConnector._resolve_host

    async def to_loopback(self, host, *arguments, **options):
        return await resolve(self, "127.0.0.1", *arguments, **options)

    monkeypatch.setattr(aiohttp.TCPConnector, "_resolve_host", to_loopback)
    return lambda site, name: site.url.replace("127.0.0.1", name)


@pytest.mark.parametrize(
    ("host", "believed"), [("toot.club.example", True), ("rogue.example", False), ("nightclub.example", False)]
)
def test_a_server_is_believed_only_about_a_domain_that_it_lies_under(host, believed, serve, crawl, query, named):
    seed = named(serve(Mastodon(residents(1), domain="club.example")), host)
    result = crawl("mastodon", seed, check=False)
    domain = "club.example" if believed else seed.removeprefix("http://")
    assert query("SELECT DISTINCT handle FROM links WHERE site = 'mastodon'") == [(f"kel0@{domain}",)]
    assert result.stderr.count("does not lie under") == (0 if believed else 1)
    assert bool(query("SELECT * FROM aliases")) == believed


def test_a_server_cannot_take_anothers_accounts_by_a_redirect(serve, crawl, query, named):
    kel = Resident("kel", {"Code": "https://github.com/kel-a"}, {"url": "https://club.example/@kel"})
    rogue, helper = serve(Mastodon(domain="club.example")), serve(Mastodon([kel]))
    rogue.gate.faults["offset=0"] = redirect(f"{helper.url}/api/v1/directory")
    helper.gate.faults["offset=0"] = reply("[]")
    crawl("mastodon", named(rogue, "rogue.example"), helper)
    assert query("SELECT COUNT(*) FROM links WHERE site = 'mastodon' AND handle LIKE 'kel@127.0.0.1:%'") == [(1,)]
    assert query("SELECT * FROM aliases") == []


@pytest.mark.parametrize("limit", [[], ["--limit", 1]])
@pytest.mark.parametrize("source", ["discourse", "forem"])
def test_members_pushed_past_the_cap_are_still_refreshed(
    source, limit, serve, crawl, identities, monkeypatch, database_url
):
    monkeypatch.setattr("crawler.spiders.discourse.LAST_PAGE", 0)
    people = residents(54)
    site = serve(Forem(people[:4], most_per_page=50, last_open_page=1) if source == "forem" else Discourse(people[:4]))
    crawl(source, site, db=database_url)
    site.residents[:] = [*(Resident(one.name) for one in people[4:]), people[0], Resident("kel1"), people[3]]
    site.gate.faults = {"/kel3.json": 500, "url=kel3": 500} if not limit else {}
    summary = crawl(source, site, "--max-age", 0, "--limit", 50 if source == "discourse" else 1, db=database_url)
    while summary["reached_limit"]:
        summary = crawl(source, site, *limit, db=database_url)
    assert identities(database_url) == expected(source, [0, 3])


def test_members_whom_a_capped_listing_holds_are_not_visited_as_well(serve, crawl):
    site = serve(Forem(residents(4), most_per_page=2, last_open_page=2))
    crawl("forem", site)
    assert crawl("forem", site, "--max-age", 0)["pages"] == 2


def test_github_keeps_the_good_part_of_a_reply_and_never_stores_the_token(serve, crawl, identities):
    site = serve(GitHub(residents(4)))
    crawl("github", site)
    for resident, extra in zip(
        site.residents, [{"error": "NOT_FOUND"}, {"error": "INTERNAL"}, {"type": "Bot"}], strict=False
    ):
        resident.extra = extra
    summary = crawl("github", site, "--max-age", 0)
    assert summary["skipped"] == {"gone": 1, "unreadable entry": 1, "organisation or bot": 1}
    assert identities() == expected("github", [1, 2, 3])
    assert "Authorization" not in site.gate.hits[0].headers
    assert not any(TOKEN.encode() in path.read_bytes() for path in Path().glob("mobius.db*"))


def test_discourse_goes_by_profile_hidden_and_stops_at_its_cap(serve, crawl, identities):
    site = serve(Discourse(residents(560)))
    site.residents[0].extra, site.residents[1].extra = {"profile_hidden": True}, {"suspended_till": "2030-01-01"}
    summary = crawl("discourse", site)
    assert (summary["skipped"], summary["lost"]) == ({"hidden": 1, "suspended": 1}, {})
    assert identities() == expected("discourse", range(2, 550))


def test_a_forum_that_forbids_profiles_is_left_alone(serve, crawl):
    site = serve(Discourse(residents(20)))
    site.robots = "User-agent: *\nDisallow: /u/"
    assert f"forbidden by robots.txt, at {site.url}/u/." in crawl("discourse", site, check=False).stderr
    assert site.gate.paths == ["/site.json"]


def test_a_forum_that_refuses_profiles_is_soon_left_alone(serve, crawl):
    site = serve(Discourse(residents(20)))
    site.gate.faults |= {f"/u/kel{number}.json": 403 for number in range(20)}
    assert "refused (HTTP 403)" in crawl("discourse", site, check=False).stderr
    assert sum(path.startswith("/u/") for path in site.gate.paths) == 5


def test_a_login_page_is_not_an_empty_list(serve, crawl, identities):
    site = serve(PhpBB(residents(3)))
    crawl("directory", site)
    site.gate.faults["t=1"] = reply('<form id="login"><input type="password"></form>')
    assert "a login page" in crawl("directory", site, "--max-age", 0, check=False).stderr
    assert identities() == expected("directory", range(3))


def test_own_selectors_follow_profiles_and_read_bare_handles(serve, crawl, identities):
    rows = "".join(f'<li class="{name}"><a href="/people/{name}">{name}</a></li>' for name in ("kel", "zor", "bot"))
    site = serve(HomePages({"/people": f"<ul><li>Name</li>{rows}</ul>"}))
    site.pages["/people/kel"] = '<p class="gh">kel-a</p><a class="out" href="https://x.com/kel_b">X</a>'
    site.pages["/people/zor"] = '<meta name="robots" content="noindex"><p class="gh">zor-a</p>'
    site.pages["/people/kel"] += '<form class="header"><input type="password"></form>'
    toml = 'member = "li"\nusername = "a"\nprofile = "a"\nskip = ".bot"\nlinks = "a.out"\n[handles]\ngithub = ".gh"'
    Path("people.toml").write_text(toml, encoding="utf-8-sig")
    summary = crawl("directory", f"{site.url}/people", "--selectors", "people.toml")
    assert summary["skipped"] == {"hidden": 1, "noindex": 1}
    assert identities() == [["kel", "kel-a", "kel_b"]]


@pytest.mark.parametrize(
    ("source", "name"),
    [("mastodon", "mastodon-directory"), ("mastodon", "mastodon-account-fields"), ("forem", "forem-articles")],
)
def test_recorded_replies_are_readable(source, name, shared, serve, crawl):
    records = json.loads((shared / "samples" / f"{name}.json").read_text())
    records = records if isinstance(records, list) else [records]
    site = serve(stand_in(source, []))
    local = [record | {"acct": record.get("username")} for record in records]
    site.gate.faults["offset=0" if source == "mastodon" else "page=1&per_page=1000"] = reply(json.dumps(local))
    summary = crawl(source, site)
    assert not summary["lost"]
    assert "unreadable entry" not in summary["skipped"]
    assert summary["links"] + summary["leads"] or name == "mastodon-directory"
