"""Turning a listing's members into profiles, and fetching those that have a page of their own."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from crawler.items import Member, Visit
from crawler.page_errors import DisallowedError, GoneError, LoginError, PageError, RefusalError
from crawler.scheduling.listing_source import ListingSource
from crawler.scheduling.source_spider import MOST_VALUES, Job, parsing
from labeling.intake.crawled import Profile
from labeling.sites import Account, Dropped

FAULTS_IN_A_ROW = 5


class LimitError(Exception):
    """The crawl has read as many pages as --limit allows."""


class MemberReader:
    """Reads the members of one listing."""

    def __init__(self, spider: ListingSource, seed: str) -> None:
        self.spider, self.seed, self.summary = spider, seed, spider.summary
        self.url = seed  # of the latest request
        self.complete = True  # whether every member of the present page was read
        self.reached: set[Account | Dropped] = set()  # in a capped listing; the latest are not stored yet

    def absentees(self, since: datetime) -> dict[str, tuple[Account, Member]]:
        """The members not found since a moment, whose own profiles can be asked for."""
        return {
            address: (account, Member(account, address, profile=request))
            for address, account in self.spider.store.absentees(self.seed, since).items()
            if account not in self.reached
            and (request := self.spider.profile_request(account.username, address, self.seed))
        }

    async def own_pages(self, members: dict[str, tuple[Account, Member]], since: datetime, needed: bool = True) -> Job:
        """Read the profiles not read since a moment. Unless they are `needed`, a server may lack the route."""
        self.spider.pages_left += 1  # or a small --limit would be spent on the way to them
        forgotten = self.spider.store.forgotten(Profile(url, (), account) for url, (account, _) in members.items())
        self.summary.skipped.update(["forgotten"] * len(forgotten))
        due, _ = self.spider.store.due([url for url in members if url not in forgotten], since)
        refusals = 0
        for address in due:
            try:
                yield Visit(self.profiles([await self._own_page(members[address][1])]), page=address)
                refusals = 0
            except PageError as error:
                if isinstance(error, LoginError) and not needed:
                    return
                refusals += isinstance(error, RefusalError) or not needed
                if refusals >= FAULTS_IN_A_ROW:
                    raise
                self.lose(error)
                self.complete = False
                yield Visit(page=address, read=False)

    async def _own_page(self, member: Member) -> Member:
        assert member.profile
        self.spend_page()
        self.url = member.profile.url
        try:
            response = await self.spider.download(member.profile)
        except (DisallowedError, GoneError) as error:
            if error.redirected:  # as to a page of maintenance
                raise PageError(f"redirect to a page that is {error.reason}") from error
            return replace(member, opt_out=error.reason)
        with parsing():
            member = self.spider.read_profile(response, member, self.seed)
        self.summary.pages += 1
        return member

    def profiles(self, members: Iterable[Member]) -> list[Profile]:
        """What to store of the members. Those who are left out are counted."""
        profiles = []
        for member in {(member.account, member.address): member for member in members}.values():
            if isinstance(member.account, Dropped):
                self.summary.skipped[f"member left out: {member.account.reason}"] += 1
                continue
            if opt_out := member.opt_out or ("too many links" if len(member.values) > MOST_VALUES else None):
                self.summary.skipped[opt_out] += 1
            profiles.append(Profile(member.address, () if opt_out else member.values, member.account, self.seed))
        self.summary.profiles += len(profiles)
        return profiles

    def lose(self, error: PageError) -> None:
        """Count a lost page."""
        self.spider.lose(error, error.address or self.url)

    def spend_page(self) -> None:
        """Count a page towards --limit."""
        if self.spider.pages_left < 1:
            raise LimitError
        self.spider.pages_left -= 1
