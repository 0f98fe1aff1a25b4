"""Ceasing to trust a run, a host or one link, and trusting it again. The links stay stored, and are assessed anew."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from db.errors import MobiusError
from db.tables.schema import Exclusion, Link, Owner, RunRow, Target, now
from labeling.identities import naming, settling
from labeling.identities.hosts import owners_on
from labeling.identities.trust import Fault
from labeling.sites import page_key
from labeling.sites.addresses import split_address


@dataclass(frozen=True)
class Rule:
    """What is not to be trusted: its columns in `exclusions`, and the owners whom it may touch."""

    description: str
    columns: dict[str, Any]
    owners: sa.ColumnElement[bool]


@dataclass(frozen=True)
class Outcome:
    """`links` is how many more links are excluded, or with an undo how many fewer."""

    description: str
    changed: bool
    links: int
    still_joined: bool = False


def of_run(connection: sa.Connection, run_id: int) -> Rule:
    """The links that this run was the first to see."""
    run = connection.execute(sa.select(RunRow).where(RunRow.id == run_id)).first() if 0 < run_id < 2**31 else None
    if not run:
        raise MobiusError(f"There is no run {run_id}. See the recent ones with: mobius stats")
    owners = Owner.id.in_(sa.select(Link.owner_id).where(Link.run_id == run_id))
    return Rule(f"run {run_id} ({run.source})", {"run_id": run_id}, owners)


def of_host(text: str) -> Rule:
    """The links seen, now or later, on pages of this host or of a host under it."""
    if not split_address(text.strip()):
        raise MobiusError(f"{text!r} is not a host. Give one such as forum.example.")
    host = page_key(text).partition("/")[0]
    return Rule(f"host {host}", {"host": host}, owners_on(host))


def of_link(connection: sa.Connection, owner: str, account: str) -> Rule:
    """The link to `account` from whoever is or lists `owner`, in any source, now or later."""
    (holder, holder_key), (target, key) = _one_stored(connection, owner), _one_stored(connection, account)
    beside = Owner.id.in_(sa.select(Link.owner_id).where(Link.target_id == holder)) | (Owner.self_id == holder)
    owners = beside & Owner.id.in_(sa.select(Link.owner_id).where(Link.target_id == target))
    if holder == target or connection.scalar(sa.select(Owner.id).where(owners).limit(1)) is None:
        raise MobiusError(
            f"No page or row links {holder_key} to {key}. "
            "Name two accounts that one owner lists: the view `links` shows them, with `mobius db query`."
        )
    return Rule(f"the link from {holder_key} to {key}", {"holder_id": holder, "target_id": target}, owners)


def exclude(connection: sa.Connection, rule: Rule, undo: bool = False) -> Outcome:
    """Stop trusting what the rule names, or with `undo` trust it again. Doing either twice changes nothing more."""
    existing = connection.scalar(sa.select(Exclusion.id).filter_by(**rule.columns))
    if (existing is not None) != undo:
        return Outcome(rule.description, changed=False, links=0)
    settling.settle(connection)
    before = _excluded_links(connection, rule)
    if undo:
        connection.execute(sa.delete(Exclusion).where(Exclusion.id == existing))
    else:
        connection.execute(sa.insert(Exclusion).values(**rule.columns, description=rule.description, created_at=now()))
    settling.unsettle(connection, rule.owners)
    settling.settle(connection)
    links = abs(_excluded_links(connection, rule) - before)
    return Outcome(rule.description, True, links, not undo and _still_joined(connection, rule))


def listed(connection: sa.Connection) -> list[dict[str, Any]]:
    """The exclusions in force, oldest first."""
    rows = connection.execute(sa.select(Exclusion.description, Exclusion.created_at).order_by(Exclusion.id))
    return [dict(row) for row in rows.mappings()]


def _one_stored(connection: sa.Connection, text: str) -> tuple[int, str]:
    named = naming.meanings(connection, text)
    if not (found := naming.stored(connection, named)):
        naming.check_is_no_username(connection, text, named)
        raise MobiusError(f"No stored link names {text!r}. Check its spelling against the view `links`.")
    return next(iter(found.items()))


def _excluded_links(connection: sa.Connection, rule: Rule) -> int:
    touched = Link.owner_id.in_(sa.select(Owner.id).where(rule.owners))
    return connection.execute(
        sa.select(sa.func.count()).where(touched, Link.fault == Fault.EXCLUDED.value)
    ).scalar_one()


def _still_joined(connection: sa.Connection, rule: Rule) -> bool:
    if "target_id" not in rule.columns:
        return False
    ends = connection.scalars(sa.select(Target.identity).where(Target.id.in_(rule.columns.values()))).all()
    return len(ends) == 2 and ends[0] is not None and ends[0] == ends[1]
