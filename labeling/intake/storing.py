"""Writing owners and links so that seeing them again changes only the time at which they were last seen."""

import numpy as np
import pandas as pd
import sqlalchemy as sa

from db import bulk
from db.tables.schema import Exclusion, Link, Owner, RunRow, Target, now
from labeling.identities import numbering, settling
from labeling.identities.keys import Ids
from labeling.identities.settling import KEY
from labeling.identities.trust import Fault, Mask, assess_links
from labeling.intake.runs import Run


def store(connection: sa.Connection, run: Run, owners: pd.DataFrame, links: pd.DataFrame) -> int:
    """Write what is new or listed again, and return the number of such links to accounts."""
    owners = owners.take(np.argsort(owners["id"].to_numpy()))
    known = _are_stored(connection, Owner, owners["id"].to_numpy())
    bulk.insert(connection, Owner, owners[~known], source=run.source, last_seen=now())
    revived = links[:0]
    if known.any():
        _see_again(connection, run, owners[known])
        links, revived = _without_stored(connection, owners.loc[known, "id"].to_numpy(), links)
    if len(links):
        _add(connection, run, links, owners.loc[known, "id"].to_numpy())
    return int(links["username"].count() + revived["username"].count())


def take_over(connection: sa.Connection, run: Run, links: pd.DataFrame) -> list[dict[str, int]]:
    """Make the links that a table lists again its own, where it corrects an excluded run: it leaves some of that out.

    Returns each excluded `run` that it overlaps, the number of `links` in common, and whether it `corrected` that run.
    """
    excluded = sa.select(RunRow.id).join(Exclusion, Exclusion.run_id == RunRow.id).where(RunRow.source == run.source)
    overlaps = []
    for run_id in connection.scalars(excluded.order_by(RunRow.id)).all():
        old = bulk.fetch(connection, sa.select(Link.owner_id, Link.target_id, Link.fault).where(Link.run_id == run_id))
        if (again := pd.Index(_pair_keys(old)).isin(_pair_keys(links))).any():
            if corrected := bool((old["fault"][~again] != Fault.RETRACTED).any()):
                _change(connection, old.loc[again, KEY].assign(run_id=run.id))
            overlaps.append({"run": run_id, "links": int(again.sum()), "corrected": corrected})
    return overlaps


def retract(connection: sa.Connection, condition: sa.ColumnElement[bool], keep: pd.DataFrame | None = None) -> int:
    """Retract the links that meet the condition, but for those in `keep`. Returns how many there were."""
    listed = sa.select(Link.owner_id, Link.target_id).where(
        condition, Link.fault.is_distinct_from(Fault.RETRACTED.value)
    )
    gone = bulk.fetch(connection, listed)
    if keep is not None:
        gone = gone[~np.isin(_pair_keys(gone), _pair_keys(keep))]
    if len(gone):
        _change(connection, gone.assign(fault=Fault.RETRACTED.value))
    return len(gone)


def _pair_keys(links: pd.DataFrame) -> Ids:
    """One number for an owner and a target. Multiplying hides that an owner's id is a sum of its targets' ids."""
    keys: Ids = links["owner_id"].to_numpy() * 0x5851F42D4C957F2D + links["target_id"].to_numpy()
    return keys


def _are_stored(connection: sa.Connection, model: type[Owner | Target], ids: Ids) -> Mask:
    if connection.scalar(sa.select(model.id).limit(1)) is None:
        return np.zeros(len(ids), bool)
    stored = connection.scalars(sa.select(model.id).where(bulk.among(connection, model.id, ids))).all()
    return pd.Index(ids).isin(np.array(stored, np.int64))


def _see_again(connection: sa.Connection, run: Run, owners: pd.DataFrame) -> None:
    seen = bulk.among(connection, Owner.id, owners["id"].to_numpy())
    connection.execute(sa.update(Owner).where(seen).values(last_seen=now()))
    if run.kind == "crawl":
        bulk.update(connection, Owner, ["id"], owners.loc[owners["listing"].notna(), ["id", "listing"]])


def _without_stored(
    connection: sa.Connection, owner_ids: Ids, links: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Bring the stored links among these up to date. Returns the others, and those that had been retracted."""
    query = sa.select(Link.owner_id, Link.target_id, Link.trust, Link.fault)
    stored = bulk.fetch(connection, query.where(bulk.among(connection, Link.owner_id, owner_ids)))
    positions = pd.Index(_pair_keys(stored)).get_indexer(pd.Index(_pair_keys(links)))
    again, before = links[positions >= 0], stored.take(positions[positions >= 0])
    revived = (before["fault"] == Fault.RETRACTED).to_numpy()
    if (changed := revived | (before["trust"].array != again["trust"].array)).any():
        _change(connection, again.loc[changed, [*KEY, "trust"]].assign(fault=None))
    return links[positions < 0], again[revived]


def _change(connection: sa.Connection, changes: pd.DataFrame) -> None:
    bulk.update(connection, Link, KEY, changes)
    settling.unsettle(connection, bulk.among(connection, Owner.id, changes["owner_id"].unique()))


def _add(connection: sa.Connection, run: Run, links: pd.DataFrame, known_owners: Ids) -> None:
    """A table's links are assessed before they are written, so only those that touch stored ones are read back.

    A spider's batches are small and touch each other, so they wait for the end of the crawl.
    """
    owner_ids, target_ids = (links[column].to_numpy() for column in KEY)
    ids, firsts, inverse = np.unique(target_ids, return_index=True, return_inverse=True)
    stored = _are_stored(connection, Target, ids)
    targets = links[["target_id", "site", "handle", "username"]].take(firsts).rename(columns={"target_id": "id"})
    rows = links[[*KEY, "trust"]]
    unsettled = owner_ids
    if run.kind != "crawl":
        faults, joined = assess_links(links[[*KEY, "site"]].assign(self_id=0, host="", fault=None))
        components = np.full(len(ids), -1)
        np.maximum.at(components, inverse, joined)
        targets["identity"] = numbering.nullable(numbering.numbered(connection, ids, np.where(stored, -1, components)))
        rows["fault"] = pd.array(faults, "str")
        unsettled = owner_ids[stored[inverse] | links["owner_id"].isin(known_owners).to_numpy()]
    bulk.insert(connection, Target, targets[~stored])
    bulk.insert(connection, Link, rows.take(np.argsort(owner_ids)), run_id=run.id)
    settling.unsettle(connection, bulk.among(connection, Owner.id, pd.unique(unsettled)))
