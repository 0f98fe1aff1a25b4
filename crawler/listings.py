"""Spiders for sources that list their members page by page."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawler.items import Value
from crawler.page_errors import DisallowedError, GoneError, LoginError, UnreadableError
from crawler.scheduling.listing_source import ListingSource
from crawler.scheduling.passes import ListingPass
from crawler.scheduling.source_spider import Job
from db.errors import MobiusError

JSON = {"Accept": "application/json"}


class ListingSpider(ListingSource):
    """Makes a pass over the listing at each seed. A subclass writes the methods of `ListingSource`."""

    def check_options(self) -> None:
        super().check_options()
        self.require_seeds()

    def require_seeds(self) -> None:
        """No source has a default server."""
        if not self.options.seeds.urls:
            raise MobiusError(f"The {self.name} spider has no seed. Give it {self.needs}.")

    def listings(self) -> Iterable[str]:
        """The seeds, in the form in which the other methods get them."""
        return (seed.partition("?")[0].rstrip("/") for seed in self.options.seeds.urls)

    def jobs(self) -> Iterable[Job]:
        self.pages_left = self.options.limit or float("inf")
        return (ListingPass(self, seed).visits() for seed in self.in_shard(dict.fromkeys(self.listings())))

    async def optional_json(self, url: str) -> dict[str, Any]:
        """A JSON object that not every server offers. A passing fault still raises: it says nothing either way."""
        try:
            body = (await self.download(Request(url, headers=JSON))).body
        except (DisallowedError, GoneError, LoginError):
            return {}
        try:
            return {**json.loads(body)}
        except (RecursionError, TypeError, ValueError) as error:
            raise UnreadableError("unreadable reply", url) from error


def json_list(response: Response, key: str | None = None) -> list[Any]:
    """The array that the reply is, or holds under a key."""
    found = json.loads(response.body)
    found = found[key] if key else found
    if not isinstance(found, list):
        raise UnreadableError("unreadable reply")
    return found


def text_values(record: Mapping[str, Any], labels: Mapping[str, str], verified: Iterable[str] = ()) -> list[Value]:
    """The fields of a record that hold text, each under the label given for its key."""
    filled = [key for key in labels if isinstance(record.get(key), str) and record[key].strip()]
    return [Value(labels[key], record[key], key in verified) for key in filled]
