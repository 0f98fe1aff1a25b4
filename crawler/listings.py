"""Spiders for sources that list their members page by page."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from scrapy import Request
from scrapy.http import Response

from crawler.base import Job, SourceSpider
from crawler.errors import DisallowedError, GoneError, LoginError, UnreadableError
from crawler.items import Member, Page, Value
from crawler.passes import Walk
from db.errors import MobiusError

JSON = {"Accept": "application/json"}


class ListingSpider(SourceSpider):
    """A subclass says how to ask for a page and how to read it. `crawler.passes` walks through the pages."""

    first_cursor: ClassVar[str] = "0"
    step: ClassVar[int | None]  # what leads from a numeric cursor past a page that was lost
    capped: ClassVar[bool] = False  # whether the service hides the end of a long listing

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
        return (Walk(self, seed).visits() for seed in self.in_shard(dict.fromkeys(self.listings())))

    async def prepare(self, seed: str) -> None:
        """Learn what is needed before the first page."""

    def page_request(self, seed: str, cursor: str) -> Request:
        """The request for one page of the listing."""
        raise NotImplementedError

    async def read_page(self, response: Response, seed: str, cursor: str) -> Page:
        """What that page holds."""
        raise NotImplementedError

    def read_member(self, record: Any, seed: str) -> Member:
        """One of a page's `records`."""
        raise NotImplementedError

    def profile_request(self, username: str, address: str, seed: str) -> Request:
        """For a `capped` source, the request for the profile of a member whom the listing no longer reaches."""
        raise NotImplementedError

    def read_profile(self, response: Response, member: Member, seed: str) -> Member:
        """The member with the values, or the opt-out, that their own page gives."""
        raise NotImplementedError

    async def optional_json(self, url: str) -> dict[str, Any]:
        """A JSON object that not every server offers. A passing fault still raises: it says nothing either way."""
        try:
            body = (await self.download(Request(url, headers=JSON))).body
        except (DisallowedError, GoneError, LoginError):
            return {}
        try:
            return json.loads(body) if body.lstrip().startswith(b"{") else {}
        except ValueError as error:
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
