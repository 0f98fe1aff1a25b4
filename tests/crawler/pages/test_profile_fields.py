"""Which fields of a profile are its owner's."""

from pathlib import Path

import pytest

from crawler.pages.profile_fields import field_values, opt_out_tag
from crawler.spiders.websites import one_page_per_account
from labeling.sites import Dropped, Lead, read_value
from mobius.demo.stand_ins import Mastodon, Resident

LINK = '<a href="https://github.com/kel-a">github.com/kel-a</a>'
MENTION = '<a href="https://toot.example/@kel2" class="u-url mention">@<span>kel2</span></a>'
OWN = (
    "GitHub|:github: GitHub|:github:|GitHub :verified:|🐙 GitHub|My code|GitHub (work)|Web|🌐|Blog (de)|My art|Also me"
)
OTHERS = "Avatar by|Employer|My wife|Wife's GitHub|GitHub (employer)|Work|Art|Header|Friend's blog|Band website|My||❤️"


@pytest.mark.parametrize("label", OWN.split("|"))
def test_labels_that_speak_for_the_owner(label):
    assert [value.text for value in field_values({"name": label, "value": LINK})] == ["https://github.com/kel-a"]


@pytest.mark.parametrize("label", OTHERS.split("|"))
def test_any_other_label_needs_verification(label):
    assert field_values({"name": label, "value": LINK}) is None
    assert field_values({"name": label, "value": LINK, "verified_at": "2026-03-01"})[0].verified


@pytest.mark.parametrize("text", ["RIP", "R.I.P.", "Nah", "nooo", "Gone!", "Sometimes", "niemals", "lol no"])
def test_a_remark_is_no_handle(text):
    assert field_values({"name": "Twitter", "value": text}) == []


@pytest.mark.parametrize(
    ("label", "html", "handles"),
    [
        (":twitter: Twitter", "kelzor", ["kelzor"]),
        ("Twitter", "@rip", ["rip"]),
        ("Twitter", MENTION, ["kel2"]),
        ("Alt", MENTION, ["kel2@toot.example"]),
        ("Photos", MENTION, []),
    ],
)
def test_handles_and_mentions(label, html, handles):
    values = field_values({"name": label, "value": html}) or []
    assert [read_value(value.text, value.label).handle for value in values] == handles


@pytest.mark.parametrize(
    ("bio", "tag"),
    [
        ('<a class="hashtag">#<span>NoIndex</span></a>', "#noindex"),
        ("Bakes. #noscrape", "#noscrape"),
        ("#nobots", "#nobot"),
        ("#noindexfinger, and no bot", None),
    ],
)
def test_opt_out_tags(bio, tag):
    assert opt_out_tag(bio) == tag


@pytest.mark.parametrize(
    "url",
    [
        "https://kel.example/feed/",
        "https://kel.example/index.xml",
        "https://kel.example/me.JPG",
        "https://kel.example/kel.asc",
        "https://keys.openpgp.org/search?q=0451",
        "https://keyserver.example/pks/lookup?op=get",
        "https://example.com",
        "www.yourwebsite.com",
    ],
)
def test_what_is_no_lead(url):
    assert isinstance(read_value(url, "website"), Dropped)


@pytest.mark.parametrize("url", ["https://kel.pub/", "https://feed.example/", "https://kel.example/feedback"])
def test_what_only_looks_like_a_file_is_a_lead(url):
    assert read_value(url, "website") == Lead(url)


def test_a_pages_host_is_an_account_and_a_lead(serve, crawl, mobius, query):
    crawl("mastodon", serve(Mastodon([Resident("kel", {"Blog": "http://kel-a.github.io/cv.pdf"})])))
    Path("links.csv").write_text("identity,site,value\n1,website,zor.gitlab.io/me\n1,twitter,zor_b\n")
    mobius("import", "links.csv")
    assert query("SELECT url FROM leads ORDER BY 1") == [("https://kel-a.github.io/",), ("https://zor.gitlab.io/me",)]
    assert query("SELECT username FROM accounts ORDER BY 1") == [("kel",), ("kel-a",), ("zor",), ("zor_b",)]


def test_one_page_speaks_for_an_account():
    urls = ["https://kel.github.io/cv", "https://kel.github.io/", "https://kel.example/a", "https://kel.example/b"]
    assert one_page_per_account(urls) == urls[1:]
