"""What all spiders share: options, the run, fetching, and the way a crawl ends."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any, ClassVar, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from crawler.crawl_options import Options
from crawler.items import Visit
from crawler.page_errors import GoneError, LoginError, NotAPageError, PageError, UnreadableError
from crawler.settings import CRAWL_SETTINGS
from crawler.state.crawl_store import Store
from crawler.state.crawl_summary import Summary
from crawler.urls import host_of
from db.engine import open_database
from db.errors import MobiusError
from db.tables.schema import now

log = logging.getLogger(__name__)
Job = AsyncIterator[Visit]
MOST_VALUES = 200


class SourceSpider(Spider):
    """A spider that works in jobs, each of which awaits its requests one after another and yields visits.

    Scrapy's scheduler is passed by, because its queue dies with the process and cannot commit with the links.
    """

    custom_settings = CRAWL_SETTINGS
    needs: ClassVar[str]
    terms: ClassVar[str]
    delay: float = 1.0
    backoff: ClassVar[float] = 5  # the first pause after a throttle that names none
    longest_wait: ClassVar[float] = 600  # a host that asks for a longer pause is left to a later run

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.options = options
        self.delay = self.delay if options.delay is None else options.delay
        self.stale_before: datetime = now() - options.max_age
        self.summary = Summary(self.name, status="interrupted")
        self.error: BaseException | None = None
        self.check_options()
        self._work: asyncio.Task[Any] | None = None
        with ExitStack() as opened:
            engine = opened.enter_context(open_database(options.database, create=True))
            self.store = Store(engine, self.summary)
            self._opened = opened.pop_all()
        if options.seeds.malformed:
            self.summary.skipped["seed is no web address"] = options.seeds.malformed

    @classmethod
    def from_crawler(cls, crawler: Crawler, *arguments: Any, **named: Any) -> Self:
        """Scrapy's way of building a spider. Both command lines pass it the options."""
        spider = super().from_crawler(crawler, *arguments, **named)
        crawler.signals.connect(spider.finish, signals.engine_stopped)
        return spider

    def check_options(self) -> None:
        """Refuse options that do not suit this source, before anything is stored."""
        if self.options.selectors:
            raise MobiusError(f"The {self.name} spider takes no selectors. Leave them out, or crawl `directory`.")

    def jobs(self) -> Iterable[Job]:
        """The pieces of the crawl that can run side by side."""
        raise NotImplementedError

    def is_throttle(self, response: Response) -> bool:
        """Whether the reply is a throttle in this service's own dialect."""
        return False

    def credentials(self, url: str) -> dict[str, str]:
        """The headers that identify the operator to this address, if any do."""
        return {}

    def remedy(self, error: PageError) -> str | None:
        """What the operator can do about a lost page, where this service's ways tell."""
        return error.remedy

    def lose(self, error: PageError, url: str) -> None:
        """Count a lost page."""
        self.summary.lose(url, error.reason, self.remedy(error))

    def in_shard(self, urls: Iterable[str]) -> Iterator[str]:
        """The addresses that are this machine's to crawl."""
        for url in urls:
            if self.options.shard.holds(host_of(url)):
                yield url
            else:
                self.summary.other_shards += 1

    async def start(self) -> AsyncIterator[Any]:
        """Run the jobs. Each hands its visits straight to the pipeline, so that stopping drops none."""
        self._work = asyncio.create_task(self._run_jobs())
        try:
            await self._work
            self.summary.status = "finished"
        except Exception as error:
            self.error = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
        except asyncio.CancelledError:
            if not self.error:
                raise
        return
        yield

    async def _run_jobs(self) -> None:
        jobs = iter(self.jobs())

        async def work() -> None:
            for job in jobs:
                async for visit in job:
                    await self.crawler.engine.scraper.start_itemproc_async(visit, response=None)

        async with asyncio.TaskGroup() as workers:
            for _ in range(self.settings.getint("CONCURRENT_REQUESTS")):
                workers.create_task(work())

    def abort(self, error: Exception) -> None:
        """Stop the crawl for a fault that is not a single page's."""
        self.error = self.error or error
        if self._work:
            self._work.cancel()

    async def download(self, request: Request) -> Response:
        """The successful reply to a request, or a PageError."""
        try:
            return await self._download(request)
        except PageError as error:
            error.address = error.address or request.url
            raise

    async def _download(self, request: Request) -> Response:
        try:
            response = await self.crawler.engine.download_async(request)
        except IgnoreRequest as error:
            raise PageError("too many redirects") from error
        except ValueError as error:
            if isinstance(error, MobiusError):
                raise
            raise PageError("malformed redirect") from error
        redirected = response.url != request.url
        if redirected and response.url.partition("?")[0].endswith("/login"):
            raise LoginError("login required")
        if response.status in (200, 203, 204):  # 202 is how some firewalls serve their challenge
            return response
        if response.status in (404, 410):
            fault: PageError = GoneError(f"not found (HTTP {response.status})")
        elif response.status in (401, 403):
            fault = LoginError(f"refused (HTTP {response.status})")
        else:
            fault = PageError(f"HTTP {response.status}")
        fault.status, fault.redirected = response.status, redirected
        raise fault

    def finish(self) -> None:
        """Close the run and the database. Afterwards `error` says whether the crawl failed."""
        if not self.error and self.summary.status == "finished" and self.summary.fetched_nothing:
            self.error = MobiusError(self.summary.why_nothing())
        if self.error:
            self.summary.status = "failed"
        try:
            with self._opened:
                self.store.finish()
                if self.error:
                    raise self.error
        except Exception as error:
            self.error = error


@contextmanager
def parsing() -> Iterator[None]:
    """Lets a spider read a reply as if it kept to the contract. One that does not costs only itself."""
    try:
        yield
    except MobiusError:
        raise
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        log.debug("Unreadable reply", exc_info=True)
        raise UnreadableError("unreadable reply") from error


def as_html(response: Response) -> HtmlResponse:
    """The reply, if it is a web page."""
    if not isinstance(response, HtmlResponse) or not response.body.strip():
        raise NotAPageError("not a web page")
    return response
