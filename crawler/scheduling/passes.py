"""Walking through a listing so that a rerun resumes, a bad page costs only itself, and absence counts only if sure."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from crawler.items import Page, Visit
from crawler.page_errors import GoneError, PageError, RefusalError, UnreadableError
from crawler.scheduling.listing_source import ListingSource
from crawler.scheduling.member_reader import FAULTS_IN_A_ROW, LimitError, MemberReader
from crawler.scheduling.source_spider import Job, parsing
from db.stores.crawl_state import Pass
from db.tables.schema import now
from labeling.sites import Dropped


class ListingPass(MemberReader):
    """One run's work on one listing."""

    def __init__(self, spider: ListingSource, seed: str) -> None:
        super().__init__(spider, seed)
        self.prepared = False
        self.met: set[int] = set()  # hashes of the pages and cursors so far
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
        except LimitError:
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
            self.lose(error)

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
        self.spend_page()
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
            self.lose(error)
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
            elsewhere |= self.absentees(self.progress.started_at)
        if elsewhere:
            yield Visit(self.profiles(listed), listing=self.seed, progress=self.progress)
            listed = []
            async for visit in self.own_pages(elsewhere, self.progress.started_at):
                yield visit
        lost = tuple(other for other in self.progress.lost if other != cursor) + (() if self.complete else (cursor,))
        whole = self.progress.whole and self.complete and not page.cut_off
        after = replace(self.progress, cursor=following, lost=lost, whole=whole)
        if following is None and whole:
            yield Visit(self.profiles(listed), listing=self.seed, progress=self.progress, urgent=True)
            async for visit in self._conclude(after, page, cursor):
                yield visit
        else:
            self.progress = after
            yield Visit(self.profiles(listed), listing=self.seed, progress=after)

    async def _conclude(self, ended: Pass, last: Page, cursor: str) -> Job:
        """End a whole pass. If it may have met an outage, only those whom an earlier pass missed too are retracted."""
        absent_before: datetime | None = ended.started_at
        holds_back = False
        if not self._ends_surely(last):
            if ended.held_since:  # their own profiles have the last word
                async for visit in self.own_pages(self.absentees(ended.held_since), ended.started_at, needed=False):
                    yield visit
                yield Visit(urgent=True)
            absent_before = ended.held_since if self.complete else None
            holds_back = self._hold_back(absent_before, cursor)
        self.progress = replace(ended, held_since=ended.started_at if holds_back else None)
        yield Visit(listing=self.seed, progress=self.progress, absent_before=absent_before)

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
