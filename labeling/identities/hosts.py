"""Which owners were crawled on a host."""

import re

import sqlalchemy as sa

from db.tables.schema import Owner


def owners_on(host: str) -> sa.ColumnElement[bool]:
    """The owners whose page is on this host or one under it, or who were found in such a host's listing.

    The two differ where an API, or a server reached through a tunnel, lists profiles that live elsewhere.
    """
    own_page = (sa.literal(".") + Owner.host + ":").contains(f".{host}:", autoescape=True)
    listed = Owner.listing.regexp_match(rf"^https?://([^/]*\.)?{re.escape(host)}(:[0-9]+)?([/?]|$)")
    return own_page | (Owner.listing.is_not(None) & listed)
