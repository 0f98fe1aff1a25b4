"""What a pass over a listing asks of its spider."""

from typing import Any, ClassVar

from scrapy import Request
from scrapy.http import Response

from crawler.items import Member, Page
from crawler.scheduling.source_spider import SourceSpider


class ListingSource(SourceSpider):
    """How to ask for the pages of one service, and how to read them."""

    first_cursor: ClassVar[str] = "0"
    step: ClassVar[int | None]  # what leads from a numeric cursor past a page that was lost
    capped: ClassVar[bool] = False  # whether the service hides the end of a long listing
    cap_status: ClassVar[int | None] = None  # the refusal with which it does so, if its last page is not known
    page_size: ClassVar[int] = 0  # of a full page, where every server has the same
    pages_left: float  # of --limit, shared by all listings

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

    def profile_request(self, username: str, address: str, seed: str) -> Request | None:
        """The request for the profile of a member whom the listing no longer shows. A `capped` source needs it."""
        return None

    def read_profile(self, response: Response, member: Member, seed: str) -> Member:
        """The member with the values, or the opt-out, that their own page gives."""
        raise NotImplementedError
