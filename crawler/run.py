"""Running a spider in this process, and describing the sources."""

import asyncio
import gc
import logging
from contextlib import suppress

from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader

from crawler.crawl_options import Options
from crawler.scheduling.source_spider import SourceSpider
from crawler.state.crawl_summary import Summary
from db.errors import MobiusError

# The summary counts what Scrapy would warn of, page by page.
logging.getLogger("scrapy").addHandler(logging.NullHandler())


def project_settings() -> Settings:
    """The project's settings, wherever the package is installed and whatever the working folder holds."""
    settings = Settings()
    settings.setmodule("crawler.settings", priority="project")
    return settings


def spiders() -> dict[str, type[SourceSpider]]:
    """Every spider, by name."""
    loader = SpiderLoader.from_settings(project_settings())
    found = {name: loader.load(name) for name in sorted(loader.list())}
    return {name: spider for name, spider in found.items() if issubclass(spider, SourceSpider)}


def spider_named(source: str) -> type[SourceSpider]:
    """The spider for a source."""
    if source not in (known := spiders()):
        raise MobiusError(f"There is no spider called '{source}'. Choose from {', '.join(known)}.")
    return known[source]


def crawl(source: str, options: Options) -> Summary:
    """Crawl to the end, or until Ctrl-C, after which the summary's status is `interrupted`."""
    crawler = Crawler(spider_named(source), project_settings())
    gc.freeze()  # or each collection during the crawl would walk through all that the libraries have imported
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(_until_cancelled(crawler, options))
    finally:
        gc.unfreeze()
    return outcome(crawler)


def outcome(crawler: Crawler) -> Summary:
    """The summary of a crawl that has stopped, or the error that stopped it."""
    if not isinstance(crawler.spider, SourceSpider):
        raise KeyboardInterrupt
    if crawler.spider.error:
        raise crawler.spider.error
    return crawler.spider.summary


async def _until_cancelled(crawler: Crawler, options: Options) -> None:
    """asyncio turns the first Ctrl-C into a cancellation, and the second into an immediate stop."""
    crawling = asyncio.create_task(crawler.crawl_async(options))
    try:
        await asyncio.shield(crawling)
    except asyncio.CancelledError:
        while not crawling.done():
            await crawler.stop_async(mode="fast")
            await asyncio.wait([crawling], timeout=0.05)
