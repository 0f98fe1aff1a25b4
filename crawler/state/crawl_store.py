"""One crawl's use of the database: what is due, and committing links together with progress."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from crawler.items import Doubt, Visit
from crawler.state.crawl_summary import Summary
from db.connections import is_sqlite
from db.engine import reading, writing
from db.stores import crawl_state
from db.tables.schema import now
from labeling.identities import aliases, settling, tombstones
from labeling.identities.keys import hashed
from labeling.intake import crawled, leads, runs
from labeling.intake.crawled import Profile
from labeling.sites import Account, page_key

URLS_AT_ONCE = 5_000
CACHE_KIB = 4_096  # SQLite's usual cache suits an import, and would make a long crawl grow with its database


class Store:
    """Starts a run, and adds what it stores to the summary."""

    def __init__(self, engine: sa.Engine, summary: Summary) -> None:
        self.engine, self.summary, self.source = engine, summary, summary.source
        self.aliased: set[str] = set()
        self.unsettled = 0
        with writing(engine) as connection:
            self.key = crawl_state.Keys(connection)
            self.pauses = crawl_state.pauses(connection)
            self.run = runs.start(connection, self.source, "crawl")
        summary.run = self.run.id

    def leads(self) -> Iterator[str]:
        """The pages that profiles and imports have named as their owner's website."""
        after = None
        with reading(self.engine) as connection:
            while rows := leads.page(connection, after, URLS_AT_ONCE):
                yield from (url for _, url in rows)
                after = rows[-1][0]

    def forgotten(self, owners: Iterable[Profile]) -> set[str]:
        """The addresses of those owners whom `forget` has erased. They are neither fetched nor noted."""
        with reading(self.engine) as connection:
            if not tombstones.count(connection):
                return set()
            addresses = {owner.key: owner.address for owner in owners}
            by_id = dict(zip(hashed(addresses).tolist(), addresses.values(), strict=True))
            return {by_id[target] for target in tombstones.buried(connection, by_id)}

    def due(self, urls: Sequence[str], read_before: datetime) -> tuple[list[str], int]:
        """The pages not read since a moment, each once and longest unvisited first, and the number of the others."""
        due, fresh, seen = dict[str, datetime](), 0, set[int]()
        with reading(self.engine) as connection:
            for start in range(0, len(urls), URLS_AT_ONCE):
                keys = [(self.key(page_key(url)), url) for url in urls[start : start + URLS_AT_ONCE]]
                visits = crawl_state.visits(connection, self.source, [key for key, _ in keys])
                for key, url in keys:
                    if key in seen:
                        continue
                    seen.add(key)
                    visited_at, read = visits.get(key, (datetime.min, False))
                    if read and visited_at >= read_before:
                        fresh += 1
                    else:
                        due[url] = visited_at
        return sorted(due, key=due.__getitem__), fresh

    def latest_pass(self, listing: str) -> crawl_state.Pass | None:
        """How far earlier runs came in a listing."""
        with reading(self.engine) as connection:
            return crawl_state.latest_pass(connection, self.source, self.key(listing))

    def absentees(self, listing: str, since: datetime) -> dict[str, Account]:
        """The owners with links who were found in a listing before a moment, but not since, by their addresses."""
        with reading(self.engine) as connection:
            return crawled.absentees(connection, self.run, listing, since)

    def count_seen(self, listing: str, since: datetime) -> int:
        """How many owners were found in a listing since a moment."""
        with reading(self.engine) as connection:
            return crawled.count_seen(connection, self.run, listing, since)

    def pause_left(self, host: str) -> float:
        """The seconds that remain of a pause which the host asked of an earlier run."""
        until = self.pauses.get(self.key(host)) if self.pauses else None
        return max(0.0, (until - now()).total_seconds()) if until else 0.0

    def remember_pause(self, host: str, seconds: float) -> None:
        """Store a pause at once: a run that is killed during it must not cut it short."""
        until = now() + timedelta(seconds=seconds)
        with writing(self.engine) as connection:
            crawl_state.save_pause(connection, self.key(host), until)

    def add_alias(self, web_host: str, handle_domain: str) -> None:
        """Record that a federated server's handles name another domain than its pages."""
        if web_host not in self.aliased:
            with writing(self.engine) as connection:
                aliases.add(connection, web_host, handle_domain)
            self.aliased.add(web_host)

    def commit(self, visits: Sequence[Visit]) -> None:
        """Store the links of some pages and the progress past them, in one transaction."""
        pages = {self.key(page_key(visit.page)): visit.read for visit in visits if visit.page}
        passes = [(visit.listing, visit.progress) for visit in visits if visit.listing and visit.progress]
        with writing(self.engine) as connection:
            if is_sqlite(connection):
                connection.exec_driver_sql(f"PRAGMA cache_size = -{CACHE_KIB}")
            held = self._held(connection, visits)
            seen = [profile for visit in visits if visit.page not in held for profile in visit.profiles]
            taken = crawled.take_profiles(connection, self.run, seen) if seen else None
            crawl_state.save_visits(connection, self.source, pages, set(held.values()))
            for listing, progress in dict(passes).items():
                crawl_state.save_pass(connection, self.source, self.key(listing), progress)
            absent = sum(
                crawled.retract_absent(connection, self.run, visit.listing, visit.absent_before)
                for visit in visits
                if visit.listing and visit.absent_before
            )
            self.unsettled += len(seen)
            if self.unsettled >= settling.OWNERS_AT_ONCE:  # so that little is left to do after Ctrl-C
                settling.settle(connection)
                self.unsettled = 0
        self.summary.retracted += absent
        self.summary.held += len(held)
        if taken:
            self.summary.links += taken.links
            self.summary.new_links += taken.new_links
            self.summary.retracted += taken.retracted
            self.summary.leads += taken.leads
            self.summary.dropped.update(taken.dropped)

    def _held(self, connection: sa.Connection, visits: Sequence[Visit]) -> dict[str, int]:
        """The addresses and keys of the pages that lack their owner's links for the first time."""
        doubted = [(visit.page, visit) for visit in visits if visit.page and visit.doubt is not Doubt.NEVER]
        if not doubted:
            return {}
        changes = crawled.kept_and_lost(connection, self.run, (visit.profiles[0] for _, visit in doubted))
        keys = {}
        for page, visit in doubted if changes else ():
            kept, lost = changes.get(visit.profiles[0].key, (0, 0))
            if lost and (not kept or visit.doubt is Doubt.IF_ANY_LOST):
                keys[page] = self.key(page_key(page))
        confirmed = crawl_state.held_pages(connection, self.source, list(keys.values())) if keys else ()
        return {page: key for page, key in keys.items() if key not in confirmed}

    def finish(self) -> None:
        """Close the run, which also brings identities up to date."""
        lost = {f"page lost: {reason}": count for reason, count in self.summary.lost.items()}
        with writing(self.engine) as connection:
            runs.count_drops(connection, self.run, {**lost, **self.summary.skipped})
            runs.finish(connection, self.run, self.summary.status, self.summary.counts())
