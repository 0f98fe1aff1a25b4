"""Working out all that is stored of the people whom a user names, so that it can be shown before it is erased."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd
import sqlalchemy as sa

from db.bulk import among
from db.tables.schema import Link, Owner, Target
from labeling.datasets import frozen, overlap
from labeling.identities import naming, settling, tombstones
from labeling.identities.keys import target_key
from labeling.identities.trust import Fault

SHORTEST_TELLING_NAME = 6
WITHDRAWN = (Fault.RETRACTED.value, Fault.EXCLUDED.value)


@dataclass
class Erasure:
    """What forgetting would take away."""

    keys: dict[int, str] = field(default_factory=dict)  # every account and page that is stored, by id
    unknown: list[str] = field(default_factory=list)  # the names of which nothing is stored
    personal: set[int] = field(default_factory=set)  # whoever lists one of these is the forgotten person
    targets: set[int] = field(default_factory=set)  # all that is to be kept out, stored or not
    owners: set[int] = field(default_factory=set)
    identities: set[int] = field(default_factory=set)
    datasets: list[str] = field(default_factory=list)


def plan(connection: sa.Connection, names: Sequence[str]) -> Erasure:
    """The identities that hold these accounts or home pages, with their leads and the accounts they used to list.

    Nothing is taken that belongs to another identity.
    """
    erasure, meant = Erasure(), {text: naming.meanings(connection, text) for text in names}
    named = {target for meanings in meant.values() for target in meanings}
    for meanings in meant.values():
        erasure.keys |= naming.stored(connection, meanings)
    _add_identities(connection, erasure, named)
    _add_owners(connection, erasure)
    _add_datasets(connection, erasure)
    for text, meanings in meant.items():
        if erasure.keys.keys().isdisjoint(meanings):
            if not tombstones.buried(connection, meanings):
                naming.check_is_no_username(connection, text, meanings)
            erasure.unknown.append(text)
    return erasure


def _add_identities(connection: sa.Connection, erasure: Erasure, named: set[int]) -> None:
    own_pages = sa.select(Owner.id).where(among(connection, Owner.self_id, named))
    listed = sa.select(Link.target_id).where(Link.owner_id.in_(own_pages))
    for column, links in ((Target.identity, listed.where(Link.fault.is_(None))), (Target.lapsed, listed)):
        known = sa.select(column).where(among(connection, Target.id, {*named, *connection.scalars(links)}))
        erasure.identities.update(number for number in connection.scalars(known) if number)
    members = set(
        connection.scalars(sa.select(Target.id).where(among(connection, Target.identity, erasure.identities)))
    )

    # Many people list a project's account or their employer's page, and none of them becomes the forgotten person.
    not_personal = Link.fault.in_([Fault.SHARED.value, Fault.DISPUTED.value, settling.IN_DOUBT]) | Target.username.is_(
        None
    )
    theirs = sa.select(Target.id).join(Link, Link.target_id == Target.id).where(among(connection, Target.id, named))
    erasure.personal = members | named - set(connection.scalars(theirs.where(not_personal)))
    erasure.targets = members | named


def _add_owners(connection: sa.Connection, erasure: Erasure) -> None:
    """A person's own pages and rows go whole. Other owners lose only their links to the person."""
    listing = sa.select(Link.owner_id).where(among(connection, Link.target_id, erasure.personal))
    withdrawn = set(connection.scalars(listing.where(Link.fault.in_(WITHDRAWN))))
    active = sa.select(Link.owner_id).join(Target, Target.id == Link.target_id).where(Target.username.is_not(None))
    active = active.where(
        among(connection, Link.owner_id, withdrawn), sa.func.coalesce(Link.fault, "").not_in(WITHDRAWN)
    )
    idle = among(connection, Owner.id, withdrawn - set(connection.scalars(active)))
    self_of = dict(connection.execute(sa.select(Owner.id, Owner.self_id).where(idle)).all())
    others = _of_other_identities(connection, erasure, [own for own in self_of.values() if own])
    erasure.owners = {owner for owner, own in self_of.items() if own not in others}
    erasure.owners.update(connection.scalars(listing.where(Link.fault.is_(None))))

    while True:  # a home page of theirs is an owner in turn
        erasure.targets |= _theirs(connection, erasure)
        pages = set(connection.scalars(sa.select(Owner.id).where(among(connection, Owner.self_id, erasure.targets))))
        if pages <= erasure.owners:
            break
        erasure.owners |= pages

    selves = sa.select(Owner.self_id, Owner.page_id).where(among(connection, Owner.id, erasure.owners))
    erasure.targets |= {target for row in connection.execute(selves) for target in row if target}
    rows = sa.select(Target.id, Target.site, Target.handle).where(among(connection, Target.id, erasure.targets))
    erasure.keys |= {target: target_key(site, handle) for target, site, handle in connection.execute(rows)}


def _theirs(connection: sa.Connection, erasure: Erasure) -> set[int]:
    """What the person's owners list, if it is named after the person, or no one else lists it and it was trusted."""
    own_links = among(connection, Link.owner_id, erasure.owners)
    query = sa.select(Target.id, Target.handle, Target.username, Link.fault).join(Link, Link.target_id == Target.id)
    listed = connection.execute(query.where(own_links)).all()
    ids = {row.id for row in listed}
    shared = set(
        connection.scalars(sa.select(Link.target_id).where(among(connection, Link.target_id, ids), ~own_links))
    )
    names = {row.username for row in listed if row.id in erasure.personal and row.username}
    alone = {row.id for row in listed if row.id not in shared and row.fault in (None, Fault.RETRACTED)}
    namesakes = {row.id for row in listed if any(_is_named_after(row.handle, row.username, name) for name in names)}
    return (alone | namesakes) - _of_other_identities(connection, erasure, ids)


def _is_named_after(handle: str, username: str | None, name: str) -> bool:
    """Whether an account has that very username, or a page has it as a word of its URL. A short name proves nothing."""
    if len(name) < SHORTEST_TELLING_NAME:
        return False
    return username == name if username else bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", handle.lower()))


def _of_other_identities(connection: sa.Connection, erasure: Erasure, targets: Collection[int]) -> set[int]:
    """Those of the targets that are another identity's accounts, or pages on which its accounts were found."""
    number = sa.func.coalesce(Target.identity, Target.lapsed)
    foreign = number.is_not(None) & ~among(connection, number, erasure.identities)
    accounts = sa.select(Target.id).where(among(connection, Target.id, targets), foreign)
    pages = (
        sa.select(Owner.self_id)
        .join(Link, Link.owner_id == Owner.id)
        .join(Target, Target.id == Link.target_id)
        .where(among(connection, Owner.self_id, targets), Link.fault.is_(None) | Target.lapsed.is_not(None), foreign)
    )
    return {target for query in (accounts, pages) for target in connection.scalars(query) if target}


def _add_datasets(connection: sa.Connection, erasure: Erasure) -> None:
    """An imported dataset may know accounts of the identity that no link does."""
    mates: dict[int, str] = {}
    for name, members in _members(connection):
        held = members[members["identity"].isin(members.loc[members["id"].isin(list(erasure.targets)), "identity"])]
        erasure.datasets += [name] if len(held) else []
        mates.update(zip(held["id"].tolist(), held["account"].tolist(), strict=True))
    linked = set(connection.scalars(sa.select(Target.id).where(among(connection, Target.id, mates))))
    only_there = mates.keys() - linked
    erasure.keys |= {target: mates[target] for target in only_there}
    erasure.personal |= only_there
    erasure.targets |= only_there


def _members(connection: sa.Connection) -> Iterator[tuple[str, pd.DataFrame]]:
    for summary in frozen.summaries(connection):
        if summary["pairs"]:
            yield summary["name"], overlap.members(frozen.read(connection, summary["name"]).pairs)
