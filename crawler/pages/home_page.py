"""All that one home page says of its owner."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from scrapy.http import HtmlResponse

from crawler.items import Value
from crawler.pages import h_cards, json_ld, outages, page_scan, plain_links, surroundings
from crawler.pages.phrases import PHRASES
from crawler.urls import host_of, web_address
from labeling.sites import Account, page_key, read_value

MOST_OUTWARD_LINKS = 5_000
_ABOUT = [re.compile(names) for names in PHRASES["links"]["about"]]


class HomePage(NamedTuple):
    """The `values` that markup declares, those `inferred` from the layout, and the other `accounts` that they name."""

    values: list[Value]
    inferred: list[Value]
    accounts: set[Account]
    meta: list[tuple[str, str]]
    broken_scripts: int


def read(page: HtmlResponse, url: str, own: Account | None = None) -> HomePage:
    """Read the page that `url` led to, which may itself be the account `own`. Raises for a notice of an outage."""
    found = page_scan.scan(page)
    nodes, broken = json_ld.read_nodes(found.json_ld)
    others = h_cards.others_rel_me(page, [url, page.url])
    values = [value for value in found.rel_me if value.text not in others]
    more = h_cards.own_card_urls(page, [url, page.url, *(value.text for value in values)])
    more += json_ld.owner_same_as(nodes) if nodes else []
    marked = {url, page.url, *(value.text for value in values)}
    values += [Value("", text) for text in dict.fromkeys(more) if text not in marked]

    named = _accounts(values)
    values = [value for value in values if value not in named or not plain_links.is_template_account(named[value])]
    known = {named[value] for value in values if value in named}
    is_marked = bool(known)
    known |= {own} if own else set()
    inferred = []
    if not others and _may_add_accounts(set(found.outward) - marked.union(more), known):
        inferred = plain_links.owner_links(page.selector.root, known)
        known |= set(_accounts(inferred).values())
    if not is_marked:  # on a page with profile links, "try again later" is more likely a contact form's
        outages.refuse_notice(page, only_headings=bool(inferred))
    for value, account in _accounts(_creators(found)).items():
        if account.site not in {one.site for one in known} and not plain_links.is_template_account(account):
            inferred.append(value)
            known.add(account)
    return HomePage(values, inferred, known - {own}, found.meta, broken)


def about_page(page: HtmlResponse, url: str) -> str | None:
    """The page's link to an "about" page, or else a "contact" page, in the folder of `url` or below it.

    On a host that many share, the one above is not the owner's.
    """
    home = urlsplit(url if host_of(url) == host_of(page.url) else page.url)
    folder = page_key(f"{home.netloc}{re.sub(r'[^/]*[.]html?$|[^/]*[.]php$', '', home.path)}").rstrip("/") + "/"
    anchors = page.xpath("//a[@href]")[:500]
    for names in _ABOUT:
        for anchor in anchors:
            href = anchor.attrib["href"]
            last = re.sub(r"(/index)?\.\w+$|/$", "", unquote(re.split("[?#]", href)[0])).rpartition("/")[2]
            if names.fullmatch(last.lower()) or names.fullmatch(surroundings.text_of(anchor.root)):
                about = web_address(page_scan.absolute(page, href))
                if about and page_key(about).startswith(folder) and page_key(about) != page_key(page.url):
                    return about
    return None


def _accounts(values: list[Value]) -> dict[Value, Account]:
    readings = {value: read_value(value.text, value.label) for value in values}
    return {value: reading for value, reading in readings.items() if isinstance(reading, Account)}


def _may_add_accounts(urls: set[str], known: set[Account]) -> bool:
    """Whether a link leads to a site on which the owner has no account yet. If none does, no tree need be built."""
    if len(urls) > MOST_OUTWARD_LINKS:
        return False
    sites = {account.site for account in known}
    readings = (read_value(url, "mastodon" if "/@" in url else "") for url in urls)
    return any(isinstance(reading, Account) and reading.site not in sites for reading in readings)


def _creators(found: page_scan.Markup) -> list[Value]:
    """The accounts that meta tags name as the page's author.

    Themes fill `twitter:creator` with their maker's handle or the author's name, so it counts only beside the other.
    """
    meta = dict(found.meta)
    if "fediverse:creator" not in meta:
        return []
    labels = {"fediverse:creator": "mastodon", "twitter:creator": "twitter"}
    return [Value(label, meta[name]) for name, label in labels.items() if name in meta]
