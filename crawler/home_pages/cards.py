"""The page's own h-card, told apart from those of commenters and employers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from parsel import Selector
from scrapy.http import HtmlResponse

from crawler.home_pages.json_ld import Node, texts
from crawler.home_pages.markup import absolute
from labeling.sites import page_key


def others_rel_me(response: HtmlResponse, page_urls: list[str]) -> set[str]:
    """Where the h-cards of several people hold rel="me" links, those on the cards that do not name this page."""
    if response.body.count(b"h-card") < 2:
        return set()
    pages = {page_key(url) for url in page_urls}
    claimed: dict[str, set[str]] = defaultdict(set)
    owners = set()
    for card in _outermost(response):
        name = " ".join(card.css(".p-name").xpath("string()").get("").lower().split())
        links = [(absolute(response, tag.attrib["href"]), tag.attrib.get("rel", "")) for tag in card.css("[href]")]
        claimed[name].update(url for url, rel in links if "me" in rel.lower().split())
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
    if not (html := "".join(card.get() for card in _outermost(response) if _could_add_url(response, card, own))):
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
    marked = (tag for tag in card.root.iter("*") if "u-url" in tag.get("class", ""))
    return any(not tag.get("href") or page_key(absolute(response, tag.get("href"))) not in own for tag in marked)


def _cards(items: list[Any]) -> Iterator[Node]:
    """The properties of each h-card, however deep it is nested."""
    for item in items:
        if isinstance(item, dict) and "properties" in item:
            if "h-card" in item["type"]:
                yield item["properties"]
            for nested in (item.get("children", []), *item["properties"].values()):
                yield from _cards(nested)
