"""The one way in for links, whether from a file, a registry or a spider. It works in the caller's transaction."""

import logging
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import sqlalchemy as sa

from db import bulk
from db.tables.schema import Link, Owner, Target
from labeling.identities import aliases, tombstones
from labeling.identities.keys import LEAD_SITE, Ids, hashed, target_key
from labeling.intake import runs, storing
from labeling.intake.runs import Run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Taken:
    """What became of some declared values. `links` counts those kept as accounts, whether new or seen before."""

    owners: int
    links: int
    new_links: int
    retracted: int
    leads: int
    dropped: dict[str, int]
    excluded_runs: list[dict[str, int]] = field(default_factory=list)  # see `storing.take_over`


def take_table(connection: sa.Connection, run: Run, values: pd.DataFrame, replace: bool = False) -> Taken:
    """Take in what `sites.read_values` read, with an integer `owner` that groups rows, and maybe `address` and `row`.

    An owner is known by its source and its accounts. `replace` retracts what the source no longer lists.
    """
    log.info(f"Storing {len(values):,} values")
    links, dropped = as_links(values)
    links["owner_id"] = _owner_ids(run.source, links)
    links["trust"] = "curated" if run.kind == "registry" else "declared"
    owners = links[["owner_id", *links.columns.intersection(["address", "row"])]].drop_duplicates("owner_id")
    owners = owners.rename(columns={"owner_id": "id"}).assign(address=owners.get("address", ""))
    replaced = sa.and_(Owner.source == run.source, Owner.host.is_(None)) if replace else None
    return take(connection, run, owners, links, dropped, replaced)


def as_links(values: pd.DataFrame) -> tuple[pd.DataFrame, Counter[str]]:
    """The values that name an account or a lead, each with its `target_id`, and the reasons for dropping the others."""
    if "home_page" in values:  # an address such as NAME.github.io is an account and a lead
        both = values[(values["home_page"] != "") & (values["reason"] == "")]
        values = pd.concat([values, both.assign(lead=both["home_page"])]).drop(columns="home_page")
    kept = (values["reason"] == "").to_numpy()
    dropped = Counter({str(reason): count for reason, count in values.loc[~kept, "reason"].value_counts().items()})
    links = values[kept].reset_index(drop=True).astype({"site": "str", "handle": "str", "username": "str"})
    keys = (links["site"] + ":" + links["handle"]).to_numpy(object)
    if (is_lead := (links["lead"] != "").to_numpy()).any():
        keys[is_lead] = [target_key(LEAD_SITE, url) for url in links.loc[is_lead, "lead"].tolist()]
        links["site"] = links["site"].mask(is_lead, LEAD_SITE)
        links["handle"] = links["handle"].mask(is_lead, links["lead"])
        links["username"] = links["username"].mask(is_lead)
    return links.drop(columns=["lead", "reason"]).assign(target_id=hashed(keys)), dropped


def take(
    connection: sa.Connection,
    run: Run,
    owners: pd.DataFrame,
    links: pd.DataFrame,
    dropped: Counter[str],
    replaced: sa.ColumnElement[bool] | None,
) -> Taken:
    """Store owners and their links. The owners who meet `replaced` lose every link that is not among these."""
    other_spellings = aliases.respell(connection, links)
    forgotten = _forgotten(connection, owners, links, other_spellings)
    repeated = links.duplicated(["owner_id", "target_id"]).to_numpy() & ~forgotten
    dropped.update({"forgotten": int(forgotten.sum()), "repeated": int(repeated.sum())})
    if (unwanted := forgotten | repeated).any():
        links = links[~unwanted]
    owners = owners[owners["id"].isin(links["owner_id"])]

    excluded = [] if run.kind == "crawl" else storing.take_over(connection, run, links)
    new_links = storing.store(connection, run, owners, links)
    listed = sa.select(Owner.id).where(replaced) if replaced is not None else None
    retracted = 0 if listed is None else storing.retract(connection, Link.owner_id.in_(listed), keep=links)
    runs.count_drops(connection, run, dropped)
    leads = int(links["username"].isna().sum())
    return Taken(len(owners), len(links) - leads, new_links, retracted, leads, dict((+dropped).most_common()), excluded)


def _owner_ids(source: str, links: pd.DataFrame) -> Ids:
    """Accounts' ids are hashes already, so their sum is a hash of the set. An owner without any goes by its leads."""
    groups, distinct = pd.factorize(links["owner"])
    is_account = links["username"].notna().to_numpy()
    has_account = np.bincount(groups[is_account], minlength=len(distinct)) > 0
    counted = (is_account | ~has_account[groups]) & ~links.duplicated(["owner", "target_id"]).to_numpy()
    sums = np.full(len(distinct), hashed([f"source {source}"])[0])
    np.add.at(sums, groups[counted], links["target_id"].to_numpy()[counted])
    return sums[groups]


def _forgotten(
    connection: sa.Connection, owners: pd.DataFrame, links: pd.DataFrame, canonical: dict[int, int]
) -> np.typing.NDArray[np.bool_]:
    """Which links lead to a forgotten target, or come from a forgotten person."""
    selves = owners["self_id"].tolist() if "self_id" in owners else []
    candidates = np.concatenate([links["target_id"].to_numpy(), np.array([*selves, *canonical], np.int64)])
    if not (found := tombstones.buried(connection, candidates)):
        return np.zeros(len(links), bool)
    buried = {canonical.get(target, target): personal for target, personal in found.items()}
    persons = _rows_of_the_forgotten(connection, links, [target for target in buried if buried[target]])
    persons += [owner for owner, own in zip(owners["id"].tolist(), selves, strict=False) if own in buried]
    return (links["target_id"].isin(list(buried)) | links["owner_id"].isin(persons)).to_numpy()


def _rows_of_the_forgotten(connection: sa.Connection, links: pd.DataFrame, personal: list[int]) -> list[int]:
    """The owners who list a forgotten person's account, and so are taken to be that person.

    Not so an owner who outlasted the forgetting, or who lists more accounts of some other identity.
    """
    counts = links.loc[links["target_id"].isin(personal), "owner_id"].value_counts()
    theirs = links.loc[links["owner_id"].isin(counts.index), ["owner_id", "target_id"]].drop_duplicates()
    known = sa.select(Target.id.label("target_id"), Target.identity).where(Target.identity.is_not(None))
    living = bulk.fetch(connection, known.where(bulk.among(connection, Target.id, theirs["target_id"].to_numpy())))
    most = theirs.merge(living).groupby(["owner_id", "identity"]).size().groupby("owner_id").max()
    stored = set(connection.scalars(sa.select(Owner.id).where(bulk.among(connection, Owner.id, counts.index))))
    return [owner for owner in counts.index.tolist() if owner not in stored and most.get(owner, 0) <= counts[owner]]
