"""Serving the review page on loopback, to whoever holds its address and to no other site."""

import asyncio
import logging
import os
import secrets
import signal
import socket
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

from aiohttp import web

from mobius import MobiusError
from mobius.review.actions import Actions
from mobius.review.saved_result import LockedError
from mobius.review.session import Session

log = logging.getLogger(__name__)

SECONDS_TO_COME_BACK = 3  # a page that is reloaded has not been closed
LARGEST_REQUEST = 1 << 20
_FILES = {"": "text/html", "review.css": "text/css", "review.js": "text/javascript", "marking.js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(session: Session, port: int, announce: Callable[[str], None]) -> None:
    """Serve until the reviewer finishes or the process is told to stop, then bring the result up to date."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise MobiusError(f"Port {port} cannot be used ({cause}). Choose another, or leave out --port.") from error
    with listener:
        asyncio.run(_Server(session).run(listener, announce))


class _Server:
    """Actions run on the event loop itself, so one ends before the next begins."""

    def __init__(self, session: Session) -> None:
        self._session, self._actions = session, Actions(session)
        self._secret = secrets.token_urlsafe(18)
        self._stop = asyncio.Event()
        self._pages: set[web.WebSocketResponse] = set()
        self._closing: asyncio.TimerHandle | None = None

    async def run(self, listener: socket.socket, announce: Callable[[str], None]) -> None:
        app = web.Application(middlewares=[self._guard], client_max_size=LARGEST_REQUEST)
        app.router.add_get("/{secret}/presence", self._presence)
        app.router.add_get("/{secret}/{name:[a-z.]*}", self._file)
        app.router.add_post("/{secret}/{action:state|answer|undo|people|split|finish}", self._act)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        loop = asyncio.get_running_loop()
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(self._stop.set))
        await web.SockSite(runner, listener).start()
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{self._secret}/")
        await self._stop.wait()
        await asyncio.gather(*(page.close() for page in list(self._pages)))
        await runner.cleanup()
        try:
            self._session.complete()
        except LockedError as error:
            raise MobiusError(f"Your answers are saved, but not yet applied. {error} Then review it again.") from error

    @web.middleware
    async def _guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        """A foreign Host is DNS rebinding. The port is free, so that it can be forwarded over SSH."""
        host = request.headers.get("Host", "")
        secret = request.raw_path.split("/")[1] if "/" in request.raw_path else ""
        if (
            host.partition(":")[0] not in ("127.0.0.1", "localhost")
            or request.headers.get("Origin", f"http://{host}") != f"http://{host}"
            or not secrets.compare_digest(secret.encode(errors="replace"), self._secret.encode())
        ):
            raise web.HTTPForbidden(text="Open the whole address that mobius review printed.")
        if request.raw_path == f"/{secret}":
            raise web.HTTPFound(f"/{secret}/")
        response = await handler(request)
        if not response.prepared:
            response.headers.update(_HEADERS)
        return response

    async def _file(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        if name not in _FILES:
            raise web.HTTPNotFound
        content = files("mobius.review").joinpath("page", name or "index.html").read_bytes()
        return web.Response(body=content, content_type=_FILES[name], charset="utf-8")

    async def _act(self, request: web.Request) -> web.Response:
        action = request.match_info["action"]
        try:
            arguments = _arguments(await request.json())
        except (ValueError, RecursionError) as error:
            raise web.HTTPBadRequest(text="This is not a request of the review page.") from error
        try:
            reply = self._actions.run(action, **arguments)
        except MobiusError as error:
            return web.json_response({"error": str(error)}, status=423 if isinstance(error, LockedError) else 409)
        if action == "finish":
            asyncio.get_running_loop().call_soon(self._stop.set)
        return web.json_response(reply)

    async def _presence(self, request: web.Request) -> web.WebSocketResponse:
        """Each open page holds a socket. A reviewer who closes the last one may not return to the terminal."""
        page = web.WebSocketResponse(timeout=0.5, max_msg_size=1024)
        await page.prepare(request)
        self._pages.add(page)
        try:
            async for _ in page:
                pass
        finally:
            self._pages.discard(page)
            if self._closing:
                self._closing.cancel()
            self._closing = asyncio.get_running_loop().call_later(SECONDS_TO_COME_BACK, self._complete_if_left)
        return page

    def _complete_if_left(self) -> None:
        if not self._pages and not self._stop.is_set():
            try:
                self._session.complete()
            except MobiusError as error:
                log.warning("Your answers are saved, but not yet applied. %s", error)


def _arguments(body: object) -> dict[str, Any]:
    """Every action takes some keys of links or members, and one text."""
    if not isinstance(body, dict):
        raise ValueError(body)
    keys, text = body.get("keys", []), body.get("text", "")
    if not isinstance(keys, list) or not all(isinstance(each, str) for each in (text, *keys)):
        raise ValueError(body)
    "".join((text, *keys)).encode()
    return {"keys": keys, "text": text}
