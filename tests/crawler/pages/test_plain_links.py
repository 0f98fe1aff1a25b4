"""The owner's accounts on home pages as people write them."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from crawler.pages import home_page
from labeling.sites import Account
from mobius.demo.stand_ins import HomePages, Mastodon, Resident

HOME = "https://kel.example/"
GITHUB, TWITTER = "https://github.com/kel-a", "https://x.com/kel_b"


def page(html, url=HOME):
    return HtmlResponse(url, body=html, encoding="utf-8")


def found(html, own=None):
    return " ".join(sorted(account.handle for account in home_page.read(page(html), HOME, own).accounts))


def icon(url):
    return f'<a href="{url}"><svg><path d="M0"/></svg></a>'


def link(url, text):
    return f'<a href="{url}">{text}</a>'


ROW = f"<div>{icon(GITHUB)}{icon(TWITTER)}</div>"
ZORS = f"<div>{icon('https://gitlab.com/zor')}{icon('https://instagram.com/zor')}</div>"
ZOR = "https://instagram.com/zor"


@pytest.mark.parametrize(
    ("name", "handles"),
    [
        ("author-by-id", "kelzor7 kelzor7"),
        ("blog-author", "kelzor8 kelzor8"),
        ("head-links", "kelzor4 kelzor4 kelzor4@toot.example"),
        ("icons", "kelzor2 kelzor2"),
        ("same-as-on-the-site", "kelzor1 kelzor1"),
    ],
)
def test_pages_as_generators_write_them(name, handles):
    assert found((Path(__file__).parent / f"cases/{name}.html").read_text()) == handles


@pytest.mark.parametrize(
    "html",
    [
        ROW,
        f"<ul><li>{link(GITHUB, 'Github')}</li><li>{link(TWITTER, 'Twitter / X')}</li></ul>",
        f"<ul class=social><li>{link(GITHUB, 'Code')}</li><li>{link(TWITTER, 'Chatter')}</li></ul>",
        f"<p>GitHub: {link(GITHUB, 'kel-a')}<br>Twitter: {link(TWITTER, '@kel_b')}</p>",
        f"<table><tr><th>GitHub<td>{link(GITHUB, 'kel-a')}<tr><th>Twitter<td>{link(TWITTER, '@kel_b')}</table>",
        f"<p><i class='fa fa-github'></i> {link(GITHUB, 'kel-a')}<p><i class=fa-twitter></i> {link(TWITTER, 'kel_b')}",
        f"<p>{link(GITHUB, 'github.com/kel-a')} · {link(TWITTER, 'x.com/kel_b')}</p>",
        f"<p>When not baking, I can be found on {link(GITHUB, 'GitHub')} and {link(TWITTER, 'Twitter')}.</p>",
        f"<main><p>Follow me at {link(TWITTER, '@kel_b')}.</p></main><p>{link(GITHUB, 'See all projects')}</p>",
        f"<footer>© Kel's blog. Powered by {link('https://gohugo.io', 'Hugo')} {icon(GITHUB)}{icon(TWITTER)}</footer>",
        f"{ROW}<form><p hidden>That failed. Please try again later.</p></form>",
        pytest.param(ROW + "<font>" * 1_500, id="unclosed tags"),
        f"{ROW}<footer>Theme by {link(ZOR, 'Zor')}</footer>",
        f"{ROW}<footer><p>Designed by Zor {icon('https://gitlab.com/zor')}{icon(ZOR)}</p></footer>",
        f"{ROW}<article><p>Zor takes fine pictures, which are all on her {link(ZOR, 'Instagram')}.</p></article>",
        f"{ROW}<article><p>Last week I met Zor ({link(ZOR, 'Instagram')}), who bakes.</p></article>",
        f"{ROW}<article class=post><p>I met Zor ({link(ZOR, 'Instagram')}, {link('https://t.me/zor', 'Telegram')})",
        f"{ROW}<p>Thanks to {link(ZOR, '@zor')} for the idea.</p>",
        f"{ROW}<aside><h3>Blogroll</h3><ul><li>{link(ZOR, 'Instagram')}</ul></aside>",
        f"{ROW}<ul><li>{link(ZOR, 'Zor')}<li>{link('https://gitlab.com/ann', 'Ann')}</ul>",
        f"{ROW}<section class=testimonials>{ZORS}</section>",
        f"{ROW}<div id=comments>{ZORS}</div>",
        f"{ROW}<blockquote>{link(ZOR, 'Instagram')}</blockquote>",
        f"{ROW}<p>{icon('https://facebook.com/sharer/sharer.php?u=a')}{icon('https://x.com/intent/tweet?via=zor')}</p>",
        f"{ROW}<p>{icon('https://instagram.com/yourusername')}{icon('https://gitlab.com/john-doe')}</p>",
        f"{ROW}<div class=project>{link('https://github.com/some-club', 'GitHub')}</div>",
        f"{ROW}<p>{link('https://zor.gitlab.io/theme', 'GitLab')}</p><!-- {ZORS} -->",
    ],
)
def test_the_owners_links_and_no_others(html):
    assert found(f"<html><body>{html}</body></html>") == "kel-a kel_b"


@pytest.mark.parametrize(
    "html",
    [
        f"<h2>Our team</h2><div><h3>Kel</h3>{ROW}</div>",
        f"<section><h3>Kel</h3>{ROW}</section><section><h3>Zor</h3>{ROW.replace('kel', 'zor')}</section>{ZORS}",
        f"<div class=card><h3>Kel</h3>{icon(GITHUB)}</div><div class=card><h3>Zor</h3>{icon(ZOR)}</div>",
        f"<p>{link(GITHUB, 'GitHub')}{link('https://github.com/zor', 'GitHub')}</p>",
        '<a rel="me" href="https://github.com/jekyll"></a><meta name="twitter:creator" content="@themer">',
    ],
)
def test_pages_that_show_no_single_owner(html):
    assert found(html) == ""


def test_a_row_that_contradicts_the_pages_own_account_is_a_templates():
    assert found(ROW, own=Account("github", "zor", "zor")) == ""
    assert found(ROW, own=Account("github", "kel-a", "kel-a")) == "kel_b"


PIECES = [
    ROW,
    ZORS,
    link(ZOR, "Zor"),
    "<div>",
    "</div>",
    "<h2>",
    "<svg>",
    "<!--x-->",
    "<?x?>",
    "Theme by ",
    "\0",
    "<a>",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join))
def test_usernames_never_decide(html):
    assert found(html.replace("kel_b", "kel_a")) == found(html).replace("kel_b", "kel_a")
    assert found(html.replace("kel", "zor0")).count("zor0") == found(html).count("kel")


@pytest.mark.parametrize(
    ("html", "about"),
    [
        ('<a href="contact.html">Write</a><a href="me/">About me</a>', "https://uni.example/~kel/me/"),
        ('<a href="/~kel/kontakt/">✉</a>', "https://uni.example/~kel/kontakt/"),
        ('<a href="/about">About</a><a href="#about">About</a><a href="https://other.example/about">About</a>', None),
    ],
)
def test_the_about_page_lies_within_the_owners_folder(html, about):
    assert home_page.about_page(page(html, "https://uni.example/~kel/"), "https://uni.example/~kel") == about


def test_one_about_page_is_read_when_the_front_page_gives_nothing(serve, crawl, identities):
    menu = '<a href="/about/">About</a><a href="/contact/">Contact</a>'
    bare, full = serve(HomePages({"/": menu, "/about/": ROW + menu})), serve(HomePages({"/": ZORS + menu}))
    crawl("websites", bare.url, full.url)
    assert (bare.gate.paths, full.gate.paths) == (["/", "/about/"], ["/"])
    bare.gate.faults["/about/"] = 503
    for _ in range(2):
        crawl("websites", bare.url, full.url, "--max-age", 0)
    assert identities() == [["kel-a", "kel_b"], ["zor", "zor"]]


def test_plain_links_have_a_lower_trust_until_one_links_back(serve, crawl, query):
    home = serve(HomePages({"/": f"<p>{icon(GITHUB)}{icon('https://mastodon.social/@kel')}</p>"}))
    crawl("websites", home)
    assert query("SELECT DISTINCT trust FROM links") == [("inferred",)]
    crawl("mastodon", serve(Mastodon([Resident("kel", {"Blog": home.url})], domain="mastodon.social")))
    trust = query("SELECT site, trust FROM links WHERE source = 'websites' ORDER BY 1")
    assert trust == [("github", "inferred"), ("mastodon", "verified")]
