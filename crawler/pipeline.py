"""The item pipeline, which stores visits in batches."""

import asyncio
import logging
import time
from typing import Self, cast

from scrapy.crawler import Crawler

from crawler.items import Visit
from crawler.scheduling.source_spider import SourceSpider

log = logging.getLogger(__name__)
SHORTEST_BATCH, LONGEST_BATCH = 0.1, 1.5
STORING_SHARE = 0.05  # of the time; a commit has a fixed cost, which a slow disk or a busy machine raises


class StoragePipeline:
    """A crawl that mostly waits commits almost page by page, so a kill repeats little. A busy one saves by batching."""

    def __init__(self, spider: SourceSpider) -> None:
        self.spider = spider
        self.batch: list[Visit] = []
        self.seconds = SHORTEST_BATCH
        self.began = time.monotonic(), time.thread_time()
        self.timer: asyncio.TimerHandle | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Scrapy's way of building a component."""
        return cls(cast(SourceSpider, crawler.spider))

    def process_item(self, item: Visit) -> Visit:
        """Add a visit to the next batch."""
        self.batch.append(item)
        self.timer = self.timer or asyncio.get_running_loop().call_later(self.seconds, self.commit)
        if item.urgent:
            self.timer.cancel()
            self.commit()
        return item

    def commit(self) -> None:
        """Store the batch. If that fails, it stays, so that no later progress is stored without it."""
        busy_share = (time.thread_time() - self.began[1]) / (time.monotonic() - self.began[0])
        started = time.monotonic()
        try:
            self.spider.store.commit(self.batch)
        except Exception as error:
            self.spider.abort(error)
            return
        self.batch, self.timer = [], None
        affordable = min((time.monotonic() - started) / STORING_SHARE, LONGEST_BATCH)
        self.seconds = max(SHORTEST_BATCH, busy_share * LONGEST_BATCH, affordable)
        self.began = time.monotonic(), time.thread_time()
        log.info(self.spider.summary.progress())

    def close_spider(self) -> None:
        """Store the last batch."""
        if self.timer:
            self.timer.cancel()
            self.commit()
