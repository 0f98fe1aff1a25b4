"""Home pages, a Mastodon server and a Discourse forum that page, cap and fail as the real ones do."""

import json
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

from aiohttp import web

from mobius.demo.serving import StandIn

Markup = Literal["rel-me", "h-card", "json-ld", "icons"]


@dataclass
class Resident:
    """Someone on a stand-in: their name there, their links by label, and more fields of their record."""

    name: str
    links: dict[str, str] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)


def home_page(name: str, urls: list[str], markup: Markup = "rel-me", head: str = "") -> str:
    """A small personal page that claims the URLs in one of four ways, beside a link that it does not claim."""
    mark = {"rel-me": 'rel="me noopener"', "h-card": 'class="u-url"'}.get(markup, "")
    icon = '<svg viewBox="0 0 8 8"><path d="M0 0h8v8z"/></svg>' if markup == "icons" else ""
    links = "".join(f'<li><a {mark} href="{escape(url)}">{icon or escape(url)}</a></li>' for url in urls)
    card = f'<a class="p-name u-url" href="">{escape(name)}</a><ul>{links}</ul>'
    if markup == "json-ld":
        person = {"@context": "https://schema.org", "@type": "Person", "name": name, "sameAs": urls}
        head += '<script type="application/ld+json">' + json.dumps(person).replace("<", "\\u003c") + "</script>"
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{escape(name)}</title>{head}</head><body>'
        f'<div class="{"h-card" if markup == "h-card" else "about"}">{card}</div>'
        '<footer><a rel="friend" href="https://github.com/a-friend-of-mine">A friend</a></footer></body></html>'
    )


@dataclass
class HomePages(StandIn):
    """Web pages by their paths."""

    pages: dict[str, str] = field(default_factory=dict)

    async def answer(self, request: web.BaseRequest) -> web.Response | None:
        page = self.pages.get(request.path)
        return None if page is None else web.Response(text=page, content_type="text/html")


@dataclass
class Mastodon(StandIn):
    """A server with a profile directory. Its handles end in `domain`, or else in its own host."""

    residents: list[Resident] = field(default_factory=list)
    domain: str = ""

    async def answer(self, request: web.BaseRequest) -> web.Response | None:
        if request.path == "/api/v2/instance":
            return web.json_response({"domain": self.domain or request.host})
        if request.path == "/api/v1/accounts/lookup":
            named = (one for one in self.residents if one.name == request.query.get("acct"))
            return next((web.json_response(self.account(one)) for one in named), None)
        if request.path != "/api/v1/directory":
            return None
        offset, limit = int(request.query.get("offset", 0)), min(int(request.query.get("limit", 40)), 80)
        return web.json_response([self.account(resident) for resident in self.residents[offset : offset + limit]])

    def account(self, resident: Resident) -> dict[str, Any]:
        """A resident as the API shows them."""
        fields = [
            {"name": label, "value": f'<a href="{escape(url)}" rel="me"><span>link</span></a>', "verified_at": None}
            for label, url in resident.links.items()
        ]
        names = {"username": resident.name, "acct": resident.name, "url": f"{self.url}/@{resident.name}"}
        return names | {"discoverable": True, "bot": False, "noindex": False, "fields": fields} | resident.extra


@dataclass
class Discourse(StandIn):
    """A forum with a member directory. A link labelled `website` is the standard field, and others are custom."""

    residents: list[Resident] = field(default_factory=list)
    custom_fields: tuple[str, ...] = ("GitHub", "Twitter")

    async def answer(self, request: web.BaseRequest) -> web.Response | None:
        if request.path == "/site.json":
            fields = [{"id": number, "name": name} for number, name in enumerate(self.custom_fields, 1)]
            return web.json_response({"user_fields": fields})
        if request.path == "/directory_items.json":
            if (page := int(request.query.get("page", 0))) > 10 or "period" not in request.query:
                return web.json_response({"error_type": "invalid_parameters"}, status=400)
            users = [{"id": number, "username": member.name} for number, member in enumerate(self.residents, 1)]
            items = [{"id": user["id"], "user": user} for user in users[50 * page : 50 * page + 50]]
            more = f"/directory_items.json?page={page + 1}&period=all"
            return web.json_response({"directory_items": items, "meta": {"load_more_directory_items": more}})
        path = request.path
        if not (member := next((one for one in self.residents if path == f"/u/{one.name}.json"), None)):
            return None
        custom = {str(number): member.links.get(name) for number, name in enumerate(self.custom_fields, 1)}
        user = {"username": member.name, "website": member.links.get("website"), "user_fields": custom} | member.extra
        return web.json_response({"user": user}, headers={"X-Robots-Tag": "noindex"})
