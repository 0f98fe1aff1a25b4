"""How far each crawl has come. Pages, listings and hosts are known by a keyed hash, never by their address."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from urllib.parse import unquote_plus

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from db.bulk import among
from db.tables.schema import Base, Id, Ledger, now


class CrawledPage(Base):
    """The last visit to a home page or a profile. One that was not `read` is tried again by the next run.

    `held` says that the page lacked its owner's links, and that they were kept until a second visit confirms it.
    """

    __tablename__ = "crawl_pages"

    key: Mapped[int] = mapped_column(Id, primary_key=True, autoincrement=False)
    source: Mapped[str] = mapped_column(primary_key=True)
    visited_at: Mapped[datetime]
    read: Mapped[bool]
    held: Mapped[bool] = mapped_column(server_default=sa.false())

    __table_args__ = ({"sqlite_with_rowid": False},)


class CrawledListing(Base):
    """The latest pass over a listing."""

    __tablename__ = "crawl_listings"

    key: Mapped[int] = mapped_column(Id, primary_key=True, autoincrement=False)
    source: Mapped[str] = mapped_column(primary_key=True)
    started_at: Mapped[datetime]
    cursor: Mapped[str | None]
    lost: Mapped[list[str]] = mapped_column(sa.JSON)
    whole: Mapped[bool]
    held_since: Mapped[datetime | None]


class Pause(Base):
    """A host that asked to be left alone for a while."""

    __tablename__ = "crawl_pauses"

    key: Mapped[int] = mapped_column(Id, primary_key=True, autoincrement=False)
    until: Mapped[datetime]


@dataclass(frozen=True)
class Pass:
    """One walk through a listing, which may take several runs.

    `cursor` names the next page, and is None at the end. `lost` names the pages to try again. `whole` says that
    every member so far was seen, which is what makes an absence count. `held_since` is the start of the latest pass
    whose absent members were kept, because it may have met an outage.
    """

    started_at: datetime
    cursor: str | None
    lost: tuple[str, ...] = ()
    whole: bool = True
    held_since: datetime | None = None

    @property
    def held(self) -> bool:
        """Whether this very pass held back, so that the next run should make another."""
        return self.held_since == self.started_at


class Keys:
    """Turns an address into its key in one database."""

    def __init__(self, connection: sa.Connection) -> None:
        self._secret = connection.execute(sa.select(Ledger.secret)).scalar_one()

    def __call__(self, address: str) -> int:
        digest = hashlib.blake2b(address.encode(errors="replace"), digest_size=8, key=self._secret, person=b"crawl")
        return int.from_bytes(digest.digest(), signed=True)


def visits(connection: sa.Connection, source: str, keys: Collection[int]) -> dict[int, tuple[datetime, bool]]:
    """When each page was last visited, and whether it was read then."""
    query = sa.select(CrawledPage.key, CrawledPage.visited_at, CrawledPage.read)
    rows = connection.execute(query.where(CrawledPage.source == source, among(connection, CrawledPage.key, keys)))
    return {key: (visited_at, read) for key, visited_at, read in rows}


def held_pages(connection: sa.Connection, source: str, keys: Collection[int]) -> set[int]:
    """Those of the pages at whose last visit links were held."""
    held = CrawledPage.source == source, among(connection, CrawledPage.key, keys), CrawledPage.held
    return set(connection.scalars(sa.select(CrawledPage.key).where(*held)))


def save_visits(connection: sa.Connection, source: str, read: Mapping[int, bool], held: Collection[int] = ()) -> None:
    """Note that these pages were visited just now."""
    if read:
        old = sa.delete(CrawledPage).where(CrawledPage.source == source, among(connection, CrawledPage.key, read))
        connection.execute(old)
        rows = [{"key": key, "read": read[key] and key not in held, "held": key in held} for key in sorted(read)]
        connection.execute(sa.insert(CrawledPage).values(source=source, visited_at=now()), rows)


def latest_pass(connection: sa.Connection, source: str, key: int) -> Pass | None:
    """The pass over a listing that was begun last."""
    row = connection.execute(sa.select(CrawledListing).filter_by(source=source, key=key)).first()
    return Pass(row.started_at, row.cursor, tuple(row.lost), row.whole, row.held_since) if row else None


def save_pass(connection: sa.Connection, source: str, key: int, progress: Pass) -> None:
    """Note how far the pass over a listing has come."""
    connection.execute(sa.delete(CrawledListing).filter_by(source=source, key=key))
    connection.execute(sa.insert(CrawledListing).values(source=source, key=key, **asdict(progress)))


def pauses(connection: sa.Connection) -> dict[int, datetime]:
    """Until when each paused host wants no request."""
    return dict(connection.execute(sa.select(Pause.key, Pause.until).where(Pause.until > now())).all())


def save_pause(connection: sa.Connection, key: int, until: datetime) -> None:
    """Note a pause, so that the next run keeps to it too."""
    connection.execute(sa.delete(Pause).where((Pause.key == key) | (Pause.until < now())))
    connection.execute(sa.insert(Pause).values(key=key, until=until))


def erase(connection: sa.Connection, addresses: Iterable[str], usernames: Collection[str] = ()) -> None:
    """Erase the visits to these pages, given by their page keys, and any pass whose place is marked by a username."""
    keys = list(map(Keys(connection), addresses))
    connection.execute(sa.delete(CrawledPage).where(among(connection, CrawledPage.key, keys)))
    for listing in connection.execute(sa.select(CrawledListing)).all():
        urls = unquote_plus(" ".join(cursor for cursor in (listing.cursor or "", *listing.lost) if "/" in cursor))
        if any(re.search(rf"(?<!\w){re.escape(username)}(?!\w)", urls, re.IGNORECASE) for username in usernames):
            connection.execute(sa.delete(CrawledListing).filter_by(source=listing.source, key=listing.key))
