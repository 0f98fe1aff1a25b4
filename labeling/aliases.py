"""Mastodon servers whose pages are on one host while their handles name another: both spell one account."""

import pandas as pd
import sqlalchemy as sa

from db.schema import Alias, Exclusion, Link, Owner, Target
from labeling import identities
from labeling.keys import target_id

SITE = "mastodon"


def add(connection: sa.Connection, web_host: str, handle_domain: str) -> None:
    """Read name@web_host as name@handle_domain from now on, and in the links already stored. The first word stands."""
    known = servers(connection)
    server = known.get(handle_domain, handle_domain)
    if web_host == server or web_host in known:
        return
    connection.execute(sa.update(Alias).where(Alias.server == web_host).values(server=server))
    connection.execute(sa.insert(Alias).values(host=web_host, server=server))
    misspelled = sa.select(Target.id, Target.handle).where(
        Target.site == SITE, Target.handle.endswith(f"@{web_host}", autoescape=True)
    )
    for old_id, handle in connection.execute(misspelled).all():
        _rename(connection, old_id, handle.removesuffix(web_host) + server)


def servers(connection: sa.Connection) -> dict[str, str]:
    """The handle domain of each web host that has another."""
    return dict(connection.execute(sa.select(Alias.host, Alias.server)).all())


def spellings(known: dict[str, str], site: str, handle: str) -> list[str]:
    """Every handle that means this account, the canonical one first."""
    if site != SITE:
        return [handle]
    name, _, host = handle.rpartition("@")
    server = known.get(host, host)
    return [f"{name}@{spelled}" for spelled in (server, *(web for web in known if known[web] == server))]


def affected(known: dict[str, str], accounts: pd.DataFrame) -> pd.DataFrame:
    """The rows, of a table with `site` and `handle`, whose account has more than one spelling."""
    federated = accounts[accounts["site"] == SITE]
    return federated[federated["handle"].str.replace(r"^.*@", "", regex=True).isin({*known, *known.values()})]


def _rename(connection: sa.Connection, old_id: int, handle: str) -> None:
    new_id = target_id(SITE, handle)

    def listers(target: int) -> list[int]:
        return list(connection.scalars(sa.select(Link.owner_id).where(Link.target_id == target)))

    identities.unsettle(connection, Owner.id.in_(sa.select(Link.owner_id).where(Link.target_id == old_id)))
    if both := listers(new_id):
        connection.execute(sa.delete(Link).where(Link.target_id == old_id, Link.owner_id.in_(both)))
        connection.execute(sa.delete(Target).where(Target.id == old_id))
    else:
        connection.execute(sa.update(Target).where(Target.id == old_id).values(id=new_id, handle=handle))
    for column in (Link.target_id, Owner.self_id, Exclusion.holder_id, Exclusion.target_id):
        connection.execute(sa.update(column.class_).where(column == old_id).values({column: new_id}))
