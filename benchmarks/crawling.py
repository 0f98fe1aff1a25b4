"""The whole crawl, to stored identities, beside a Scrapy spider that checks nothing and stores nothing."""

import multiprocessing
import sys
import threading
from multiprocessing.connection import Connection
from pathlib import Path
from typing import get_args

from aiohttp import web

from benchmarks.harness import Command, Peer, Row, inputs, mobius
from labeling.sites import profile_url
from mobius.demo.serving import serving
from mobius.demo.stand_ins import HomePages, Markup, home_page

MARKUPS = get_args(Markup)
POSTS = "".join(
    f'<article><h2><a href="/posts/{number}">Post {number}</a></h2><p>{"A few words of it. " * 20}</p></article>'
    for number in range(40)
)


class Blogs(HomePages):
    """Home pages of about 20 KB."""

    async def answer(self, request: web.BaseRequest) -> web.Response:
        page = self.pages[request.path].replace("<footer>", f"{POSTS}<footer>")
        return web.Response(text=page, content_type="text/html")


def serve_blogs(count: int, ready: Connection) -> None:
    urls: dict[int, list[str]] = {}
    for identity, _, site, username in inputs.people(count).itertuples(index=False):
        handle = f"{username}@mastodon.social" if site == "mastodon" else username
        urls.setdefault(identity, []).append(str(profile_url(site, handle)))
    pages = {f"/{number}": home_page("Someone", urls[number], MARKUPS[number % len(MARKUPS)]) for number in urls}
    with serving(Blogs(pages)) as site:
        Path("seeds.txt").write_text("".join(f"{site.url}{path}\n" for path in pages))
        ready.send(True)
        threading.Event().wait()


def start_server(count: int) -> None:
    """In a process of its own, which ends with this one. It leaves seeds.txt in the working folder."""
    wait, ready = multiprocessing.Pipe(duplex=False)
    multiprocessing.get_context("fork").Process(target=serve_blogs, args=(count, ready), daemon=True).start()
    ready.close()
    wait.recv()


def by_command(size: int) -> Command:
    start_server(size)
    return mobius("crawl", "websites", "--seeds", "seeds.txt", "--delay", 0, "--contact", "benchmark@example.org")


def bare_spider(size: int) -> Command:
    start_server(size)
    spider = Path(__file__).with_name("bare_spider.py")
    return Command([sys.executable, "-m", "scrapy", "runspider", spider, "--loglevel", "ERROR"])


ROWS = [
    Row(
        "crawl",
        "`crawl`, no delay",
        sizes=(1_000, 10_000, 100_000),
        unit="pages",
        ours={"command": by_command},
        peers=[Peer("a bare Scrapy spider", bare_spider, faster=0.85)],
        flat_memory=True,
    )
]
