"""Keeping forgotten accounts out, knowing only a keyed hash of each."""

from collections.abc import Collection, Iterable
from hashlib import blake2b

import sqlalchemy as sa

from db.tables.schema import Ledger, Tombstone


def bury(connection: sa.Connection, target_ids: Collection[int], *, personal: bool) -> None:
    """Keep these accounts and leads out. If they are `personal`, so is all else that an owner lists beside them."""
    known = buried(connection, target_ids)
    new = [target for target in set(target_ids) if target not in known]
    if rows := [{"digest": digest, "personal": personal} for digest in sorted(_digests(connection, new))]:
        connection.execute(sa.insert(Tombstone), rows)


def buried(connection: sa.Connection, target_ids: Collection[int]) -> dict[int, bool]:
    """Those of the targets that were forgotten, and whether each was personal."""
    personal = dict(connection.execute(sa.select(Tombstone.digest, Tombstone.personal)).all())
    if not personal:
        return {}
    digests = zip(target_ids, _digests(connection, target_ids), strict=True)
    return {int(target): personal[digest] for target, digest in digests if digest in personal}


def count(connection: sa.Connection) -> int:
    """How many targets were forgotten. It only ever grows."""
    return connection.execute(sa.select(sa.func.count()).select_from(Tombstone)).scalar_one()


def _digests(connection: sa.Connection, target_ids: Iterable[int]) -> list[bytes]:
    secret = connection.execute(sa.select(Ledger.secret)).scalar_one()
    return [blake2b(b"%d" % target, key=secret, digest_size=16).digest() for target in target_ids]
