"""Choosing the identities of a dataset from the links that count."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from db import bulk
from db.connections import small_cache
from db.errors import MobiusError
from db.tables import views
from db.tables.schema import Ledger, Link, Owner, RunRow, Target
from labeling.identities.trust import components
from labeling.sites import site_named

TRUST = ("verified", "declared", "inferred", "curated")


@dataclass(frozen=True)
class Selection:
    """The kinds of trust, the sources and the sites that a dataset takes. Where none is named, it takes all.

    With a `sample`, it takes at most that many of those identities.
    """

    trust: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    sample: int | None = None

    @classmethod
    def typed(
        cls, trust: Sequence[str], sources: Sequence[str], sites: Sequence[str], sample: int | None = None
    ) -> "Selection":
        """A selection from options as a user types them: repeated or joined by commas, with any name of a site."""

        def each(options: Sequence[str]) -> list[str]:
            return [name.strip() for option in options for name in option.split(",")]

        return cls(
            tuple(sorted({name.lower() for name in each(trust)})),
            tuple(sorted(set(each(sources)))),
            tuple(sorted({site_named(name) or name.lower() for name in each(sites)})),
            sample,
        )

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Selection":
        """The reverse of `as_json`."""
        trust, sources, sites = (tuple(document.get(field, ())) for field in ("trust", "sources", "sites"))
        return cls(trust, sources, sites, document.get("sample"))

    def as_json(self) -> dict[str, Any]:
        """The selection as plain values."""
        names = {"trust": list(self.trust), "sources": list(self.sources), "sites": list(self.sites)}
        return names | ({"sample": self.sample} if self.sample else {})


EVERYTHING = Selection()


def check_names(connection: sa.Connection, selection: Selection) -> None:
    """Refuse a misspelled name, which would quietly select less than was meant."""

    def check(kind: str, names: Sequence[str], known: Sequence[str]) -> None:
        if unknown := [name for name in names if name not in known]:
            raise MobiusError(f"There is no {kind} {unknown[0]!r}. Choose from: {', '.join(sorted(known)[:40])}.")

    check("trust", selection.trust, TRUST)
    if selection.sources:
        check("source", selection.sources, connection.scalars(sa.select(RunRow.source).distinct()).all())
    if selection.sites:
        sites = sa.select(Target.site).where(Target.username.is_not(None)).distinct()
        check("site", selection.sites, connection.scalars(sites).all())


def needs_sample(connection: sa.Connection, size: int) -> bool:
    """Whether the database may hold more identities than that. Their numbers are counted out, so this reads one row."""
    return connection.execute(sa.select(Ledger.last_identity)).scalar_one() > size


def select_accounts(connection: sa.Connection, selection: Selection) -> tuple[pd.DataFrame, Counter[str]]:
    """The selected accounts of identities that have two or more, and how many links or accounts were left out and why.

    The columns are identity, account, site, username and source. Accounts are in order of `account` within identities,
    which are numbered in order of their smallest. Nothing here depends on ids or on the order of arrival.
    """
    accounts, dropped = _linked_accounts(connection, selection)
    if selection.sites:
        accounts = accounts[accounts["site"].isin(selection.sites)]

    # Links outside the selection may be all that joins two parts of an identity. One person must not count as two.
    sizes = accounts.groupby("part")["part"].transform("size")
    largest = accounts.loc[sizes.groupby(accounts["identity"]).idxmax(), "part"]
    is_main = accounts["part"].isin(largest)
    dropped["only account of its identity"] = int((sizes == 1).sum())
    dropped["joined only by links outside the selection"] = int((~is_main & (sizes > 1)).sum())
    accounts = accounts[is_main & (sizes > 1)]

    numbers = pd.factorize(accounts["part"])[0]
    accounts = accounts.assign(identity=numbers).take(np.argsort(numbers, kind="stable")).reset_index(drop=True)
    return accounts[["identity", "account", "site", "username", "source"]], +dropped


def _linked_accounts(connection: sa.Connection, selection: Selection) -> tuple[pd.DataFrame, Counter[str]]:
    """Each account with a selected link that counts, sorted, with its first source and the `part` that it is joined to.

    Without a sample, links and accounts are each read straight through, which is quicker than looking them up.
    """
    columns = Target.id, Target.identity, Target.site, Target.handle, Target.username
    with small_cache(connection):
        if (sample := _sample(connection, selection)) is None:
            accounts = bulk.fetch(connection, sa.select(*columns).where(Target.username.is_not(None)))
            links = bulk.fetch(connection, _selected_links(selection).order_by(Link.owner_id))
        else:
            accounts = bulk.fetch(
                connection, sa.select(*columns).where(bulk.among(connection, Target.identity, sample))
            )
            to_sample = bulk.among(connection, Link.target_id, accounts["id"].to_numpy())
            links = bulk.fetch(connection, _selected_links(selection).where(to_sample))
    links["position"] = pd.Index(accounts["id"]).get_indexer(pd.Index(links["target_id"]))
    is_account, counts = links["position"] >= 0, links["fault"].isna()
    faults = links.loc[is_account & ~counts, "fault"].value_counts()

    links = links[is_account & counts]
    positions, (sources, names) = links["position"].to_numpy(), pd.factorize(links["source"], sort=True)
    parts, first_sources = np.full(len(accounts), -1), np.full(len(accounts), len(names))
    parts[positions] = components(pd.factorize(links["owner_id"])[0], positions)
    np.minimum.at(first_sources, positions, sources)
    accounts = accounts.assign(account=accounts["site"] + ":" + accounts["handle"], part=parts)
    accounts = accounts.drop(columns=["id", "handle"])[parts >= 0].assign(source=names.take(first_sources[parts >= 0]))
    return accounts.sort_values("account"), Counter({str(fault): count for fault, count in faults.items()})


def _sample(connection: sa.Connection, selection: Selection) -> Sequence[int] | None:
    """The identities of the sample, or None if it would hold them all.

    This is a bottom-k sample by the low bits of an identity's least account id, which is a hash. So it favours no size
    of identity, is the same in every database, and as links arrive changes only where a newcomer ranks lower.
    """
    if not selection.sample:
        return None
    least = sa.func.min(Target.id)
    query = sa.select(Target.identity).where(Target.identity.is_not(None))
    if selection.sites:
        query = query.where(Target.site.in_(selection.sites))
    if selection.trust or selection.sources:
        query = query.where(
            _selected_links(selection).where(Link.target_id == Target.id, Link.fault.is_(None)).exists()
        )
    query = query.group_by(Target.identity).having(sa.func.count() > 1).order_by(least.op("&")(2**31 - 1), least)
    found = [number for number in connection.scalars(query.limit(min(selection.sample, 2**31 - 2) + 1)) if number]
    return found[:-1] if len(found) > selection.sample else None


def _selected_links(selection: Selection) -> sa.Select[*tuple[Any, ...]]:
    query = sa.select(Link.owner_id, Link.target_id, Owner.source, Link.fault).join(Owner, Owner.id == Link.owner_id)
    if selection.trust:  # only the view knows of links back
        same_link = (views.links.c.owner == Link.owner_id) & (views.links.c.account == Link.target_id)
        query = query.join(views.links, same_link).where(views.links.c.trust.in_(selection.trust))
    if selection.sources:
        query = query.where(Owner.source.in_(selection.sources))
    return query
