"""Finding the account or the home page that a user names in a command."""

import sqlalchemy as sa

from db.errors import MobiusError
from db.tables.schema import Owner, Target
from labeling.identities import aliases
from labeling.identities.keys import LEAD_SITE, target_id, target_key
from labeling.sites import Lead, accounts_named, read_value


def meanings(connection: sa.Connection, text: str) -> dict[int, str]:
    """The id and key of each account or page that a URL, `@name@server` or `site:handle` may mean, stored or not."""
    page = read_value(text, LEAD_SITE)
    try:
        accounts = accounts_named(text)
    except MobiusError:
        if not isinstance(page, Lead) or "://" not in text:
            raise
        accounts = []
    known = aliases.servers(connection)
    named = [(site, aliases.spellings(known, site, handle)[0]) for site, handle, _ in accounts]
    named += [(LEAD_SITE, page.url)] if isinstance(page, Lead) else []
    found = {target_id(*name): target_key(*name) for name in named}
    profiles = sa.select(Target.id, Target.site, Target.handle).join(Owner, Owner.self_id == Target.id)
    crawled = connection.execute(profiles.where(Owner.page_id.in_(found)))
    return {own: target_key(site, handle) for own, site, handle in crawled} | found


def stored(connection: sa.Connection, named: dict[int, str]) -> dict[int, str]:
    """Those of the meanings that someone lists, or that were crawled."""
    present = set(connection.scalars(sa.select(Target.id).where(Target.id.in_(named))))
    present.update(own for own in connection.scalars(sa.select(Owner.self_id).where(Owner.self_id.in_(named))) if own)
    return {target: key for target, key in named.items() if target in present}


def check_is_no_username(connection: sa.Connection, text: str, named: dict[int, str]) -> None:
    """Refuse a username given for a handle that holds more, as on LinkedIn: it may be anyone's of that name."""
    site, _, name = next(iter(named.values())).rpartition(":")
    fuller = sa.select(Target.handle).where(Target.site == site, Target.username == name).order_by(Target.handle)
    if handles := connection.scalars(fuller.limit(5)).all():
        choices = " or ".join(target_key(site, handle) for handle in handles)
        raise MobiusError(f"No account has exactly the handle {text!r}. If you mean {choices}, name that.")
