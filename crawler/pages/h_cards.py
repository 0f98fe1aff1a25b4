"""The page's own h-card, told apart from those of commenters and employers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from parsel import Selector
from scrapy.http import HtmlResponse

from crawler.pages.json_ld import Node, texts
from crawler.pages.page_scan import absolute
from labeling.sites import page_key

LONGEST_CARDS = 200_000  # characters; on 10 MB, mf2py takes 13 s and 800 MB


def others_rel_me(response: HtmlResponse, page_urls: list[str]) -> set[str]:
    """Where the h-cards of several people hold rel="me" links, those on the cards that do not name this page."""
    if response.body.count(b"h-card") < 2:
        return set()
    cards = _outermost(response)
    if sum(any(map(_is_rel_me, card.root.iter("*"))) for card in cards) < 2:
        return set()
    pages = {page_key(url) for url in page_urls}
    claimed: dict[str, set[str]] = defaultdict(set)
    owners = set()
    for card in cards:
        tags = list(card.root.iter("*"))
        names = ("".join(tag.itertext()) for tag in tags if "p-name" in tag.get("class", "").split())
        name = " ".join(next(names, "").lower().split())
        links = [(absolute(response, tag.get("href")), tag) for tag in tags if "href" in tag.attrib]
        claimed[name].update(url for url, tag in links if _is_rel_me(tag))
        if any(page_key(url) in pages for url, _ in links):
            owners.add(name)
    claimed = {name: urls for name, urls in claimed.items() if name and urls}
    if len(claimed) < 2:
        return set()
    own = claimed.get(owners.pop(), set()) if len(owners) == 1 else set()
    return set().union(*claimed.values()) - own


def own_card_urls(response: HtmlResponse, own_urls: list[str]) -> list[str]:
    """The URLs on the h-card that names one of `own_urls`: the page itself and its rel="me" links."""
    if b"h-card" not in response.body:
        return []
    own = {page_key(url) for url in own_urls}
    # mf2py is some fifty times slower than lxml, so it sees only the cards that could add a link.
    html = ""
    for card in _outermost(response):
        if _could_add_url(response, card, own) and len(html := html + card.get()) > LONGEST_CARDS:
            return []
    if not html:
        return []
    import mf2py

    items = mf2py.parse(html, url=response.urljoin(""), html_parser="lxml")["items"]
    cards = [card for card in _cards(items) if own & {page_key(url) for url in texts(card.get("url"))}]
    people = [card for card in cards if "org" not in card or texts(card["org"]) != texts(card.get("name"))]
    if len({name for card in people for name in texts(card.get("name"))[:1]}) > 1:
        return []
    return [url for card in people for url in texts(card.get("url"))]


def _outermost(response: HtmlResponse) -> list[Selector]:
    is_card = "contains(concat(' ', normalize-space(@class), ' '), ' h-card ')"
    return list(response.xpath(f"//*[contains(@class, 'h-card')][{is_card}][not(ancestor::*[{is_card}])]"))


def _could_add_url(response: HtmlResponse, card: Selector, own: set[str]) -> bool:
    """Whether the card may name both an address of the page's owner and another."""

    def is_own(tag: Any) -> bool:
        return bool(tag.get("href")) and page_key(absolute(response, tag.get("href"))) in own

    marked = [tag for tag in card.root.iter("*") if "u-url" in tag.get("class", "")]
    if any(not tag.get("href") for tag in marked):
        return True
    return not all(map(is_own, marked)) and any(map(is_own, card.root.iter("*")))


def _is_rel_me(tag: Any) -> bool:
    return "me" in tag.get("rel", "").lower().split()


def _cards(items: list[Any]) -> Iterator[Node]:
    """The properties of each h-card, however deep it is nested."""
    for item in items:
        if isinstance(item, dict) and "properties" in item:
            if "h-card" in item["type"]:
                yield item["properties"]
            for nested in (item.get("children", []), *item["properties"].values()):
                yield from _cards(nested)
