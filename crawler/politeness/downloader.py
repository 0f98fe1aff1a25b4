"""The only code that opens a connection for a spider: public addresses, verified TLS, capped size and time.

Scrapy's own handlers reveal the address only once the request has been sent, which is too late to refuse it.
"""

import ipaddress
import socket
import ssl
import zlib
from typing import cast

import aiohttp
from aiohttp import ClientHandlerType, ClientRequest, ClientResponse
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from crawler.page_errors import PRIVATE_ADDRESS, BrokenConnectionError, PageError, RefusalError
from crawler.scheduling.source_spider import SourceSpider
from crawler.urls import endpoint_of

NAT64 = ipaddress.ip_network("64:ff9b::/96")
COMPRESSIONS = ("gzip", "x-gzip", "deflate", "br", "zstd")  # we ask for the first, and cannot read the last two


def is_public(address: str) -> bool:
    """Whether an IP address belongs to one host on the open internet, also when IPv6 wraps an IPv4 address."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in NAT64 else None
        if wrapped := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(wrapped))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


class _PrivateAddressError(OSError):
    pass


def _public_socket(target: aiohttp.AddrInfoType) -> socket.socket:
    """Called with the very address about to be connected to, so no second look-up can change it."""
    family, kind, protocol, _, address = target
    if not is_public(address[0]):
        raise _PrivateAddressError
    return socket.socket(family, kind, protocol)


async def _send_once(request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
    """Keep aiohttp from repeating a dropped request at once, which would break the host's delay."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise BrokenConnectionError("connection dropped") from error


class GuardedDownloadHandler(BaseDownloadHandler):
    """Downloads over http and https. Only the hosts and ports that the operator named may be private."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.exempt = cast(SourceSpider, crawler.spider).options.seeds.exempt
        self.largest = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self.timeout = aiohttp.ClientTimeout(total=crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))
        self.named = self._session(None)
        self.public = self._session(_public_socket)

    def _session(self, socket_factory: aiohttp.SocketFactoryType | None) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(socket_factory=socket_factory, keepalive_timeout=5),
            cookie_jar=aiohttp.DummyCookieJar(),
            middlewares=[_send_once],
            timeout=self.timeout,
            headers={"Accept-Encoding": "gzip"},
            auto_decompress=False,  # aiohttp takes a truncated stream for a whole one
            max_field_size=65_536,  # Content-Security-Policy headers outgrow the default
        )

    async def download_request(self, request: Request) -> Response:
        """Send one request, following no redirect, or raise a PageError."""
        try:
            return await self._download(request)
        except TimeoutError as error:
            raise BrokenConnectionError("timed out") from error
        except (aiohttp.ClientSSLError, ssl.SSLError) as error:
            raise RefusalError("TLS not verified") from error
        except aiohttp.ClientConnectorDNSError as error:
            raise PageError("host not found") from error
        except aiohttp.ClientConnectorError as error:
            if isinstance(error.os_error, _PrivateAddressError):
                raise RefusalError(PRIVATE_ADDRESS) from error
            raise PageError("could not connect") from error
        except ValueError as error:
            raise PageError("malformed address") from error
        except (aiohttp.ClientError, zlib.error) as error:
            raise BrokenConnectionError("reply cut short or garbled") from error

    async def _download(self, request: Request) -> Response:
        session = self.named if endpoint_of(request.url) in self.exempt else self.public
        sent = request.headers.to_tuple_list()
        async with session.request(
            request.method, request.url, headers=sent, data=request.body or None, allow_redirects=False
        ) as reply:
            body = bytearray()
            async for chunk in reply.content.iter_any():
                body += chunk
                self._check_size(max(len(body), reply.content_length or 0))
        headers, content = Headers(reply.raw_headers), bytes(body)
        if content and reply.headers.get("Content-Encoding", "").lower() in COMPRESSIONS:
            content = self._inflated(content)
        headers.pop("Content-Encoding", None)
        kind = responsetypes.from_args(headers=headers, url=request.url, body=content)
        return kind(request.url, status=reply.status, headers=headers, body=content)

    def _inflated(self, packed: bytes) -> bytes:
        stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # with a gzip or a zlib header
        body = stream.decompress(packed, self.largest + 1)
        self._check_size(len(body))
        if not stream.eof or stream.unused_data.startswith(b"\x1f\x8b"):
            raise zlib.error("not one whole stream")
        return body

    def _check_size(self, size: int) -> None:
        if size > self.largest:
            raise PageError(f"larger than {self.largest / 1e6:g} MB")

    async def close(self) -> None:
        """Close the connections that are kept alive."""
        await self.named.close()
        await self.public.close()
