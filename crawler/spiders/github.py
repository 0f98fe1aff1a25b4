"""GitHub's users in order of sign-up: a hundred from the REST listing, then their links in one GraphQL query."""

import json
import os
import re
from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawler.items import Member, Page, Value
from crawler.listings import ListingSpider, json_list, text_values
from crawler.page_errors import PageError, RefusalError
from crawler.urls import endpoint_of, is_literal, origin_of
from db.errors import MobiusError
from labeling.sites import hosted_account

QUERY = """query($ids: [ID!]!) { nodes(ids: $ids) { __typename ... on User {
  login twitterUsername websiteUrl socialAccounts(first: 10) { nodes { provider url } } } } }"""
LABELS = {"twitterUsername": "twitter", "websiteUrl": "website"}
FEDERATED = ("MASTODON", "HOMETOWN")


class GithubSpider(ListingSpider):
    """The website and social accounts on each user's profile."""

    name = "github"
    needs = "the API's address, https://api.github.com, and a token with no scopes in GITHUB_TOKEN"
    terms = (
        "The Acceptable Use Policies open non-personal data to research, and limit personal data to purposes "
        "that its owner allowed. Linked usernames may be personal data: assess this first."
    )
    step = 100  # ids grow, so this passes over at most one page
    page_size = 100
    backoff = 60
    longest_wait = 3_900  # allowances are renewed hourly

    def check_options(self) -> None:
        super().check_options()
        seed, *others = set(self.listings())
        if not re.fullmatch(r"[!-~]+", os.environ.get("GITHUB_TOKEN", "").strip()):
            raise MobiusError("GITHUB_TOKEN holds no token. Create one with no scopes, and export it under that name.")
        if others:
            raise MobiusError("The github spider has several seeds, and a token is for one host. Give one seed.")
        if seed.startswith("http:") and not is_literal(endpoint_of(seed)[0]):
            raise MobiusError(f"The token would travel to {seed} unencrypted. Give the https address.")

    def credentials(self, url: str) -> dict[str, str]:
        is_api = origin_of(url) == origin_of(self.options.seeds.urls[0])
        return {"Authorization": f"Bearer {os.environ['GITHUB_TOKEN'].strip()}"} if is_api else {}

    def remedy(self, error: PageError) -> str | None:
        if "HTTP 401" in error.reason:
            return "GitHub does not accept GITHUB_TOKEN: it is mistyped, expired or revoked. Create a new one."
        return error.remedy

    def api_request(self, url: str, body: object = None) -> Request:
        """Scrapy removes the token from a redirect to any other scheme, host or port."""
        headers = self.credentials(url) | {"Accept": "application/json"}
        if body is None:
            return Request(url, headers=headers)
        return Request(
            url, method="POST", body=json.dumps(body), headers=headers | {"Content-Type": "application/json"}
        )

    def is_throttle(self, response: Response) -> bool:
        """GraphQL throttles under HTTP 200, and a secondary limit may come with no header."""
        if response.status == 403:
            return b"rate limit" in response.body.lower()
        return bool(re.search(rb'"type":\s*"RATE_LIMIT', response.body))

    def page_request(self, seed: str, cursor: str) -> Request:
        return self.api_request(f"{seed}/users?since={cursor}&per_page=100")

    async def read_page(self, response: Response, seed: str, cursor: str) -> Page:
        listed = json_list(response)
        rows = [row for row in listed if isinstance(row, dict) and isinstance(row.get("id"), int)]
        more = listed and b'rel="next"' in b" ".join(response.headers.getlist("Link"))
        users = [row for row in rows if row.get("type") == "User"]
        self.summary.skipped.update(["organisation or bot"] * (len(rows) - len(users)))
        records = (await self.profiles(seed, users) if users else []) + [None] * (len(listed) - len(rows))
        return Page(str(max(row["id"] for row in rows)) if more else None, records, size=len(listed))

    async def profiles(self, seed: str, users: list[dict[str, Any]]) -> list[Any]:
        """The users' profiles. One that came with an error is None: a part must not replace the whole."""
        query = {"query": QUERY, "variables": {"ids": [str(user.get("node_id")) for user in users]}}
        reply = json.loads((await self.download(self.api_request(f"{seed}/graphql", query))).body)
        errors = reply.get("errors") or ()
        nodes = (reply.get("data") or {}).get("nodes")
        faults = [error for error in errors if error.get("type") != "NOT_FOUND"]
        if faults and (nodes is None or (len(nodes) > 1 and not any(nodes))):
            message = str(faults[0].get("message")).replace(os.environ["GITHUB_TOKEN"].strip(), "…")
            shown = "".join(character if character.isprintable() else " " for character in message[:300])
            raise RefusalError("GraphQL error", f"{seed}/graphql", f'GitHub says: "{shown}"')
        nodes = list(reply["data"]["nodes"])
        for error in errors:
            if len(path := error.get("path") or []) > 1:
                gone = error.get("type") == "NOT_FOUND" and len(path) == 2
                nodes[path[1]] = {"login": users[path[1]].get("login"), "gone": True} if gone else None
        return nodes

    def read_member(self, record: Any, seed: str) -> Member:
        values = text_values(record, LABELS)
        for social in filter(None, (record.get("socialAccounts") or {}).get("nodes") or ()):
            if isinstance(social.get("url"), str):
                values.append(Value("mastodon" if social.get("provider") in FEDERATED else "", social["url"]))
        address = "https://github.com/" + record["login"]
        return Member(hosted_account(address, record["login"]), address, values, "gone" if "gone" in record else None)
