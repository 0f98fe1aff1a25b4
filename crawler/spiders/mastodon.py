"""A Mastodon server's profile directory."""

import json
import logging
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response

from crawler.items import Member, Page, Value
from crawler.listings import JSON, ListingSpider, json_list
from crawler.page_errors import GoneError, LoginError, PageError, UnreadableError
from crawler.pages.profile_fields import field_values, opt_out_tag
from crawler.politeness.downloader import is_public
from crawler.urls import endpoint_of, host_of, is_literal, origin_of, web_address
from labeling.sites import SITES, Dropped
from labeling.sites.handles import account_on

log = logging.getLogger(__name__)
OPT_OUTS = ("noindex", "bot", "group", "moved", "suspended", "limited", "memorial")


class MastodonSpider(ListingSpider):
    """Links in the profile fields of the members who chose to be in a server's directory."""

    name = "mastodon"
    needs = "the address of each server, such as https://social.example"
    terms = "Each server's own, at /api/v1/instance/terms_of_service. Some forbid automated collection."
    step = page_size = 80

    @cached_property
    def domains(self) -> dict[str, str | None]:
        """The domain that each server says its handles end in, which need not be the host of its pages."""
        return {}

    async def prepare(self, seed: str) -> None:
        named = (await self.optional_json(f"{seed}/api/v2/instance")).get("domain")
        named = named or (await self.optional_json(f"{seed}/api/v1/instance")).get("uri")
        self.domains[seed] = host_of(url) if isinstance(named, str) and (url := web_address(named)) else None

    def remedy(self, error: PageError) -> str | None:
        if isinstance(error, GoneError | LoginError) and "/api/v1/directory" in str(error.address):
            return (
                "The server has no open profile directory: its operator turned it off, or it runs other software, "
                "such as GoToSocial. Check the address, or choose another server."
            )
        return None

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
        return Member(account_on(SITES["mastodon"], name, domain), address, self.values(account), opt_out(account))

    def profile_request(self, username: str, address: str, seed: str) -> Request:
        return Request(f"{seed}/api/v1/accounts/lookup?acct={quote(username, safe='')}", headers=JSON)

    def read_profile(self, response: Response, member: Member, seed: str) -> Member:
        account = json.loads(response.body)
        if "username" not in account:
            raise UnreadableError("unreadable reply")
        reason = opt_out(account) if account.get("discoverable") else "hidden"
        return replace(member, values=self.values(account), opt_out=reason)

    def values(self, account: dict[str, Any]) -> list[Value]:
        """What the fields give that are verified, or labelled as the owner's."""
        fields = [field_values(field) for field in account.get("fields") or ()]
        self.summary.skipped.update("field not shown to be the owner's" for values in fields if values is None)
        return [value for values in fields for value in values or ()]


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
    tag = opt_out_tag(account.get("note"), account.get("fields"))
    return tag or next((flag for flag in OPT_OUTS if account.get(flag)), None)
