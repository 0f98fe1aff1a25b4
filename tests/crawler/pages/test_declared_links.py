"""Which links on a page are its owner's."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse

from crawler.pages import h_cards, json_ld, page_scan

HOME = "https://kel.example/"
OWN, OTHER = "https://github.com/kel", "https://github.com/zor"


def page(html):
    return HtmlResponse(HOME, body=html, encoding="utf-8")


@pytest.mark.parametrize(
    ("html", "values"),
    [
        (f'<link rel="ME" href=" {OWN} ">', [("", OWN)]),
        (
            f'<a rel="noopener\tme" href="{OWN}"></a><a rel="home friend" href="{OTHER}"></a><a rel="me"></a>',
            [("", OWN)],
        ),
        ('<base href="https://github.com/"><a rel="me" href="kel"></a>', [("", OWN)]),
        (
            '<a rel="me" href="//s.example/@kel"><i class="fa-mastodon"></i></a>',
            [("mastodon", "https://s.example/@kel")],
        ),
        (f'<a rel="me" href="{OWN}"></a><p class="h-cite p-comment"><a rel="me" href="{OTHER}"></a></p>', [("", OWN)]),
        (f'<ol id="comments"><li class="comment"><a rel="me" href="{OTHER}"></a></li></ol>', []),
        (
            f'<a rel="me" href="{OWN}"></a><div id="comments"><p class="comment"><a rel="me" href="{OWN}"></a>',
            [("", OWN)] * 2,
        ),
        ('<a rel="me" href="https://shop.example/@kel">Shop</a>', [("", "https://shop.example/@kel")]),
    ],
)
def test_rel_me(html, values):
    assert [value[:2] for value in page_scan.scan(page(html)).rel_me] == values


@pytest.mark.parametrize("name", ["xfn-all", "xfn-elsewhere"])
def test_the_microformats_test_pages(name, shared):
    values = page_scan.scan(page((shared / f"samples/{name}.html").read_text())).rel_me
    assert [value.text for value in values] == json.loads((shared / f"samples/{name}.json").read_text())["rels"]["me"]


def card(name, *urls, inner="", kind="h-card"):
    links = "".join(f'<a class="u-url" href="{url}"></a>' for url in urls)
    return f'<div class="{kind}"><b class="p-name">{name}</b>{links}{inner}</div>'


@pytest.mark.parametrize(
    ("html", "found"),
    [
        (card("Kel", "/", OWN) + card("A commenter", "https://zor.example", OTHER), True),
        (card("Kel", "https://x.com/kel/", OWN), True),
        (card("Kel", "/", OWN, inner=card("Employer", OTHER, kind="p-org h-card")), True),
        (f'<article class="h-entry">{card("Kel", "/", OWN, kind="p-author h-card")}</article>', True),
        (card("Kel", "/", OWN) + card("Zor", "/", OTHER), False),
        (card("Acme", "/", OWN, inner='<i class="p-org">Acme</i>'), False),
        (card("Kel", OWN), False),
    ],
)
def test_only_the_pages_own_card_counts(html, found):
    urls = h_cards.own_card_urls(page(html), [HOME, "https://x.com/kel"])
    assert (OWN in urls, OTHER in urls) == (found, False)


def me(url):
    return f'<a rel="me" href="{url}"></a>'


@pytest.mark.parametrize(
    ("html", "others"),
    [
        (card("Kel", inner=me(OWN)) + card("Zor", inner=me(OTHER)), {OWN, OTHER}),
        (card("Kel", "/", inner=me(OWN)) + card("Zor", inner=me(OTHER)), {OTHER}),
        (card("Kel", inner=me(OWN)) + card("Zor", OTHER), set()),
        (card("Kel", inner=me(OWN)) + card("kel ", "/"), set()),
        (card("Kel Quenby", inner=me(OWN)) + card("Kel's blog", "/"), set()),
    ],
)
def test_the_cards_of_two_people_are_not_joined_by_rel_me(html, others):
    assert h_cards.others_rel_me(page(html), [HOME]) == others


KEL = {"@type": "Person", "@id": "#kel", "sameAs": OWN}
ZOR = {"@type": ["Person"], "@id": "#zor", "sameAs": [OTHER, None]}
ARTICLE = {"@type": "Article", "author": {"@id": "#zor"}}


@pytest.mark.parametrize(
    ("document", "urls"),
    [
        (KEL, [OWN]),
        ([KEL, KEL], [OWN]),
        ([{"@type": "ProfilePage", "mainEntity": KEL}, ZOR], [OWN]),
        ({"@graph": [{"@type": "WebSite", "publisher": {"@id": "#kel"}}, KEL, ARTICLE, ZOR]}, [OWN]),
        ({"@graph": [ARTICLE, ZOR]}, []),
        ({"@type": "BlogPosting", "author": ZOR}, []),
        ({"@type": "Organization", "sameAs": [OTHER], "founder": ZOR}, []),
        ([KEL, ZOR], []),
        ({"@type": "AboutPage", "mainEntity": KEL}, [OWN]),
        ([{"@type": "WebSite", "author": {"@type": "Person", "name": "Kel"}}, KEL | {"name": "Kel"}, ZOR], [OWN]),
        ([KEL | {"name": "Kel"}, {"@type": "Person", "name": "Kel", "sameAs": OWN, "jobTitle": "cook"}], [OWN]),
        ([KEL | {"name": "Kel"}, ZOR | {"name": "Kel"}], []),
    ],
)
def test_same_as_is_of_one_person_who_owns_the_page(document, urls):
    nodes, broken = json_ld.read_nodes([json.dumps(document)])
    assert (json_ld.owner_same_as(nodes), broken) == (urls, 0)


WORDS = st.sampled_from(["@type", "@id", "@graph", "sameAs", "author", "mainEntity", "Person", "ProfilePage", OWN])


@given(st.recursive(st.none() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner)))
def test_any_json_gives_a_list_of_text(document):
    nodes, _ = json_ld.read_nodes([json.dumps(document)])
    assert all(isinstance(url, str) for url in json_ld.owner_same_as(nodes))


@pytest.mark.parametrize(("length", "urls"), [(199_000, [HOME, OWN]), (200_000, [])])
def test_only_the_owners_cards_count_towards_their_limit(length, urls):
    own = f'<p class="h-card"><a class="u-url p-name" href="/">Kel</a><a class="u-url" href="{OWN}">{"x" * length}</a>'
    others = f'<p class="h-card"><a class="u-url p-name" href="{OTHER}">Zor</a></p>' * 5_000
    assert h_cards.own_card_urls(page(others + own), [HOME]) == urls
