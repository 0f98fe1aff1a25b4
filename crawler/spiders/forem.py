"""DEV and other Forem communities, which list their authors through their articles."""

import json
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response

from crawler.items import Member, Page
from crawler.listings import ListingSpider, json_list, text_values
from labeling.sites import hosted_account

API = {"Accept": "application/vnd.forem.api-v1+json"}
LABELS = {"github_username": "github", "twitter_username": "twitter", "website_url": "website"}


class ForemSpider(ListingSpider):
    """The GitHub and X handles and the website of each author."""

    name = "forem"
    needs = "the address of each community, such as https://dev.to"
    terms = "Each community's own. DEV's are reported to allow only personal, non-commercial viewing: ask first."
    delay = 2.0  # 30 requests a minute
    first_cursor = "1"
    step = 1
    capped = True
    cap_status = 401  # some versions want an API key for late pages

    def page_request(self, seed: str, cursor: str) -> Request:
        return Request(f"{seed}/api/articles/latest?page={cursor}&per_page=1000", headers=API)

    async def read_page(self, response: Response, seed: str, cursor: str) -> Page:
        articles = json_list(response)
        return Page(str(int(cursor) + 1) if articles else None, articles)

    def read_member(self, record: Any, seed: str) -> Member:
        user = record["user"]
        values = text_values(user, LABELS, verified=["github_username"])  # filled in by signing in with GitHub
        return Member(hosted_account(seed, user["username"]), f"{seed}/{user['username']}", values)

    def profile_request(self, username: str, address: str, seed: str) -> Request:
        return Request(f"{seed}/api/users/by_username?url={quote(username, safe='')}", headers=API)

    def read_profile(self, response: Response, member: Member, seed: str) -> Member:
        return replace(member, values=self.read_member({"user": json.loads(response.body)}, seed).values)
