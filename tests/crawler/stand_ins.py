"""The stand-ins that the demo does not need, and a gate that logs, throttles and breaks any of them."""

import asyncio
import math
import time
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from html import escape
from itertools import pairwise
from typing import NamedTuple

from aiohttp import web

from mobius.demo.serving import StandIn
from mobius.demo.stand_ins import Discourse, HomePages, Mastodon, Resident, home_page

TOKEN = "invented-token-0451"


@dataclass
class Forem(StandIn):
    """Each resident has written two articles."""

    residents: list = field(default_factory=list)
    most_per_page: int = 100
    last_open_page: int = 1000

    async def answer(self, request):
        users = [
            {"username": one.name, "twitter_username": one.links.get("Twitter", "").rpartition("/")[2] or None}
            | {"github_username": one.links.get("GitHub", "").rpartition("/")[2] or None, "website_url": None}
            | one.extra
            for one in self.residents
        ]
        if request.path == "/api/users/by_username":
            return next((web.json_response(user) for user in users if user["username"] == request.query["url"]), None)
        if request.path != "/api/articles/latest":
            return None
        page, size = int(request.query["page"]), min(int(request.query.get("per_page", 30)), self.most_per_page)
        if page > self.last_open_page:
            return web.json_response({"error": "unauthorized", "status": 401}, status=401)
        articles = [{"id": number, "user": user} for number, user in enumerate(users * 2)]
        return web.json_response(articles[(page - 1) * size : page * size])


@dataclass
class GitHub(StandIn):
    residents: list = field(default_factory=list)

    async def handle(self, request):
        if request.path == "/robots.txt" and "robots" not in vars(self):
            return web.json_response({"message": "Not Found"}, status=404)
        return await super().handle(request)

    async def answer(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.json_response({"message": "Bad credentials"}, status=401)
        if request.path == "/graphql" and request.method == "POST":
            return self.nodes((await request.json())["variables"]["ids"])
        if request.path != "/users":
            return None
        since, size = int(request.query["since"]), min(int(request.query.get("per_page", 30)), 100)
        rows = [
            {"login": one.name, "id": number, "node_id": f"U_{number}", "type": one.extra.get("type", "User")}
            for number, one in enumerate(self.residents, 1)
        ][since : since + size]
        links = [f'<{self.url}/users?since={rows[-1]["id"]}>; rel="next"'] if rows else []
        return web.json_response(
            rows, headers={"Link": ", ".join([*links, f'<{self.url}/users{{?since}}>; rel="first"'])}
        )

    def nodes(self, ids):
        nodes, errors = [], []
        for place, node_id in enumerate(ids[:100]):
            known = node_id.startswith("U_")
            one = self.residents[int(node_id[2:]) - 1] if known else Resident("", extra={"error": "NOT_FOUND"})
            if "error" in one.extra:
                errors.append({"type": one.extra["error"], "path": ["nodes", place], "message": "No."})
            socials = [{"provider": label.upper(), "url": url} for label, url in one.links.items() if label != "GitHub"]
            user = {"__typename": "User", "login": one.name, "twitterUsername": None, "websiteUrl": None}
            nodes.append(None if "error" in one.extra else user | {"socialAccounts": {"nodes": socials}})
        return web.json_response({"data": {"nodes": nodes}} | ({"errors": errors} if errors else {}))


@dataclass
class PhpBB(StandIn):
    """One topic, to which each resident has posted. Every link within the board carries a new session id."""

    residents: list = field(default_factory=list)

    async def answer(self, request):
        if request.path != "/viewtopic.php":
            return None
        start, sid = int(request.query.get("start", 0)), uuid.uuid4().hex
        posts = [
            f'<dl class="postprofile"><dt><a href="./memberlist.php?mode=viewprofile&amp;u={number}&amp;sid={sid}" '
            f'class="{"username" if number % 7 else "username-coloured"}">{escape(one.name)}</a></dt>'
            f'<dd class="profile-contact"><a href="#" class="dropdown-trigger"></a><div class="contact-icons">'
            f'<a href="./ucp.php?i=pm&amp;sid={sid}">PM</a>'
            + "".join(f'<a href="{escape(url)}"><span>{label}</span></a>' for label, url in one.links.items())
            + '</div></dd></dl><div class="content"><a href="https://github.com/mentioned-in-a-post">See</a></div>'
            for number, one in enumerate(self.residents[start : start + 10], start)
        ]
        more = f'<a href="./viewtopic.php?t=1&amp;start={start + 10}&amp;sid={sid}" rel="next">Next</a>'
        body = "".join(posts) + (more if start + 10 < len(self.residents) else "")
        return web.Response(text=f"<html><body>{body}</body></html>", content_type="text/html")


def residents(count):
    """People with the name `kelN` on the stand-in, `kel-N` on GitHub and `kel_N` on Twitter."""
    return [
        Resident(f"kel{n}", {"GitHub": f"https://github.com/kel-{n}", "Twitter": f"https://twitter.com/kel_{n}"})
        for n in range(count)
    ]


def stand_in(source, people):
    """The stand-in that a spider reads, with these residents."""
    if source == "websites":
        markups = ["rel-me", "h-card", "json-ld", "icons"]
        pages = {
            f"/{one.name}": home_page(one.name, [*one.links.values()], markups[n % 4]) for n, one in enumerate(people)
        }
        return HomePages(pages)
    return {"mastodon": Mastodon, "forem": Forem, "github": GitHub, "discourse": Discourse, "directory": PhpBB}[source](
        people
    )


def seeds_of(site):
    if isinstance(site, HomePages):
        return [site.url + path for path in site.pages]
    return [f"{site.url}/viewtopic.php?t=1" if isinstance(site, PhpBB) else site.url]


class Hit(NamedTuple):
    time: float
    path: str
    headers: dict


class Gate:
    """Stands before a site. `faults` maps the end of a path and query to a reply, or to a function that gives one."""

    def __init__(self, site):
        self.site, self.behind, site.handle, site.gate = site, site.handle, self.handle, self
        self.hits, self.faults, self.throttles = [], {}, []
        self.throttle_at, self.seconds, self.latency = set(), 0.3, 0

    @property
    def paths(self):
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]

    def shortest_gap(self):
        return min(later.time - earlier.time for earlier, later in pairwise(self.hits))

    def hits_while_throttled(self):
        return [hit for hit in self.hits for start, end in self.throttles if start < hit.time < end]

    async def handle(self, request):
        self.hits.append(Hit(time.time(), request.path_qs, dict(request.headers)))
        await asyncio.sleep(self.latency)
        if len(self.hits) in self.throttle_at:
            return self.throttle(request)
        for ending, fault in self.faults.items():
            if request.path_qs.endswith(ending):
                return await fault(request) if callable(fault) else web.Response(status=fault)
        return await self.behind(request)

    def throttle(self, request):
        """Turn the request away in the dialect of the site."""
        end = time.time() + self.seconds
        self.throttles.append((self.hits[-1].time, end))
        spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(math.ceil(end))}
        if isinstance(self.site, Mastodon):
            reset = datetime.fromtimestamp(end, UTC).isoformat().replace("+00:00", "Z")
            return web.json_response({"error": "Too many"}, status=429, headers=spent | {"X-RateLimit-Reset": reset})
        if isinstance(self.site, GitHub) and request.method == "POST":
            return web.json_response({"errors": [{"type": "RATE_LIMITED", "message": "Wait."}]}, headers=spent)
        if isinstance(self.site, GitHub):
            return web.json_response({"message": "API rate limit exceeded"}, status=403, headers=spent)
        return web.Response(status=429, text="Slow down", headers={"Retry-After": f"{self.seconds:g}"})


def reply(text="", status=200, kind="text/html", **headers):
    """A fault that gives this reply. Underscores in a header's name stand for hyphens."""

    async def answer(request):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        body = text if isinstance(text, bytes) else text.encode()
        return web.Response(body=body, status=status, content_type=kind, headers=named)

    return answer


def redirect(url):
    return reply(status=302, Location=url)


async def drop(request):
    request.transport.abort()
    return web.Response()


async def cut_short(request):
    response = web.StreamResponse(headers={"Content-Length": "5000", "Content-Type": "text/html"})
    await response.prepare(request)
    await response.write(b'<html><a rel="me" href="https://github.com/half-a-page">')
    request.transport.close()
    return response


def endless(chunk, pause=0):
    async def answer(request):
        response = web.StreamResponse(headers={"Content-Type": "text/html"})
        await response.prepare(request)
        while not request.transport.is_closing():
            await response.write(chunk)
            await asyncio.sleep(pause)
        return response

    return answer
