"""A Mastodon server's profile directory."""

import logging
import re
from functools import cached_property
from typing import Any

from parsel import Selector
from scrapy import Request
from scrapy.http import Response

from crawler.items import Member, Page, Value
from crawler.listings import JSON, ListingSpider, json_list
from crawler.politeness.downloader import is_public
from crawler.urls import endpoint_of, host_of, is_literal, origin_of, web_address
from labeling.sites import SITES, Dropped, site_named
from labeling.sites.handles import account_on

log = logging.getLogger(__name__)
OPT_OUTS = ("noindex", "bot", "group", "moved", "suspended", "limited", "memorial")


class MastodonSpider(ListingSpider):
    """Links in the profile fields of the members who chose to be in a server's directory."""

    name = "mastodon"
    needs = "the address of each server, such as https://social.example"
    terms = "Each server's own, at /api/v1/instance/terms_of_service. Some forbid automated collection."
    step = 80

    @cached_property
    def domains(self) -> dict[str, str | None]:
        """The domain that each server says its handles end in, which need not be the host of its pages."""
        return {}

    async def prepare(self, seed: str) -> None:
        named = (await self.optional_json(f"{seed}/api/v2/instance")).get("domain")
        named = named or (await self.optional_json(f"{seed}/api/v1/instance")).get("uri")
        self.domains[seed] = host_of(url) if isinstance(named, str) and (url := web_address(named)) else None

    def page_request(self, seed: str, cursor: str) -> Request:
        return Request(f"{seed}/api/v1/directory?local=true&order=new&limit={self.step}&offset={cursor}", headers=JSON)

    async def read_page(self, response: Response, seed: str, cursor: str) -> Page:
        if not (accounts := json_list(response)):
            return Page(None)
        if is_tunnel(seed) and is_tunnel(response.url):
            origin = stated_origin(accounts) or origin_of(response.url)
        else:
            origin = origin_of(response.url)
            self.check_domain(seed, origin)
        domain = self.domains[seed] or host_of(origin)
        for host in {host_of(origin), host_of(response.url)} - {domain}:
            self.store.add_alias(host, domain)
        return Page(str(int(cursor) + len(accounts)), [(account, origin, domain) for account in accounts])

    def check_domain(self, seed: str, origin: str) -> None:
        """Believe only a domain that the server lies under, or any server could speak for another's accounts."""
        domain = self.domains[seed]
        if domain and not all(is_under(url, domain) for url in (seed, origin)):
            log.warning(
                f"{host_of(seed)} says that its handles end in {domain}, but does not lie under that domain. "
                f"Its accounts are stored as name@{host_of(origin)}."
            )
            self.domains[seed] = None

    def read_member(self, record: tuple[Any, str, str], seed: str) -> Member:
        account, origin, domain = record
        name = account.get("acct") or account["username"]
        address = f"{origin}/@" + name
        if "@" in name:  # only an account's own server tells whether it has opted out
            return Member(Dropped("on another server"), address)
        values = [value for field in account.get("fields") or () for value in field_values(field)]
        return Member(account_on(SITES["mastodon"], name, domain), address, values, opt_out(account))


def is_tunnel(url: str) -> bool:
    """Whether this is a private address of the operator's own, which tells nothing of the server behind it."""
    name, _ = endpoint_of(url)
    return name == "localhost" or (is_literal(name) and not is_public(name))


def is_under(url: str, domain: str) -> bool:
    """Whether the address is on the domain or on one of its subdomains."""
    return any(f".{name}".endswith(f".{domain}") for name in (host_of(url), endpoint_of(url)[0]))


def stated_origin(accounts: list[Any]) -> str | None:
    """Where the server says that its profiles are."""
    local = (one for one in accounts if isinstance(one, dict) and "@" not in str(one.get("acct")))
    return next((origin_of(url) for one in local if (url := web_address(str(one.get("url"))))), None)


def opt_out(account: dict[str, Any]) -> str | None:
    """Why the account is not to be collected, if it is not."""
    if account.get("discoverable") is False:
        return "hidden"
    if re.search(r"#(<span>)?nobots?\b", f"{account.get('note')} {account.get('fields')}", re.IGNORECASE):
        return "#nobot"
    return next((flag for flag in OPT_OUTS if account.get(flag)), None)


def field_values(field: dict[str, Any]) -> list[Value]:
    """A field's links. Mentions and hashtags name others, and plain text counts only under the name of a site."""
    label, html = str(field.get("name") or ""), field.get("value") or ""
    root = Selector(html, type="html").root
    if not (anchors := list(root.iter("a"))):
        return [Value(label, "".join(root.itertext()))] if site_named(label) else []
    own = [a for a in anchors if a.get("href") and not {"mention", "hashtag"} & set(a.get("class", "").split())]
    return [Value(label, a.get("href"), bool(field.get("verified_at")) and len(anchors) == 1) for a in own]
