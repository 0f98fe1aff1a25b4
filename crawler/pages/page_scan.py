"""One quick pass over a page for its rel="me" links, its JSON-LD and what it tells robots."""

import re
from collections import Counter
from typing import NamedTuple

import frostwork
from scrapy.http import HtmlResponse

from crawler.items import Value

REL_ME = "[rel~=me i][href]"
OTHERS_WORDS = (".h-cite", ".p-comment", ".u-comment", ".comment", "#comments")
_UNSEEN = re.compile(r"<link\b.*|<a\b[^>]*>\s*</a>", re.DOTALL)
_FEDERATED_PROFILE = re.compile(r"(?:https?:)?//[^/]+/@\w+/?")

# Frostwork, which Scrapy itself scans pages with, builds no tree and takes a quarter of lxml's time.
_SCAN = (
    frostwork.Page()
    .many("links", REL_ME, {"href": "::attr(href)", "html": "*"})
    .field_all("quoted", ", ".join(f"{block} {REL_ME}::attr(href)" for block in OTHERS_WORDS))
    .field_all("outward", 'a[href*="//"]::attr(href), a[href^="www."]::attr(href)')
    .many("meta", "meta[name][content]", {"name": "::attr(name)", "content": "::attr(content)"})
    .field_all("scripts", 'script[type*="application/ld+json" i]::text')
)


class Markup(NamedTuple):
    """`meta` holds each tag's lower-case name and its content, and `outward` the links that name a host."""

    rel_me: list[Value]
    meta: list[tuple[str, str]]
    json_ld: list[str]
    outward: list[str]


def scan(response: HtmlResponse) -> Markup:
    """Read a page. A rel="me" link that stands only in comments or quotations is their author's."""
    found = _SCAN.extract(response.body, response.encoding).to_dict()
    own = Counter(link["href"] for link in found["links"] if link["href"]) - Counter(found["quoted"])
    return Markup(
        [Value(_label(**link), absolute(response, link["href"])) for link in found["links"] if link["href"] in own],
        [((tag["name"] or "").strip().lower(), tag["content"] or "") for tag in found["meta"]],
        found["scripts"],
        found["outward"],
    )


def absolute(response: HtmlResponse, href: str) -> str:
    """Resolve a link against the page and its `<base>`. A malformed link stays as it is, to be dropped and counted."""
    href = href.strip()
    try:
        return href if href.startswith(("https://", "http://")) else response.urljoin(href)
    except ValueError:
        return href


def _label(href: str, html: str) -> str:
    """Any host can run Mastodon, so the link must say so, or be the invisible kind that its servers ask for."""
    if "@" not in href:
        return ""
    said = html.replace(href, "").lower()
    is_unseen = _UNSEEN.fullmatch(said.strip()) and _FEDERATED_PROFILE.fullmatch(href.strip())
    return "mastodon" if is_unseen or "mastodon" in said or "fediverse" in said else ""
