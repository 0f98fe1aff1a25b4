"""The three ways in which a page says who its owner is elsewhere: rel="me", an h-card and JSON-LD."""

import json
from collections.abc import Iterator
from typing import Any

from parsel import Selector
from scrapy.http import HtmlResponse

from crawler.items import Value
from labeling.sites import page_key

Node = dict[str, Any]


def absolute(response: HtmlResponse, href: str) -> str:
    """Resolve a link against the page and its `<base>`. A malformed link stays as it is, to be dropped and counted."""
    href = href.strip()
    try:
        return href if href.startswith(("https://", "http://")) else response.urljoin(href)
    except ValueError:
        return href


def rel_me_values(response: HtmlResponse) -> list[Value]:
    """The links marked rel="me". Any host can run Mastodon, so a link that calls itself Mastodon is labelled so."""
    values = []
    for tag in response.selector.root.iter("a", "link"):
        if "me" in tag.get("rel", "").lower().split() and (href := tag.get("href")):
            said = [*tag.itertext(), *(text for part in tag.iter("*") for text in part.values())] if "@" in href else []
            label = "mastodon" if any("mastodon" in text.lower() for text in said if text != href) else ""
            values.append(Value(label, absolute(response, href)))
    return values


def own_card_urls(response: HtmlResponse, own_urls: list[str]) -> list[str]:
    """The URLs on the h-card that names one of `own_urls`: the page itself and its rel="me" links."""
    if b"h-card" not in response.body:
        return []
    own = {page_key(url) for url in own_urls}
    is_card = "contains(concat(' ', normalize-space(@class), ' '), ' h-card ')"
    outermost = response.xpath(f"//*[contains(@class, 'h-card')][{is_card}][not(ancestor::*[{is_card}])]")
    # mf2py is some fifty times slower than lxml, so it sees only the cards that could add a link.
    if not (html := "".join(card.get() for card in outermost if _could_add_url(response, card, own))):
        return []
    import mf2py

    items = mf2py.parse(html, url=response.urljoin(""), html_parser="lxml")["items"]
    cards = [card for card in _cards(items) if own & {page_key(url) for url in _texts(card.get("url"))}]
    people = [card for card in cards if "org" not in card or _texts(card["org"]) != _texts(card.get("name"))]
    if len({name for card in people for name in _texts(card.get("name"))[:1]}) > 1:
        return []
    return [url for card in people for url in _texts(card.get("url"))]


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


def json_ld_nodes(response: HtmlResponse) -> tuple[list[Node], int]:
    """The top-level objects of the page's JSON-LD, and how many of its scripts are broken."""
    nodes, broken = [], 0
    for script in response.selector.root.iter("script"):
        if script.get("type", "").strip().lower().startswith("application/ld+json"):
            try:
                tops = _objects(json.loads(script.text or "", strict=False))
            except (ValueError, RecursionError):
                broken += 1
                continue
            nodes += [node for top in tops for node in (top, *_objects(top.get("@graph")))]
    return nodes, broken


def owner_same_as(nodes: list[Node]) -> list[str]:
    """`sameAs` of the one person whom the page is about. The author of an article need not own the site."""
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}

    def named_by(kinds: set[str], *keys: str) -> list[Node]:
        holders = [node for node in nodes if not kinds or kinds & _types(node)]
        named = [target for node in holders for key in keys for target in _objects(node.get(key))]
        return [by_id.get(str(target.get("@id")), {}) | target for target in named]

    authors = {str(author["@id"]) for author in named_by(set(), "author") if "@id" in author}
    for candidates in (
        named_by({"ProfilePage"}, "mainEntity"),
        named_by({"WebSite"}, "publisher", "author"),
        [node for node in nodes if str(node.get("@id")) not in authors],
    ):
        if people := [node for node in candidates if "Person" in _types(node)]:
            return _texts(people[0].get("sameAs")) if all(person == people[0] for person in people) else []
    return []


def _types(node: Node) -> set[str]:
    return {kind.rpartition("/")[2] for kind in _texts(node.get("@type"))}


def _objects(value: object) -> list[Node]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _texts(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
