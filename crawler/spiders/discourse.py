"""A Discourse forum's member directory and profiles.

Discourse sends `noindex` with every profile, so that header is not a member's wish. robots.txt and
`profile_hidden` decide instead.
"""

import json
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Response

from crawler.items import Member, Page
from crawler.listings import JSON, ListingSpider, json_list, text_values
from crawler.page_errors import DisallowedError, PageError
from crawler.pages.profile_fields import is_refusal, opt_out_tag
from labeling.sites import Dropped, hosted_account, is_website_label, site_named

PAGE_SIZE, LAST_PAGE = 50, 10
OPT_OUTS = {"profile_hidden": "hidden", "suspended_till": "suspended", "silenced_till": "silenced"}


class DiscourseSpider(ListingSpider):
    """Each member's website, and the custom profile fields that the forum has named after a site."""

    name = "discourse"
    needs = "the address of each forum, such as https://forum.example"
    terms = "Each forum's own, at /tos. The directory shows at most 550 members."
    step = 1
    capped = True
    page_size = PAGE_SIZE

    @cached_property
    def field_names(self) -> dict[str, dict[str, str]]:
        """For each forum, the names of its custom fields by their numbers."""
        return {}

    async def prepare(self, seed: str) -> None:
        fields = (await self.optional_json(f"{seed}/site.json")).get("user_fields") or ()
        names = {str(field.get("id")): str(field.get("name")) for field in fields if isinstance(field, dict)}
        self.field_names[seed] = {
            key: name for key, name in names.items() if site_named(name) or is_website_label(name)
        }

    def remedy(self, error: PageError) -> str | None:
        if isinstance(error, DisallowedError) and str(error.address).endswith("/u/"):
            return "The forum's robots.txt forbids its profiles, as Discourse's did until 2025. Leave that forum alone."
        return None

    def page_request(self, seed: str, cursor: str) -> Request:
        url = f"{seed}/directory_items.json?period=all&page={cursor}"
        return Request(url, headers=JSON, meta={"robots_must_allow": f"{seed}/u/"})

    async def read_page(self, response: Response, seed: str, cursor: str) -> Page:
        items = json_list(response, "directory_items")
        last = not items or int(cursor) >= LAST_PAGE
        return Page(None if last else str(int(cursor) + 1), items, cut_off=last and len(items) >= PAGE_SIZE)

    def read_member(self, record: Any, seed: str) -> Member:
        name = record["user"]["username"]
        address = f"{seed}/u/{quote(name, safe='')}"
        if (record["user"].get("id") or 0) < 0:
            return Member(Dropped("system account"), address)
        return Member(hosted_account(seed, name), address, profile=self.profile_request(name, address, seed))

    def profile_request(self, username: str, address: str, seed: str) -> Request:
        return Request(f"{address}.json", headers=JSON)

    def read_profile(self, response: Response, member: Member, seed: str) -> Member:
        user = json.loads(response.body)["user"]
        values = text_values(user, {"website": "website"})
        values += text_values(user.get("user_fields") or {}, self.field_names[seed])
        opt_out = next((why for key, why in OPT_OUTS.items() if user.get(key)), opt_out_tag(user.get("bio_raw")))
        return replace(member, values=[value for value in values if not is_refusal(value.text)], opt_out=opt_out)
