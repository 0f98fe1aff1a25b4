"""Walking through a listing so that a rerun resumes, a bad page costs only itself, and absence counts only if sure."""

from collections.abc import Iterable
from dataclasses import replace

from crawler.items import Member, Page, Visit
from crawler.page_errors import DisallowedError, GoneError, PageError, RefusalError, UnreadableError
from crawler.scheduling.listing_source import ListingSource
from crawler.scheduling.source_spider import MOST_VALUES, Job, parsing
from db.stores.crawl_state import Pass
from db.tables.schema import now
from labeling.intake.crawled import Profile
from labeling.sites import Account, Dropped

FAULTS_IN_A_ROW = 5


class _LimitError(Exception):
    pass


class ListingPass:
    """One run's work on one listing."""

    def __init__(self, spider: ListingSource, seed: str) -> None:
        self.spider, self.seed, self.summary = spider, seed, spider.summary
        self.url = seed  # of the latest request
        self.prepared = False
        self.met: set[int] = set()  # hashes of the pages and cursors so far
        self.reached: set[Account | Dropped] = set()  # in a capped listing; the latest are not stored yet

    async def visits(self) -> Job:
        """Finish the pass that an earlier run began. Then, if that pass is older than --max-age, make a new one."""
        earlier = self.spider.store.latest_pass(self.seed)
        stale = not earlier or earlier.started_at < self.spider.stale_before
        self.summary.fresh += bool(earlier and not stale and earlier.cursor is None)
        try:
            if earlier and (earlier.cursor is not None or not stale):
                async for visit in self._continue(earlier, retry=() if stale else earlier.lost):
                    yield visit
            if stale:
                async for visit in self._continue(Pass(now(), self.spider.first_cursor), retry=()):
                    yield visit
        except _LimitError:
            self.summary.reached_limit = True

    async def _continue(self, progress: Pass, retry: Iterable[str]) -> Job:
        self.progress = progress
        self.met.clear()
        self.reached.clear()
        try:
            async for visit in self._onward():
                yield visit
            for cursor in retry:
                self.met.clear()
                if page := await self._fetch(cursor):
                    async for visit in self._take(page, cursor, self.progress.cursor):
                        yield visit
        except PageError as error:
            self._lose(error)

    async def _onward(self) -> Job:
        """A failed page is stepped over only once a later one succeeds: until then the server may just be down."""
        cursor, failed = self.progress.cursor, list[str]()
        while cursor is not None and len(failed) < FAULTS_IN_A_ROW:
            if page := await self._fetch(cursor):
                if failed:
                    self.progress = replace(
                        self.progress, cursor=cursor, lost=(*self.progress.lost, *failed), whole=False
                    )
                async for visit in self._take(page, cursor, page.next):
                    yield visit
                cursor, failed = page.next, []
            else:
                failed.append(cursor)
                cursor = str(int(cursor) + self.spider.step) if self.spider.step else None

    async def _fetch(self, cursor: str) -> Page | None:
        """A page, or None if it is lost. A refusal, or a listing that is not there, ends the walk."""
        self._spend_page()
        request = self.spider.page_request(self.seed, cursor)
        self.url = request.url
        if not self.prepared:
            with parsing():
                await self.spider.prepare(self.seed)
            self.prepared = True
        try:
            response = await self.spider.download(request)
            with parsing():
                page = await self.spider.read_page(response, self.seed, cursor)
        except PageError as error:
            if isinstance(error, RefusalError | GoneError):
                raise
            self._lose(error)
            self.spider.pages_left += 1  # or a small --limit would never get past it
            return None
        self.summary.pages += 1
        if (fingerprint := hash(response.body)) in self.met or hash(page.next) in self.met:
            self.summary.lose(self.url, "listing repeats itself")
            return replace(page, next=None, cut_off=True)
        if page.next is not None:
            self.met |= {fingerprint, hash(cursor)}
        return page

    async def _take(self, page: Page, cursor: str, following: str | None) -> Job:
        """Yield a page's members, and only then the progress past it."""
        self.complete = True
        listed, elsewhere = [], {}
        for record in page.records:
            try:
                with parsing():
                    member = self.spider.read_member(record, self.seed)
            except UnreadableError:
                self.summary.skipped["unreadable entry"] += 1
                self.complete = False
                continue
            if self.spider.capped:
                self.reached.add(member.account)
            if member.profile and not isinstance(member.account, Dropped):
                elsewhere[member.address] = (member.account, member)
            else:
                listed.append(member)
        if page.cut_off and self.spider.capped:
            elsewhere |= self._past_the_cap()
        if elsewhere:
            yield Visit(self._profiles(listed), listing=self.seed, progress=self.progress)
            listed = []
            async for visit in self._own_pages(elsewhere):
                yield visit
        lost = tuple(other for other in self.progress.lost if other != cursor) + (() if self.complete else (cursor,))
        whole = self.progress.whole and self.complete and not page.cut_off
        self.progress = replace(self.progress, cursor=following, lost=lost, whole=whole)
        yield Visit(self._profiles(listed), listing=self.seed, progress=self.progress)

    def _past_the_cap(self) -> dict[str, tuple[Account, Member]]:
        """Absence from a listing that is cut off proves nothing, so those whom it once held are visited instead."""
        request = self.spider.profile_request
        return {
            address: (account, Member(account, address, profile=request(account.username, address, self.seed)))
            for address, account in self.spider.store.absentees(self.seed, self.progress.started_at).items()
            if account not in self.reached
        }

    async def _own_pages(self, members: dict[str, tuple[Account, Member]]) -> Job:
        """Read the profiles that this pass has not read yet."""
        self.spider.pages_left += 1  # or a small --limit would be spent on the way to them
        forgotten = self.spider.store.forgotten(Profile(url, (), account) for url, (account, _) in members.items())
        self.summary.skipped.update(["forgotten"] * len(forgotten))
        due, _ = self.spider.store.due([url for url in members if url not in forgotten], self.progress.started_at)
        refusals = 0
        for address in due:
            try:
                yield Visit(self._profiles([await self._own_page(members[address][1])]), page=address)
                refusals = 0
            except PageError as error:
                refusals += isinstance(error, RefusalError)
                if refusals >= FAULTS_IN_A_ROW:
                    raise
                self._lose(error)
                self.complete = False
                yield Visit(page=address, read=False)

    async def _own_page(self, member: Member) -> Member:
        assert member.profile
        self._spend_page()
        self.url = member.profile.url
        try:
            response = await self.spider.download(member.profile)
        except (DisallowedError, GoneError) as error:
            return replace(member, opt_out=error.reason)
        with parsing():
            member = self.spider.read_profile(response, member, self.seed)
        self.summary.pages += 1
        return member

    def _profiles(self, members: Iterable[Member]) -> list[Profile]:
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

    def _lose(self, error: PageError) -> None:
        self.summary.lose(error.address or self.url, error.reason)

    def _spend_page(self) -> None:
        if self.spider.pages_left < 1:
            raise _LimitError
        self.spider.pages_left -= 1
