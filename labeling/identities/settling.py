"""Keeping the stored identities true to the links, by assessing again only the neighbourhood of what changed."""

import logging
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa
from numpy.typing import NDArray

from db import bulk
from db.tables.schema import Exclusion, Ledger, Link, Owner, Target, Unsettled
from labeling.identities import numbering
from labeling.identities.hosts import owners_on
from labeling.identities.trust import Fault, Mask, assess_links

log = logging.getLogger(__name__)

KEY = ["owner_id", "target_id"]
OWNERS_AT_ONCE = 20_000
IN_DOUBT = "left in doubt"  # the fault of a link that only a forgotten person's links spoke against
_NEXT_VERSION = sa.update(Ledger).values(links_version=Ledger.links_version + 1)


def unsettle(connection: sa.Connection, owners: sa.ColumnElement[bool]) -> None:
    """Note that the links of the owners who meet this condition have changed, or how far they are trusted."""
    waiting = sa.exists().where(Unsettled.owner_id == Owner.id)
    connection.execute(sa.insert(Unsettled).from_select(["owner_id"], sa.select(Owner.id).where(owners, ~waiting)))
    connection.execute(_NEXT_VERSION)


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
        _reassess(connection, _links_of(connection, owners))
        connection.execute(sa.delete(Unsettled).where(bulk.among(connection, Unsettled.owner_id, owners)))
        done += len(owners)


def keep_as_they_were(connection: sa.Connection, owners: set[int]) -> None:
    """After links beside these owners' were erased, let no link start to count for that reason, now or later.

    Or else a disputed account would pass to a stranger, and a shared one would join the last owners who list it.
    """
    connection.execute(_NEXT_VERSION)
    links = _links_of(connection, _neighbourhood(connection, owners))
    given, before = _given_faults(connection, links), links["fault"].to_numpy(object)
    held = np.zeros(len(links), bool)
    while (
        len(links) and (lifted := (before != "") & ~held & (assess_links(links.assign(fault=given))[0] != before)).any()
    ):
        given[lifted], held[lifted] = IN_DOUBT, True
    bulk.update(connection, Link, KEY, links.loc[held, KEY].assign(fault=IN_DOUBT))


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


def _given_faults(connection: sa.Connection, links: pd.DataFrame) -> NDArray[np.object_]:
    """The faults that no guard decides."""
    given = np.full(len(links), None)
    given[_excluded(connection, links)] = Fault.EXCLUDED.value
    for lasting in (Fault.RETRACTED.value, IN_DOUBT):
        given[links["fault"] == lasting] = lasting
    return given


def _reassess(connection: sa.Connection, links: pd.DataFrame) -> None:
    faults, components = assess_links(links.assign(fault=_given_faults(connection, links)))
    assessed = links[KEY].assign(fault=pd.array(faults, "str"))
    bulk.update(connection, Link, KEY, assessed[assessed["fault"].fillna("") != links["fault"]])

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
