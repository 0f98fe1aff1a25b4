"""Walking through a listing so that a rerun resumes, a bad page costs only itself, and absence counts only if sure."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from crawler.items import Member, Page, Visit
from crawler.page_errors import DisallowedError, GoneError, LoginError, PageError, RefusalError, UnreadableError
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
        self.largest_page, self.met_short_page = 0, False

    async def visits(self) -> Job:
        """Finish the pass that an earlier run began. Then, if that pass is older than --max-age, make a new one.

        So does the run after a pass that held back, but never the same run: an outage would confirm itself.
        """
        earlier = self.spider.store.latest_pass(self.seed)
        stale = not earlier or earlier.held or earlier.started_at < self.spider.stale_before
        self.summary.fresh += bool(earlier and not stale and earlier.cursor is None)
        try:
            if earlier and (earlier.cursor is not None or not stale):
                async for visit in self._continue(earlier, retry=() if stale else earlier.lost):
                    yield visit
                earlier, stale = self.progress, stale and not self.progress.held
            if stale:
                fresh = Pass(now(), self.spider.first_cursor, held_since=earlier.held_since if earlier else None)
                async for visit in self._continue(fresh, retry=()):
                    yield visit
        except _LimitError:
            self.summary.reached_limit = True

    async def _continue(self, progress: Pass, retry: Iterable[str]) -> Job:
        self.progress = progress
        self.met.clear()
        self.reached.clear()
        self.largest_page, self.met_short_page = 0, False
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
            if error.status and error.status == self.spider.cap_status and cursor != self.spider.first_cursor:
                return Page(None, cut_off=True)
            if isinstance(error, RefusalError | GoneError):
                raise
            self._lose(error)
            self.spider.pages_left += 1  # or a small --limit would never get past it
            return None
        self.summary.pages += 1
        if (fingerprint := hash(response.body)) in self.met or hash(page.next) in self.met:
            self.summary.lose(self.url, "listing repeats itself")
            return replace(page, next=None, cut_off=True)
        if size := page.size or len(page.records):
            self.met_short_page = size < (self.largest_page or self.spider.page_size)
            self.largest_page = max(self.largest_page, size)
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
            # Absence from a listing that is cut off proves nothing, so those whom it once held are visited instead.
            elsewhere |= self._absentees(self.progress.started_at)
        if elsewhere:
            yield Visit(self._profiles(listed), listing=self.seed, progress=self.progress)
            listed = []
            async for visit in self._own_pages(elsewhere):
                yield visit
        lost = tuple(other for other in self.progress.lost if other != cursor) + (() if self.complete else (cursor,))
        whole = self.progress.whole and self.complete and not page.cut_off
        profiles, held_since, absent_before = self._profiles(listed), self.progress.held_since, None
        if following is None and whole:
            yield Visit(profiles, listing=self.seed, progress=self.progress, urgent=True)
            profiles = []
            if self._ends_surely(page):
                absent_before, held_since = self.progress.started_at, None
            else:
                if held_since:  # those who are missing for the second time, unless their own profiles say otherwise
                    async for visit in self._own_pages(self._absentees(held_since), needed=False):
                        yield visit
                    yield Visit(urgent=True)
                absent_before = held_since if self.complete else None
                held_since = self.progress.started_at if self._hold_back(absent_before, cursor) else None
        self.progress = replace(self.progress, cursor=following, lost=lost, whole=whole, held_since=held_since)
        yield Visit(profiles, listing=self.seed, progress=self.progress, absent_before=absent_before)

    def _ends_surely(self, last: Page) -> bool:
        """Whether absence is good evidence. An empty page after a full one may be an outage, as may mass absence."""
        if not (last.size or last.records or self.met_short_page):
            return False
        store, since = self.spider.store, self.progress.started_at
        return len(store.absentees(self.seed, since)) <= store.count_seen(self.seed, since)

    def _hold_back(self, absent_before: datetime | None, cursor: str) -> bool:
        """Count the absent members whose links stay, and say whether the next run should look again."""
        store = self.spider.store
        held = len(store.absentees(self.seed, self.progress.started_at))
        held -= len(store.absentees(self.seed, absent_before)) if absent_before else 0
        self.summary.held += held
        if is_empty := cursor == self.spider.first_cursor and not self.largest_page:
            self.summary.skipped["empty listing"] += 1
        return bool(held) or is_empty

    def _absentees(self, since: datetime) -> dict[str, tuple[Account, Member]]:
        """The members not found since a moment, whose own profiles can be asked for."""
        return {
            address: (account, Member(account, address, profile=request))
            for address, account in self.spider.store.absentees(self.seed, since).items()
            if account not in self.reached
            and (request := self.spider.profile_request(account.username, address, self.seed))
        }

    async def _own_pages(self, members: dict[str, tuple[Account, Member]], needed: bool = True) -> Job:
        """Read the profiles that this pass has not read yet. Unless they are `needed`, a server may lack the route."""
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
                if isinstance(error, LoginError) and not needed:
                    return
                refusals += isinstance(error, RefusalError) or not needed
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
            if error.redirected:  # as to a page of maintenance
                raise PageError(f"redirect to a page that is {error.reason}") from error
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
        self.spider.lose(error, error.address or self.url)

    def _spend_page(self) -> None:
        if self.spider.pages_left < 1:
            raise _LimitError
        self.spider.pages_left -= 1
