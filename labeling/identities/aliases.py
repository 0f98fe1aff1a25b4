"""Other spellings of an account, which only a crawl reveals. They hold for links seen before it and after.

A Mastodon server's pages may be on one host while its handles name another. And a link to a profile on a host that the
site table lacks looks like a lead, until that profile is crawled.
"""

import pandas as pd
import sqlalchemy as sa
from sqlalchemy.orm import aliased

from db import bulk
from db.tables.schema import Alias, Exclusion, Link, Owner, Target
from labeling.identities import settling
from labeling.identities.keys import Ids, target_id

SITE = "mastodon"
_PAGE = Owner.__table__.c.page_id
_PROFILES = sa.select(_PAGE, Target.id, Target.site, Target.handle, Target.username).join(
    Target, Target.id == Owner.self_id
)
_LEAD = aliased(Target)


def add(connection: sa.Connection, web_host: str, handle_domain: str) -> None:
    """Read name@web_host as name@handle_domain. What was first said of a host stands."""
    known = servers(connection)
    server = known.get(handle_domain, handle_domain)
    if web_host == server or web_host in known:
        return
    connection.execute(sa.update(Alias).where(Alias.server == web_host).values(server=server))
    connection.execute(sa.insert(Alias).values(host=web_host, server=server))
    misspelled = sa.select(Target.id, Target.handle).where(Target.site == SITE, on_server(web_host))
    for old_id, old_handle in connection.execute(misspelled).all():
        handle = old_handle.removesuffix(web_host) + server
        new_id = target_id(SITE, handle)
        if connection.scalar(sa.select(Target.id).where(Target.id == new_id)) is None:
            connection.execute(sa.update(Target).where(Target.id == old_id).values(id=new_id, handle=handle))
        connection.execute(sa.update(Owner).where(Owner.self_id == old_id).values(self_id=new_id))
        _redirect(connection, old_id, new_id)


def claim_pages(connection: sa.Connection, owner_ids: Ids) -> None:
    """Turn the stored leads that are these owners' profile pages into links to their accounts."""
    found = _PROFILES.join(_LEAD, _LEAD.id == Owner.page_id).where(bulk.among(connection, Owner.id, owner_ids))
    for page_id, account_id, *_ in connection.execute(found).all():
        _redirect(connection, page_id, account_id)


def respell(connection: sa.Connection, links: pd.DataFrame) -> dict[int, int]:
    """Give each link its account's canonical spelling, in place. Returns the canonical id of each other spelling."""
    columns = ["target_id", "site", "handle", "username"]
    lead_ids = links.loc[links["username"].isna(), "target_id"].to_numpy()
    pages = connection.execute(_PROFILES.where(bulk.among(connection, Owner.page_id, lead_ids)))
    if accounts := {page_id: account for page_id, *account in pages}:
        rows = links.index[links["target_id"].isin(list(accounts))]
        links.loc[rows, columns] = pd.DataFrame([accounts[i] for i in links["target_id"][rows]], rows, columns)

    if not (known := servers(connection)):
        return {}
    handles = links.loc[links["site"] == SITE, "handle"]
    handles = handles[handles.str.replace(r"^.*@", "", regex=True).isin({*known, *known.values()})]
    spelled = [spellings(known, SITE, handle) for handle in handles.tolist()]
    ids = [[target_id(SITE, handle) for handle in same] for same in spelled]
    if spelled:
        links.loc[handles.index, "handle"] = [same[0] for same in spelled]
        links.loc[handles.index, "target_id"] = [same[0] for same in ids]
    return {other: same[0] for same in ids for other in same[1:]}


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


def on_server(server: str) -> sa.ColumnElement[bool]:
    """The condition that a target's handle names this server."""
    return Target.handle.endswith(f"@{server}", autoescape=True)


def _redirect(connection: sa.Connection, old_id: int, new_id: int) -> None:
    settling.unsettle(connection, Owner.id.in_(sa.select(Link.owner_id).where(Link.target_id == old_id)))
    have_both = connection.scalars(sa.select(Link.owner_id).where(Link.target_id == new_id)).all()
    connection.execute(
        sa.delete(Link).where(Link.target_id == old_id, bulk.among(connection, Link.owner_id, have_both))
    )
    connection.execute(sa.delete(Target).where(Target.id == old_id))
    for column in (Link.target_id, Exclusion.holder_id, Exclusion.target_id):
        connection.execute(sa.update(column.class_).where(column == old_id).values({column: new_id}))
