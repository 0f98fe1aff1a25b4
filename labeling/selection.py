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
from db.schema import RunRow, Target
from db.views import links as links_view
from labeling.sites import site_named
from labeling.verdicts import components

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
    view = links_view.c
    query = sa.select(view.identity, view.owner, view.site, view.handle, view.username, view.source, view.fault)
    if selection.trust:
        query = query.where(view.trust.in_(selection.trust))
    if selection.sources:
        query = query.where(view.source.in_(selection.sources))
    links = bulk.fetch(connection, query)
    dropped = Counter({str(fault): count for fault, count in links["fault"].value_counts().items()})

    links = links[links["fault"].isna()]
    links = links.assign(account=links["site"] + ":" + links["handle"]).drop(columns=["handle", "fault"])
    links = links.sort_values("source", kind="stable").sort_values("account", kind="stable")
    links["part"] = components(pd.factorize(links["owner"])[0], pd.factorize(links["account"])[0])
    accounts = links.drop_duplicates("account")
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
