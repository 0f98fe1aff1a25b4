"""The tables of links, identities and datasets. docs/database.md describes them, and the views over them."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

# SQLite stores a table in the order of its primary key only if the key's type is spelled INTEGER.
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def now() -> datetime:
    """The present in UTC, without a zone, as every time is stored."""
    return datetime.now(UTC).replace(tzinfo=None)


def next_id(connection: sa.Connection, *columns: Any) -> int:
    """One more than any id in these columns. A sequence would skip one after a kill, and go back after a restore."""
    return 1 + max(int(connection.scalar(sa.select(sa.func.max(column))) or 0) for column in columns)


def _partial_index(name: str, column: str) -> sa.Index:
    filled = sa.text(f"{column} IS NOT NULL")
    return sa.Index(name, column, sqlite_where=filled, postgresql_where=filled)


class Base(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map = {str: sa.Text(), dict[str, Any]: sa.JSON(none_as_null=True)}  # noqa: RUF012


class Ledger(Base):
    """The one row of values that belong to the whole database."""

    __tablename__ = "ledger"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    secret: Mapped[bytes]
    last_identity: Mapped[int] = mapped_column(sa.BigInteger)
    links_version: Mapped[int] = mapped_column(sa.BigInteger)


class RunRow(Base):
    """One import or crawl."""

    __tablename__ = "runs"

    id: Mapped[int] = mapped_column(primary_key=True)
    source: Mapped[str]
    kind: Mapped[str]
    input: Mapped[str]
    status: Mapped[str]
    started_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]
    counts: Mapped[dict[str, Any]]
    quality: Mapped[dict[str, Any] | None]  # the counts by which a suspect run is told
    accepted: Mapped[bool] = mapped_column(server_default=sa.false())


class Drop(Base):
    """How many values a run dropped for one reason."""

    __tablename__ = "drops"

    run_id: Mapped[int] = mapped_column(sa.ForeignKey("runs.id"), primary_key=True)
    reason: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int] = mapped_column(sa.BigInteger)


# The next three tables take millions of rows at a time. Their ids are hashes of what they stand for, so a row is
# written without looking up another, and they have no foreign keys, which would be checked row by row.


class Target(Base):
    """An account, or a lead: that has the site `website`, its URL as the handle, and no username."""

    __tablename__ = "targets"
    __table_args__ = (_partial_index("ix_targets_lapsed", "lapsed"),)

    id: Mapped[int] = mapped_column(Id, primary_key=True, autoincrement=False)
    site: Mapped[str]
    handle: Mapped[str]
    username: Mapped[str | None]
    identity: Mapped[int | None] = mapped_column(sa.BigInteger)
    lapsed: Mapped[int | None] = mapped_column(sa.BigInteger)  # its identity, while none of that one's links count


class Owner(Base):
    """Whoever listed some accounts, as one source knows them: a profile, a home page or a group of rows."""

    __tablename__ = "owners"
    __table_args__ = tuple(_partial_index(f"ix_owners_{name}", name) for name in ("self_id", "page_id", "listing"))

    id: Mapped[int] = mapped_column(Id, primary_key=True, autoincrement=False)
    source: Mapped[str]
    self_id: Mapped[int | None] = mapped_column(sa.BigInteger)  # the target that a crawled owner is
    page_id: Mapped[int | None] = mapped_column(sa.BigInteger)  # the lead that its profile page would be
    address: Mapped[str]
    row: Mapped[int | None]
    host: Mapped[str | None]
    listing: Mapped[str | None]
    last_seen: Mapped[datetime]


class Link(Base):
    """An owner's claim to a target. `fault` says why it does not count, and is null if it does."""

    __tablename__ = "claims"
    __table_args__ = ({"sqlite_with_rowid": False},)

    owner_id: Mapped[int] = mapped_column(sa.BigInteger, primary_key=True)
    target_id: Mapped[int] = mapped_column(sa.BigInteger, primary_key=True, index=True)
    run_id: Mapped[int] = mapped_column(index=True)
    trust: Mapped[str]
    fault: Mapped[str | None]


class Unsettled(Base):
    """An owner whose links changed after identities were last brought up to date."""

    __tablename__ = "unsettled"

    owner_id: Mapped[int] = mapped_column(Id, primary_key=True, autoincrement=False)


class Alias(Base):
    """A federated server whose pages are on one host and whose handles name another."""

    __tablename__ = "aliases"

    host: Mapped[str] = mapped_column(primary_key=True)
    server: Mapped[str]


class Exclusion(Base):
    """A run, a host, or the link from an owner to a target, that the user does not trust."""

    __tablename__ = "exclusions"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[int | None] = mapped_column(sa.ForeignKey("runs.id"))
    host: Mapped[str | None]
    holder_id: Mapped[int | None] = mapped_column(sa.BigInteger)
    target_id: Mapped[int | None] = mapped_column(sa.BigInteger)
    description: Mapped[str]
    created_at: Mapped[datetime]


class Tombstone(Base):
    """The keyed hash of a forgotten target. Whoever lists a `personal` one is taken to be the forgotten person."""

    __tablename__ = "tombstones"

    digest: Mapped[bytes] = mapped_column(primary_key=True)
    personal: Mapped[bool]


class DatasetRow(Base):
    """A frozen dataset. Its pairs are in `dataset_parts`."""

    __tablename__ = "datasets"

    name: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str]
    seed: Mapped[int]
    test_share: Mapped[float] = mapped_column(sa.Double)
    selection: Mapped[dict[str, Any] | None]
    dropped: Mapped[dict[str, Any]]
    pairs: Mapped[int] = mapped_column(sa.BigInteger)
    identities: Mapped[int] = mapped_column(sa.BigInteger)
    automatic: Mapped[bool]
    amended: Mapped[bool]
    created_at: Mapped[datetime]
    links_version: Mapped[int | None] = mapped_column(sa.BigInteger)  # the ledger's, when a user built it


class DatasetPart(Base):
    """Consecutive pairs of a dataset, as a Parquet file."""

    __tablename__ = "dataset_parts"

    dataset: Mapped[str] = mapped_column(sa.ForeignKey("datasets.name"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    parquet: Mapped[bytes]
    sha256: Mapped[str | None]
