"""Counts of what the database holds, what it left out and why, and the latest runs."""

from typing import Any

import sqlalchemy as sa

from db.tables.schema import DatasetRow, Drop, Exclusion, Link, Owner, RunRow, Target
from labeling.intake.suspects import suspects

RECENT_RUNS = 10


def stats(connection: sa.Connection) -> dict[str, Any]:
    """Plain values. `links`, here and under `sources`, are those to accounts that count."""

    def rows(query: sa.Select[*tuple[Any, ...]]) -> list[dict[str, Any]]:
        return [dict(row) for row in connection.execute(query).mappings()]

    def count(query: sa.Select[*tuple[Any, ...]]) -> int:
        return connection.execute(sa.select(sa.func.count()).select_from(query.subquery())).scalar_one()

    usable = Target.identity.is_not(None)
    accounts = sa.func.count().label("accounts")
    sites = rows(sa.select(Target.site, accounts).where(usable).group_by(Target.site))
    sizes = sa.select(accounts).where(usable).group_by(Target.identity).subquery()
    identities, linked = connection.execute(
        sa.select(sa.func.count(), sa.func.count().filter(sizes.c.accounts > 1))
    ).one()
    sources = rows(_by_source())
    faults = sa.select(Link.fault, sa.func.count()).where(Link.fault.is_not(None)).group_by(Link.fault)
    return {
        "identities": identities,
        "identities_with_several_accounts": linked,
        "accounts": sum(site["accounts"] for site in sites),
        "links": sum(source["links"] for source in sources),
        "leads": sum(source["leads"] for source in sources),
        "datasets": count(sa.select(DatasetRow.name)),
        "exclusions": count(sa.select(Exclusion.id)),
        "sources": sorted(sources, key=lambda row: (-row["links"], row["source"])),
        "sites": sorted(sites, key=lambda row: (-row["accounts"], row["site"])),
        "dropped": _largest_first(connection.execute(_drops())),
        "not_counted": _largest_first(connection.execute(faults)),
        "runs": rows(_recent_runs()),
        "suspect_runs": suspects(connection),
    }


def _by_source() -> sa.Select[*tuple[Any, ...]]:
    return (
        sa.select(
            Owner.source,
            sa.func.count(Target.identity.distinct()).label("identities"),
            sa.func.count(Target.username).label("links"),
            sa.func.count().filter(Target.username.is_(None)).label("leads"),
        )
        .join(Link, Link.owner_id == Owner.id)
        .join(Target, Target.id == Link.target_id)
        .where(Link.fault.is_(None))
        .group_by(Owner.source)
    )


def _drops() -> sa.Select[*tuple[Any, ...]]:
    """Importing the same files again drops the same values, so only their latest import is counted."""
    latest = sa.select(sa.func.max(RunRow.id)).group_by(RunRow.source, RunRow.input)
    counted = sa.select(RunRow.id).where((RunRow.kind == "crawl") | RunRow.id.in_(latest))
    return sa.select(Drop.reason, sa.func.sum(Drop.count)).where(Drop.run_id.in_(counted)).group_by(Drop.reason)


def _recent_runs() -> sa.Select[*tuple[Any, ...]]:
    recent = sa.select(RunRow).order_by(RunRow.id.desc()).limit(RECENT_RUNS).subquery()
    links = sa.select(sa.func.count()).where(Link.run_id == recent.c.id)
    dropped = sa.select(sa.cast(sa.func.sum(Drop.count), sa.BigInteger)).where(Drop.run_id == recent.c.id)
    return sa.select(
        recent,
        links.scalar_subquery().label("new_links_and_leads"),
        sa.func.coalesce(dropped.scalar_subquery(), 0).label("dropped"),
        sa.exists().where(Exclusion.run_id == recent.c.id).label("excluded"),
    ).order_by(recent.c.id.desc())


def _largest_first(counts: sa.Result[*tuple[Any, ...]]) -> dict[str, int]:
    return {reason: int(count) for reason, count in sorted(counts, key=lambda row: (-row[1], row[0]))}
