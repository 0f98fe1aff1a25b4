"""Keeping the stored identities true to the links, by judging again only the neighbourhood of what changed."""

import logging
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from db import bulk
from db.tables.schema import Exclusion, Ledger, Link, Owner, Target, Unsettled
from labeling.identities import numbering
from labeling.identities.hosts import owners_on
from labeling.identities.trust import Fault, Mask, judge

log = logging.getLogger(__name__)

OWNERS_AT_ONCE = 20_000


def unsettle(connection: sa.Connection, owners: sa.ColumnElement[bool]) -> None:
    """Note that the links of the owners who meet this condition have changed, or how far they are trusted."""
    waiting = sa.exists().where(Unsettled.owner_id == Owner.id)
    connection.execute(sa.insert(Unsettled).from_select(["owner_id"], sa.select(Owner.id).where(owners, ~waiting)))
    connection.execute(sa.update(Ledger).values(links_version=Ledger.links_version + 1))


def is_settled(connection: sa.Connection) -> bool:
    """Whether identities are up to date. They lag while a crawl runs, and after one was killed."""
    return connection.scalar(sa.select(Unsettled.owner_id).limit(1)) is None


def settle(connection: sa.Connection) -> None:
    """Bring identities, and the faults of links, up to date."""
    waiting = sa.select(Unsettled.owner_id).order_by(Unsettled.owner_id).limit(OWNERS_AT_ONCE)
    done = 0
    while seeds := set(connection.scalars(waiting)):
        log.info(f"Joining accounts into identities: {done:,} owners done")
        owners = _neighbourhood(connection, seeds)
        _judge_again(connection, _links_of(connection, owners))
        connection.execute(sa.delete(Unsettled).where(bulk.among(connection, Unsettled.owner_id, owners)))
        done += len(owners)


def _neighbourhood(connection: sa.Connection, seeds: set[int]) -> set[int]:
    """The owners whom any chain of links, counting or not, connects to these. No rule looks further."""
    owners, frontier = set(seeds), seeds
    accounts: set[int] = set()
    listed = sa.select(Target.id).join(Link, Link.target_id == Target.id).where(Target.username.is_not(None))
    while frontier:
        reached = set(connection.scalars(listed.where(bulk.among(connection, Link.owner_id, frontier)))) - accounts
        listing = sa.select(Link.owner_id).where(bulk.among(connection, Link.target_id, reached))
        frontier = set(connection.scalars(listing)) - owners
        accounts |= reached
        owners |= frontier
    return owners


def _links_of(connection: sa.Connection, owners: set[int]) -> pd.DataFrame:
    def or_else(column: Any, value: object) -> Any:
        return sa.func.coalesce(column, value).label(column.name)

    query = (
        sa.select(Link.owner_id, Link.target_id, Link.run_id, Target.site, or_else(Target.identity, 0))
        .add_columns(
            or_else(Target.lapsed, 0), or_else(Link.fault, ""), or_else(Owner.self_id, 0), or_else(Owner.host, "")
        )
        .join(Target, Target.id == Link.target_id)
        .join(Owner, Owner.id == Link.owner_id)
    )
    return bulk.fetch(connection, query.where(bulk.among(connection, Link.owner_id, owners)))


def _judge_again(connection: sa.Connection, links: pd.DataFrame) -> None:
    given = np.full(len(links), None)
    given[_excluded(connection, links)] = Fault.EXCLUDED.value
    given[links["fault"] == Fault.RETRACTED] = Fault.RETRACTED.value
    faults, components = judge(links.assign(fault=given))
    judged = links[["owner_id", "target_id"]].assign(fault=pd.array(faults, "str"))
    bulk.update(connection, Link, ["owner_id", "target_id"], judged[judged["fault"].fillna("") != links["fault"]])

    accounts = links[["target_id", "identity", "lapsed"]].assign(component=components).groupby("target_id").max()
    numbering.renumber(connection, accounts)


def _excluded(connection: sa.Connection, links: pd.DataFrame) -> Mask:
    rules = connection.execute(sa.select(Exclusion.run_id, Exclusion.host, Exclusion.holder_id, Exclusion.target_id))
    owners, targets, selves = (links[column].to_numpy() for column in ("owner_id", "target_id", "self_id"))
    listed = (links["fault"] != Fault.RETRACTED).to_numpy()
    excluded = np.zeros(len(links), bool)
    for run_id, host, holder, target in rules.all():
        if run_id:
            excluded |= links["run_id"].to_numpy() == run_id
        elif host:
            there = sa.select(Owner.id).where(bulk.among(connection, Owner.id, pd.unique(owners)), owners_on(host))
            excluded |= np.isin(owners, np.array(connection.scalars(there).all(), np.int64))
        else:
            beside_holder = np.isin(owners, owners[listed & (targets == holder)]) | (selves == holder)
            excluded |= np.where(selves == target, targets == holder, beside_holder & (targets == target))
    return excluded
