"""`scrapy crawl`, with the summary, the one-line errors and the exit statuses of `mobius crawl`."""

import sys
from argparse import Namespace

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError

from crawler.crawl_options import Options
from crawler.run import outcome, spider_named
from db.errors import MobiusError


class Command(crawl.Command):
    def run(self, args: list[str], opts: Namespace) -> None:
        if len(args) != 1:
            raise UsageError
        process = self.crawler_process
        assert isinstance(process, AsyncCrawlerProcess)
        try:
            crawler = process.create_crawler(spider_named(args[0]))
            crawling = process.crawl(crawler, Options.from_arguments(opts.spargs))
            process.start()
            if not crawling.cancelled():
                crawling.result()
            summary = outcome(crawler)
        except MobiusError as error:
            sys.exit(f"Error: {error}")
        print(*summary.lines(), sep="\n", file=sys.stderr)
        self.exitcode = 130 if summary.status == "interrupted" else 0
