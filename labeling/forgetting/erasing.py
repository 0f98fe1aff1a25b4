"""Erasing people from links, crawl state, datasets and models, for good."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from db.bulk import among
from db.engine import writing
from db.scrubbing import scrub
from db.stores import crawl_state, model_store
from db.tables.schema import Alias, Exclusion, Link, Owner, Target
from labeling.datasets import frozen
from labeling.forgetting.erasure import Erasure, plan
from labeling.identities import aliases, exclusions, settling, tombstones
from labeling.identities.keys import LEAD_SITE, target_id
from labeling.sites import page_key


@dataclass(frozen=True)
class Forgotten:
    """What was erased. `datasets` gives the new digest of each one that was amended."""

    accounts: int
    pages: int
    links: int
    unknown: list[str]
    datasets: dict[str, str]
    models: model_store.Forgotten


def forget(engine: sa.Engine, names: Sequence[str]) -> Forgotten:
    """Erase the identities that hold these accounts, and keep them out. Repeating it finishes an interrupted scrub."""
    with writing(engine) as connection:
        settling.settle(connection)
        erasure = plan(connection, names)
        _keep_out(connection, erasure)
        links = _erase_links(connection, erasure)
        digests = {name: _amend(connection, name, erasure) for name in erasure.datasets}
        models = model_store.forget(connection, erasure.targets)
    scrub(engine)
    pages = sum(key.startswith(f"{LEAD_SITE}:") for key in erasure.keys.values())
    return Forgotten(len(erasure.keys) - pages, pages, links, erasure.unknown, digests, models)


def _keep_out(connection: sa.Connection, erasure: Erasure) -> None:
    known, prefix = aliases.servers(connection), f"{aliases.SITE}:"
    other_spellings = {
        target_id(aliases.SITE, handle)
        for key in erasure.keys.values()
        if key.startswith(prefix)
        for handle in aliases.spellings(known, aliases.SITE, key.removeprefix(prefix))[1:]
    }
    tombstones.bury(connection, erasure.personal, personal=True)
    tombstones.bury(connection, erasure.targets | other_spellings, personal=False)


def _erase_links(connection: sa.Connection, erasure: Erasure) -> int:
    erased = among(connection, Link.owner_id, erasure.owners) | among(connection, Link.target_id, erasure.targets)
    links = connection.execute(sa.select(Link.owner_id, Link.target_id).where(erased)).all()
    listed = {target for _, target in links}
    neighbours = set(connection.scalars(sa.select(Link.owner_id).where(among(connection, Link.target_id, listed))))
    connection.execute(sa.delete(Link).where(erased))

    emptied = among(connection, Owner.id, {owner for owner, _ in links}) & ~sa.exists().where(Link.owner_id == Owner.id)
    owners = connection.execute(sa.delete(Owner).where(emptied).returning(Owner.id, Owner.address, Owner.host)).all()
    unlisted = among(connection, Target.id, listed | erasure.targets) & ~sa.exists().where(Link.target_id == Target.id)
    gone = sa.delete(Target).where(unlisted)
    targets = connection.execute(gone.returning(Target.id, Target.site, Target.handle, Target.username)).all()

    theirs = [row for row in targets if row.id in erasure.targets]
    pages = [row.address for row in owners if row.host] + [row.handle for row in theirs if not row.username]
    crawl_state.erase(connection, map(page_key, pages), {row.username for row in theirs if row.username})
    servers = {row.handle.rpartition("@")[2] for row in targets if row.site == aliases.SITE}
    ids = erasure.targets | {row.id for row in targets}
    _erase_mentions(connection, ids, {row.host for row in owners if row.host}, servers)
    settling.keep_as_they_were(connection, neighbours)
    return len(links)


def _erase_mentions(connection: sa.Connection, targets: set[int], hosts: set[str], servers: set[str]) -> None:
    """Exclusions spell accounts out, and a host that served only one person is often named after them."""
    for column in (Exclusion.holder_id, Exclusion.target_id):
        connection.execute(sa.delete(Exclusion).where(among(connection, column, targets)))
    for host in connection.scalars(sa.select(Exclusion.host).where(Exclusion.host.in_(hosts))).all():
        if not connection.scalar(sa.select(sa.exists().where(exclusions.of_host(host or "").owners))):
            connection.execute(sa.delete(Exclusion).where(Exclusion.host == host))
    for server in servers.intersection(aliases.servers(connection).values()):
        if not connection.scalar(sa.select(sa.exists().where(aliases.on_server(server)))):
            connection.execute(sa.delete(Alias).where(Alias.server == server))


def _amend(connection: sa.Connection, name: str, erasure: Erasure) -> str:
    dataset = frozen.amended(frozen.read(connection, name), erasure.targets)
    frozen.overwrite(connection, dataset)
    return dataset.digest
