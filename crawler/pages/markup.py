"""One quick pass over a page for its rel="me" links, its JSON-LD and what it tells robots."""

from collections import Counter
from typing import NamedTuple

import frostwork
from scrapy.http import HtmlResponse

from crawler.items import Value

REL_ME = "[rel~=me i][href]"
OTHERS_WORDS = (".h-cite", ".p-comment", ".u-comment", ".comment", "#comments")

# Frostwork, which Scrapy itself scans pages with, builds no tree and takes a quarter of lxml's time.
_SCAN = (
    frostwork.Page()
    .many("links", REL_ME, {"href": "::attr(href)", "html": "*"})
    .field_all("quoted", ", ".join(f"{block} {REL_ME}::attr(href)" for block in OTHERS_WORDS))
    .many("meta", "meta[name][content]", {"name": "::attr(name)", "content": "::attr(content)"})
    .field_all("scripts", 'script[type*="application/ld+json" i]::text')
)


class Markup(NamedTuple):
    """`meta` holds each tag's lower-case name and its content."""

    rel_me: list[Value]
    meta: list[tuple[str, str]]
    json_ld: list[str]


def scan(response: HtmlResponse) -> Markup:
    """Read a page. A rel="me" link that stands only in comments or quotations is their author's."""
    found = _SCAN.extract(response.body, response.encoding).to_dict()
    own = Counter(link["href"] for link in found["links"] if link["href"]) - Counter(found["quoted"])
    return Markup(
        [Value(_label(**link), absolute(response, link["href"])) for link in found["links"] if link["href"] in own],
        [((tag["name"] or "").strip().lower(), tag["content"] or "") for tag in found["meta"]],
        found["scripts"],
    )


def absolute(response: HtmlResponse, href: str) -> str:
    """Resolve a link against the page and its `<base>`. A malformed link stays as it is, to be dropped and counted."""
    href = href.strip()
    try:
        return href if href.startswith(("https://", "http://")) else response.urljoin(href)
    except ValueError:
        return href


def _label(href: str, html: str) -> str:
    """Any host can run Mastodon, so the link's own text, title or icon must say that this one does."""
    return "mastodon" if "@" in href and "mastodon" in html.replace(href, "").lower() else ""
