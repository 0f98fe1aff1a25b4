"""Handing the intake what a spider saw: profiles and home pages, each replacing what its owner listed before."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import unquote

import numpy as np
import pandas as pd
import sqlalchemy as sa

from db import bulk
from db.tables.schema import Link, Owner, Target
from labeling.identities import aliases
from labeling.identities.keys import LEAD_SITE, hashed, target_key
from labeling.identities.trust import Fault
from labeling.intake import declarations, storing
from labeling.intake.declarations import Taken
from labeling.intake.runs import Run
from labeling.sites import Account, Dropped, Lead, page_key, read_value


@dataclass(frozen=True)
class Profile:
    """What one owner lists at an address. With no values it is gone, has opted out, or lists nothing any more."""

    address: str
    values: Sequence[tuple[str, str, bool]] = ()  # the label or "", the value, and whether the service verified it
    account: Account | None = None  # a home page has none
    listing: str | None = None  # the server or forum in whose list it was found

    @property
    def key(self) -> str:
        """The text that stands for its owner."""
        return target_key(*self.account[:2]) if self.account else target_key(LEAD_SITE, self.address)


def take_profiles(connection: sa.Connection, run: Run, profiles: Iterable[Profile]) -> Taken:
    """Take in a batch. Identities are brought up to date when the run finishes."""
    latest = {profile.key: profile for profile in profiles}
    owner_ids = hashed(f"{run.source} saw {key}" for key in latest)
    dropped: Counter[str] = Counter()
    rows = [
        (owner_id, *link)
        for owner_id, (key, profile) in zip(owner_ids.tolist(), latest.items(), strict=True)
        for link in _links(key, profile, dropped)
    ]
    links = pd.DataFrame(rows, columns=["owner_id", "key", "site", "handle", "username", "trust"])
    links = links.assign(target_id=hashed(row[1] for row in rows))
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
    if not rows:
        links = links.astype({"owner_id": "int64", "site": "str", "handle": "str", "trust": "str"})
    taken = declarations.take(connection, run, owners, links, dropped, bulk.among(connection, Owner.id, owner_ids))
    if is_own.any():
        aliases.claim_pages(connection, owner_ids[is_own])
    return taken


def retract_absent(connection: sa.Connection, run: Run, listing: str, not_seen_since: datetime) -> int:
    """Retract the links of the owners whom a complete, error-free pass over a listing did not find."""
    absent = sa.select(Owner.id).where(_unseen(run, listing, not_seen_since))
    return storing.retract(connection, Link.owner_id.in_(absent))


def absentees(connection: sa.Connection, run: Run, listing: str, not_seen_since: datetime) -> dict[str, Account]:
    """By their addresses, the owners whom a pass over a listing has not found, and who still have links."""
    standing = sa.exists().where(Link.owner_id == Owner.id, Link.fault.is_distinct_from(Fault.RETRACTED.value))
    query = sa.select(Owner.address, Target.site, Target.handle, Target.username).join(
        Target, Target.id == Owner.self_id
    )
    rows = connection.execute(query.where(_unseen(run, listing, not_seen_since), standing).order_by(Owner.id))
    return {address: Account._make(account) for address, *account in rows}


def _unseen(run: Run, listing: str, since: datetime) -> sa.ColumnElement[bool]:
    return sa.and_(Owner.listing == listing, Owner.source == run.source, Owner.last_seen < since)


def _is_own_page(page: str, profile: Profile) -> bool:
    """A member list or a topic is the address of many owners. A profile's ends in its owner's name."""
    return bool(profile.account and unquote(page).rpartition("/")[2].lstrip("@~").lower() == profile.account.username)


def _links(own_key: str, profile: Profile, dropped: Counter[str]) -> list[tuple[str, str, str, str | None, str]]:
    """Someone who lists nothing but themselves is not stored."""
    found: dict[str, tuple[str, str, str, str | None, str]] = {}
    for label, value, verified in profile.values:
        reading = read_value(value, label)
        if isinstance(reading, Dropped):
            dropped[reading.reason] += 1
            continue
        site, handle, username = (LEAD_SITE, reading.url, None) if isinstance(reading, Lead) else reading
        key = target_key(site, handle)
        if key == own_key or key in found:
            dropped["repeated"] += 1
        if key != own_key and (verified or key not in found):
            found[key] = (key, site, handle, username, "verified" if verified else "declared")
    if found and profile.account:
        return [(own_key, *profile.account, "verified"), *found.values()]
    return list(found.values())
