"""Handing the intake what a spider saw: profiles and home pages, each replacing what its owner listed before."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import unquote

import numpy as np
import pandas as pd
import sqlalchemy as sa

from db import bulk
from db.tables.schema import Link, Owner, Target
from labeling.identities import aliases
from labeling.identities.keys import LEAD_SITE, Ids, hashed, target_key
from labeling.identities.trust import Fault
from labeling.intake import declarations, storing
from labeling.intake.declarations import Taken
from labeling.intake.runs import Run
from labeling.sites import Account, Dropped, Lead, home_page_in, page_key, read_value

_STANDING = Link.fault.is_distinct_from(Fault.RETRACTED.value)


@dataclass(frozen=True)
class Profile:
    """What one owner lists at an address. With no values it is gone, has opted out, or lists nothing any more."""

    address: str
    values: Sequence[tuple[str, str, bool]] = ()  # the label or "", the value, and whether the service verified it
    account: Account | None = None  # a home page has none
    listing: str | None = None  # the server or forum in whose list it was found
    inferred: Sequence[tuple[str, str, bool]] = ()  # values that only the page's layout shows to be its owner's

    @property
    def key(self) -> str:
        """The text that stands for its owner."""
        return target_key(*self.account[:2]) if self.account else target_key(LEAD_SITE, self.address)


def take_profiles(connection: sa.Connection, run: Run, profiles: Iterable[Profile]) -> Taken:
    """Take in a batch. Identities are brought up to date when the run finishes."""
    latest = {profile.key: profile for profile in profiles}
    owner_ids, dropped = _owner_ids(run, latest), Counter[str]()
    links = _link_table(owner_ids, latest, dropped)
    pages = [page_key(profile.address) for profile in latest.values()]
    is_own = np.array([_is_own_page(page, profile) for page, profile in zip(pages, latest.values(), strict=True)], bool)
    owners = pd.DataFrame(
        {
            "id": owner_ids,
            "self_id": hashed(latest),
            "page_id": pd.arrays.IntegerArray(hashed(f"{LEAD_SITE}:{page.lower()}" for page in pages), ~is_own),
            "address": [profile.address for profile in latest.values()],
            "host": [page.partition("/")[0] for page in pages],
            "listing": [profile.listing for profile in latest.values()],
        }
    )
    taken = declarations.take(connection, run, owners, links, dropped, bulk.among(connection, Owner.id, owner_ids))
    if is_own.any():
        aliases.claim_pages(connection, owner_ids[is_own])
    return taken


def kept_and_lost(connection: sa.Connection, run: Run, profiles: Iterable[Profile]) -> dict[str, tuple[int, int]]:
    """For each owner with stored links, by key: how many of them the profile still lists, and how many it lacks."""
    latest = {profile.key: profile for profile in profiles}
    keys = dict(zip(_owner_ids(run, latest).tolist(), latest, strict=True))
    query = sa.select(Link.owner_id, Link.target_id).join(Owner, Owner.id == Link.owner_id)
    query = query.where(bulk.among(connection, Link.owner_id, keys), _STANDING, Link.target_id != Owner.self_id)
    stored = defaultdict(set)
    for owner_id, target_id in connection.execute(query):
        stored[owner_id].add(target_id)
    if not stored:
        return {}
    links = _link_table(np.array(list(stored)), {keys[owner]: latest[keys[owner]] for owner in stored}, Counter())
    aliases.respell(connection, links)
    pairs = set(zip(links["owner_id"].tolist(), links["target_id"].tolist(), strict=True))
    kept = Counter(owner_id for owner_id, target_id in pairs if target_id in stored[owner_id])
    return {keys[owner]: (kept[owner], len(targets) - kept[owner]) for owner, targets in stored.items()}


def count_seen(connection: sa.Connection, run: Run, listing: str, since: datetime) -> int:
    """How many owners a pass over a listing has found."""
    seen = Owner.listing == listing, Owner.source == run.source, Owner.last_seen >= since
    return connection.execute(sa.select(sa.func.count()).where(*seen)).scalar_one()


def retract_absent(connection: sa.Connection, run: Run, listing: str, not_seen_since: datetime) -> int:
    """Retract the links of the owners whom a complete, error-free pass over a listing did not find."""
    absent = sa.select(Owner.id).where(_unseen(run, listing, not_seen_since))
    return storing.retract(connection, Link.owner_id.in_(absent))


def absentees(connection: sa.Connection, run: Run, listing: str, not_seen_since: datetime) -> dict[str, Account]:
    """By their addresses, the owners whom a pass over a listing has not found, and who still have links."""
    standing = sa.exists().where(Link.owner_id == Owner.id, _STANDING)
    query = sa.select(Owner.address, Target.site, Target.handle, Target.username).join(
        Target, Target.id == Owner.self_id
    )
    rows = connection.execute(query.where(_unseen(run, listing, not_seen_since), standing).order_by(Owner.id))
    return {address: Account._make(account) for address, *account in rows}


def _unseen(run: Run, listing: str, since: datetime) -> sa.ColumnElement[bool]:
    return sa.and_(Owner.listing == listing, Owner.source == run.source, Owner.last_seen < since)


def _is_own_page(page: str, profile: Profile) -> bool:
    """A member list or a topic is the address of many owners. A profile's ends in its owner's name."""
    if not profile.account or home_page_in(page):
        return False
    return unquote(page).rpartition("/")[2].lstrip("@~").lower() == profile.account.username


def _owner_ids(run: Run, keys: Iterable[str]) -> Ids:
    return hashed(f"{run.source} saw {key}" for key in keys)


def _link_table(owner_ids: Ids, profiles: Mapping[str, Profile], dropped: Counter[str]) -> pd.DataFrame:
    rows = [
        (owner_id, *link)
        for owner_id, (key, profile) in zip(owner_ids.tolist(), profiles.items(), strict=True)
        for link in _links(key, profile, dropped)
    ]
    links = pd.DataFrame(rows, columns=["owner_id", "key", "site", "handle", "username", "trust"])
    links = links.assign(target_id=hashed(row[1] for row in rows))
    return links if rows else links.astype({"owner_id": "int64", "site": "str", "handle": "str", "trust": "str"})


def _links(own_key: str, profile: Profile, dropped: Counter[str]) -> list[tuple[str, str, str, str | None, str]]:
    """Someone who lists nothing but themselves is not stored."""
    found: dict[str, tuple[str, str, str, str | None, str]] = {}
    for trust, values in (("declared", profile.values), ("inferred", profile.inferred)):
        for label, value, verified in values:
            reading = read_value(value, label)
            if isinstance(reading, Dropped):
                dropped[reading.reason] += 1
                continue
            site, handle, username = (LEAD_SITE, reading.url, None) if isinstance(reading, Lead) else reading
            key = target_key(site, handle)
            # A page that kept itself as a lead would be crawled for ever, though no one lists it any more.
            if username and (page := home_page_in(value)) and (profile.listing or key != own_key):
                lead = target_key(LEAD_SITE, page.url)
                found[lead] = (lead, LEAD_SITE, page.url, None, trust)
            elif key == own_key or key in found:
                dropped["repeated"] += 1
            if key != own_key and (verified or key not in found):
                found[key] = (key, site, handle, username, "verified" if verified else trust)
    if found and profile.account:
        return [(own_key, *profile.account, "verified"), *found.values()]
    return list(found.values())
