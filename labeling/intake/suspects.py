"""Naming the runs that seem to have brought many wrong links, until the user excludes or accepts them.

A wrong link shows as a username that resembles none of its owner's others, and often as a dispute with the account's
real owner. Sound links do both too, so a run is compared with the runs around it. No link is dropped on this evidence.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any

import sqlalchemy as sa

from db.bulk import among
from db.errors import MobiusError
from db.tables.schema import Exclusion, Link, RunRow, Target
from labeling.identities.trust import Fault

SAMPLE_LINKS = 6_000
FEWEST_OWNERS = 30
NEIGHBOURS = 12
DEVIATIONS = 3.5
LEAST_EXCESS = 0.05
ENOUGH_FOR_SPREAD = 4
# For each sign: how it reads, and the spread between sound runs that is assumed until there are enough to tell.
SIGNS = {
    "disputed": ("an account that another owner disputes", 0.01),
    "unlike": ("a username unlike their others", 0.08),
}

_Run = sa.Row[*tuple[Any, ...]]
_RUNS = (
    sa.select(RunRow.id, RunRow.source, RunRow.input, RunRow.status, RunRow.quality, RunRow.accepted)
    .where(RunRow.kind != "registry", ~sa.exists().where(Exclusion.run_id == RunRow.id))
    .order_by(RunRow.id)
)


def suspects(connection: sa.Connection) -> list[dict[str, Any]]:
    """Each suspect run, oldest first: `run`, `source`, the `sign`, its `share` of owners, the `usual` one, `advice`."""
    runs = [run for run in connection.execute(_RUNS) if run.quality and run.quality["owners"] >= FEWEST_OWNERS]
    by_source = defaultdict(list)
    for run in runs:
        by_source[run.source].append(run)
    found = []
    for run in runs:
        peers = by_source[run.source] if len(by_source[run.source]) > ENOUGH_FOR_SPREAD else runs
        if not run.accepted and (suspicion := _suspicion(run, _nearest(run, peers))):
            found.append(suspicion)
    return found


def measure(connection: sa.Connection) -> None:
    """Store the quality of the latest runs that lack one, and again of suspect runs, which may have been corrected."""
    latest = connection.execute(_RUNS).all()[-NEIGHBOURS - 1 :]
    again = [found["run"] for found in suspects(connection)]
    for run_id in [run.id for run in latest if not run.quality or run.status == "unfinished"] + again:
        connection.execute(sa.update(RunRow).where(RunRow.id == run_id).values(quality=_quality(connection, run_id)))


def accept(connection: sa.Connection, run_id: int, undo: bool = False) -> None:
    """Note that the user has looked at a run's links and trusts them, or with `undo` take that back."""
    mark = sa.update(RunRow).where(RunRow.id == run_id).values(accepted=not undo)
    if not 0 < run_id < 2**31 or not connection.execute(mark).rowcount:
        raise MobiusError(f"There is no run {run_id}. See the recent ones with: mobius stats")
    if connection.scalar(sa.select(sa.exists().where(Exclusion.run_id == run_id))) and not undo:
        raise MobiusError(f"Run {run_id} is excluded. Trust it again first, with: mobius exclude --run {run_id} --undo")


def _quality(connection: sa.Connection, run_id: int) -> dict[str, int]:
    """How many owners of several accounts the run added to, and how many of them show each sign."""
    # Ids are hashes, so the lowest are a random sample.
    sample = sa.select(Link.owner_id).where(Link.run_id == run_id).order_by(Link.owner_id).limit(SAMPLE_LINKS)
    query = sa.select(Link.owner_id, Link.run_id, Link.fault, Target.username).join(Target, Target.id == Link.target_id)
    listed = defaultdict(list)
    for link in connection.execute(query.where(among(connection, Link.owner_id, set(connection.scalars(sample))))):
        if link.username and link.fault in (None, Fault.DISPUTED):
            listed[link.owner_id].append(link)
    quality = dict.fromkeys(("owners", *SIGNS), 0)
    for links in listed.values():
        if len(links) > 1 and any(link.run_id == run_id for link in links):
            alone = _unlike_the_others([link.username for link in links])
            odd = [link for link, unlike in zip(links, alone, strict=True) if unlike and link.run_id == run_id]
            quality["owners"] += 1
            quality["unlike"] += bool(odd)
            quality["disputed"] += any(link.fault for link in odd)  # the real owner's name is seldom the odd one
    return quality


def _unlike_the_others(usernames: Sequence[str]) -> list[bool]:
    """Whether each shares no three letters in a row with another."""
    names = [re.sub(r"[\W_]", "", username) for username in usernames]
    trigrams = [{name[k : k + 3] for k in range(max(len(name) - 2, 1))} for name in names]
    return [all(own.isdisjoint(other) for other in trigrams if other is not own) for own in trigrams]


def _nearest(run: _Run, runs: Sequence[_Run]) -> list[_Run]:
    """The other runs on either side of this one, which is among them."""
    position = bisect_left(runs, run.id, key=lambda other: other.id)
    start = max(min(position - NEIGHBOURS // 2, len(runs) - NEIGHBOURS - 1), 0)
    return [other for other in runs[start : start + NEIGHBOURS + 1] if other is not run]


def _suspicion(run: _Run, others: Sequence[_Run]) -> dict[str, Any] | None:
    """The first sign that the run shows far more often than the median run, by a robust z-score."""
    for sign, (words, spread) in SIGNS.items() if others else ():
        shares = [other.quality[sign] / other.quality["owners"] for other in others]
        share, usual = run.quality[sign] / run.quality["owners"], median(shares)
        sizes = [other.quality["owners"] for other in others]
        if len(others) >= ENOUGH_FOR_SPREAD:  # less the part that is only the chance of small runs
            seen = 1.48 * median(abs(other - usual) for other in shares)
            spread = math.sqrt(max(seen**2 - usual * (1 - usual) / median(sizes), 0))
        middle = (share + usual) / 2
        chance = math.sqrt(middle * (1 - middle) * (1 / run.quality["owners"] + 1.57 / sum(sizes)))
        if share - usual > max(LEAST_EXCESS, DEVIATIONS * math.hypot(spread, chance)):
            advice = (
                f"Run {run.id} ({run.input or run.source}) may hold many wrong links: {share:.0%} of its owners list "
                f"{words}, against {usual:.0%} in other runs. Drop it with `mobius exclude --run {run.id}`, "
                f"or keep it with `mobius accept --run {run.id}`."
            )
            return {"run": run.id, "source": run.source, "sign": sign, "share": share, "usual": usual, "advice": advice}
    return None
