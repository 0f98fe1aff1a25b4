"""Serving a stand-in for a real service from loopback, for the demo, the tests and the benchmarks."""

import asyncio
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from aiohttp import web


class StandIn:
    """A site. It knows its `url` once it is served."""

    url = ""
    robots = "User-agent: *\nDisallow: /admin/\n"

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        """Reply to any request."""
        if request.path == "/robots.txt":
            return web.Response(text=self.robots)
        return await self.answer(request) or web.json_response({"error": "Not found"}, status=404)

    async def answer(self, request: web.BaseRequest) -> web.StreamResponse | None:
        """The site's own pages; None where it has none."""
        return None


Site = TypeVar("Site", bound=StandIn)


@contextmanager
def serving(site: Site, port: int = 0, tls: ssl.SSLContext | None = None) -> Iterator[Site]:
    """Serve the site from a thread, on the given port of 127.0.0.1 if that is free and otherwise on any."""
    listener = None
    with suppress(OSError):
        listener = socket.create_server(("127.0.0.1", port))
    listener = listener or socket.create_server(("127.0.0.1", 0))
    site.url = f"{'https' if tls else 'http'}://127.0.0.1:{listener.getsockname()[1]}"
    loop, stop = asyncio.new_event_loop(), asyncio.Event()

    async def serve() -> None:
        server = web.Server(lambda request: site.handle(request), access_log=None, handler_cancellation=True)
        runner = web.ServerRunner(server, shutdown_timeout=0.05)
        await runner.setup()
        await web.SockSite(runner, listener, ssl_context=tls).start()
        await stop.wait()
        await runner.cleanup()

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(serve())

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield site
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
