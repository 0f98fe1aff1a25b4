"""The least that a Scrapy spider can do with a home page: fetch it and pick out its rel="me" links."""

from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from scrapy import Request, Spider
from scrapy.http import Response


class BareSpider(Spider):
    name = "bare"

    async def start(self) -> AsyncIterator[Request]:
        for url in Path("seeds.txt").read_text().split():
            yield Request(url)

    def parse(self, response: Response) -> Iterator[dict[str, object]]:
        yield {"page": response.url, "links": response.css("[rel~=me]::attr(href)").getall()}
