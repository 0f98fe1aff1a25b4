"""The downloader middleware through which every request passes last, redirects and retries included."""

import asyncio
import logging
import math
import time
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.http import Response

from crawler.page_errors import (
    FORBIDDEN,
    DisallowedError,
    GoneError,
    LoginError,
    OtherShardError,
    PageError,
    RefusalError,
)
from crawler.politeness import AGENT, robots_txt, throttles
from crawler.politeness.rate_limit import RateLimiter
from crawler.scheduling.source_spider import SourceSpider
from crawler.urls import host_of, origin_of

log = logging.getLogger(__name__)
HOSTS_REMEMBERED = 1_000
THROTTLED_RETRIES = 4
NOTABLE_PAUSE = 30
ROBOTS_SECONDS = 86_400


@dataclass
class Host:
    """What is known of one host. Its http, https and www origins each have their own robots.txt."""

    limiter: RateLimiter
    robots: dict[str, asyncio.Task[robots_txt.Rules | PageError]] = field(default_factory=dict)
    robots_expire: float = 0


class PolitenessMiddleware:
    """Names the crawler, obeys robots.txt, keeps to the shard, and rate-limits and pauses whole hosts.

    A request's `robots_must_allow` meta key names a second URL without which the first is of no use.
    """

    def __init__(self, spider: SourceSpider) -> None:
        self.spider = spider
        self.user_agent = f"{AGENT}/{version('mobius')} (username research; +{spider.options.contact.strip()})"
        self.hosts: dict[str, Host] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Scrapy's way of building a component."""
        return cls(cast(SourceSpider, crawler.spider))

    async def process_request(self, request: Request) -> None:
        """Hold the request until it may be sent, or refuse it."""
        name = host_of(request.url)
        if not self.spider.options.shard.holds(name):
            raise OtherShardError(request.url)
        request.headers["User-Agent"] = self.user_agent
        if not request.meta.get("is_robots_txt"):
            rules = await self._rules(name, origin_of(request.url))
            if not rules.allow(request.url):
                error = DisallowedError(FORBIDDEN)
                error.redirected = "redirect_urls" in request.meta
                raise error
            if (needed := request.meta.get("robots_must_allow")) and not rules.allow(needed):
                raise DisallowedError(FORBIDDEN, needed)
        await self._host(name).limiter.enter()
        request.meta["has_turn"] = True

    def process_response(self, request: Request, response: Response) -> Request | Response:
        """Pause the host if it asks, and send a throttled request again after the pause."""
        limiter = self._end_turn(request)
        throttled = throttles.is_throttle(response) or self.spider.is_throttle(response)
        if "Authorization" not in request.headers and (credentials := self.spider.credentials(request.url)):
            # robots.txt is asked for anonymously, and the allowance of anonymous callers is not the token's.
            return request.replace(headers=dict(request.headers) | credentials) if throttled else response
        seconds = throttles.seconds_asked(response)
        if throttled and not seconds:
            seconds = self.spider.backoff * 2 ** request.meta.get("retry_times", 0)
        if seconds or throttles.counts_requests(response):
            limiter.pause(seconds or 0)
        if seconds:
            self.spider.store.remember_pause(host_of(request.url), seconds)
            level = logging.WARNING if NOTABLE_PAUSE <= seconds <= limiter.longest_wait else logging.INFO
            log.log(level, f"{host_of(request.url)} asks for a pause of {math.ceil(seconds):,} s.")
        if not throttled:
            return response
        if retry := get_retry_request(
            request, spider=self.spider, max_retry_times=THROTTLED_RETRIES, give_up_log_level="DEBUG"
        ):
            return retry
        raise RefusalError("throttled again and again")

    def process_exception(self, request: Request, exception: Exception) -> None:
        """A request that failed on the way has still used its turn."""
        if request.meta.get("has_turn"):
            self._end_turn(request)

    def _end_turn(self, request: Request) -> RateLimiter:
        del request.meta["has_turn"]
        limiter = self.hosts[host_of(request.url)].limiter
        limiter.leave()
        return limiter

    def _host(self, name: str) -> Host:
        """The host, moved to the end of the table. The idle host that was used longest ago makes room."""
        if not (host := self.hosts.pop(name, None)):
            host = Host(RateLimiter(self.spider.delay, self.spider.longest_wait))
            if seconds := self.spider.store.pause_left(name):
                host.limiter.pause(seconds)
            if len(self.hosts) >= HOSTS_REMEMBERED:
                self.hosts.pop(next((old for old, known in self.hosts.items() if known.limiter.idle), ""), None)
        self.hosts[name] = host
        return host

    async def _rules(self, name: str, origin: str) -> robots_txt.Rules:
        host = self._host(name)
        if time.monotonic() > host.robots_expire:
            host.robots, host.robots_expire = {}, time.monotonic() + ROBOTS_SECONDS
        if origin not in host.robots:
            host.robots[origin] = asyncio.create_task(self._read_robots(name, origin))
        rules = await host.robots[origin]
        if isinstance(rules, OtherShardError):
            raise OtherShardError(rules.url)
        if isinstance(rules, PageError):
            raise RefusalError(rules.reason)
        return rules

    async def _read_robots(self, name: str, origin: str) -> robots_txt.Rules | PageError:
        """A missing file allows everything. One that cannot be read allows nothing."""
        request = Request(f"{origin}/robots.txt", headers={"Accept": "text/plain, */*"}, meta={"is_robots_txt": True})
        try:
            body = (await self.spider.download(request)).body
        except GoneError:
            body = b""
        except PageError as error:
            if isinstance(error, RefusalError) and not isinstance(error, LoginError):
                return error
            return PageError(f"robots.txt unreachable ({error.reason})")
        rules = robots_txt.parse(body)
        limiter = self._host(name).limiter
        if rules.delay > limiter.delay:
            limiter.delay = rules.delay
            limiter.pause(rules.delay)
        return rules
