"""Choosing the identities of a dataset from the links that count."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from db import bulk
from db.errors import MobiusError
from db.tables import views
from db.tables.schema import Link, Owner, RunRow, Target
from labeling.identities.trust import components
from labeling.sites import site_named

TRUST = ("verified", "declared", "curated")


@dataclass(frozen=True)
class Selection:
    """The kinds of trust, the sources and the sites that a dataset takes. Where none is named, it takes all."""

    trust: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()

    @classmethod
    def typed(cls, trust: Sequence[str], sources: Sequence[str], sites: Sequence[str]) -> "Selection":
        """A selection from options as a user types them: repeated or joined by commas, with any name of a site."""

        def each(options: Sequence[str]) -> list[str]:
            return [name.strip() for option in options for name in option.split(",")]

        return cls(
            tuple(sorted({name.lower() for name in each(trust)})),
            tuple(sorted(set(each(sources)))),
            tuple(sorted({site_named(name) or name.lower() for name in each(sites)})),
        )

    @classmethod
    def from_json(cls, document: Mapping[str, Sequence[str]]) -> "Selection":
        """The reverse of `as_json`."""
        return cls(**{field: tuple(names) for field, names in document.items()})

    def as_json(self) -> dict[str, Any]:
        """The selection as plain lists."""
        return {field: list(names) for field, names in asdict(self).items()}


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

    Links and accounts are each read straight through. Looking one up from the other slows as the tables grow.
    """
    columns = Target.id, Target.identity, Target.site, Target.handle, Target.username
    accounts = bulk.fetch(connection, sa.select(*columns).where(Target.username.is_not(None)))
    links = bulk.fetch(connection, _selected_links(selection))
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


def _selected_links(selection: Selection) -> sa.Select[*tuple[Any, ...]]:
    query = sa.select(Link.owner_id, Link.target_id, Owner.source, Link.fault).join(Owner, Owner.id == Link.owner_id)
    if selection.trust:  # only the view knows of links back
        same_link = (views.links.c.owner == Link.owner_id) & (views.links.c.account == Link.target_id)
        query = query.join(views.links, same_link).where(views.links.c.trust.in_(selection.trust))
    if selection.sources:
        query = query.where(Owner.source.in_(selection.sources))
    return query.order_by(Link.owner_id)
