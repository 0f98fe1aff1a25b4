"""The whole job of matching two lists: verdicts first, then keys, then the model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mobius import MobiusError
from mobius.lists import match_report
from mobius.lists.members.member_list import MemberList, check_kept, records_of
from mobius.lists.members.roles import FIELDS
from mobius.lists.members.shared_keys import ENDS, Keys, key_columns
from mobius.lists.members.sources import ListFile, list_in_file, list_summary, warn_of_odd_usernames
from mobius.lists.results import Result, write_result
from mobius.lists.results.notes import Guard, link_notes, pair_positions, with_notes
from mobius.lists.results.recognition import recognised, with_absent
from mobius.lists.results.result_files import result_of
from mobius.lists.results.updating import numbered, overwritten, under_verdicts
from mobius.lists.results.verdicts import ABSENT, MATCH, REVIEW, YES, one_per_pair, refuse_rival_partners
from mobius.tables import check_output, write_table
from mobius.tables.header import rows_named
from training.matching import Linkage, match
from training.recipes.model import Model
from training.runtime.workers import Workers, threads

log = logging.getLogger(__name__)
DESPITE_KEYS = 0.5  # the most probability that a link has whose member numbers differ


@dataclass(frozen=True)
class Options:
    """How to match. `same_if` holds rules such as "Email=Mail", and `keep` names columns to copy into the results."""

    precision: float = 0.99
    many_to_one: bool = False
    same_if: Sequence[str] = ()
    keep: Sequence[str] = ()


@dataclass(frozen=True)
class Matches:
    """The result's `table`, its `links` between numbered members, and the columns with notes that it lacks."""

    table: pd.DataFrame
    links: pd.DataFrame
    linkage: Linkage
    lost_notes: set[str]


def match_files(
    model: Model,
    left: ListFile,
    right: ListFile,
    out: Path,
    options: Options,
    *,
    unmatched: Path | None = None,
    decided: Path | None = None,
    workers: Workers = threads,
) -> dict[str, Any]:
    """Match two files, write the matches and, if asked, the rows left over. Returns the summary."""
    paths = [left.path, right.path]
    check_output(out, paths)
    if unmatched:
        check_output(unmatched, [*paths, decided] if decided else paths)
        if unmatched.resolve() == out.resolve():
            raise MobiusError(f"--out and --unmatched both name {out}. Give each a file of its own.")
    guards = [Guard(path, read, "--decided") for path, read in ((out, decided), (unmatched, None)) if path]
    earlier = result_of(guards[0].read, str(decided)) if decided else None

    keys = [key_columns(rule) for rule in options.same_if]
    lists = [list_in_file(file, [*(key[k] for key in keys), *options.keep]) for k, file in enumerate((left, right))]
    if all(map(Path.is_file, paths)) and left.path.samefile(right.path) and _same_values(*lists):
        raise MobiusError(
            f"{left.path} is both lists, so each member would match itself. "
            f"To find its duplicates, run: mobius resolve {left.path} --out people.xlsx"
        )
    found = matches(model, lists[0], lists[1], options, earlier, workers)

    for guard in guards:
        guard.check(found.lost_notes)
    log.info("Writing %s", out)
    write_result(Result(found.table), out)
    states = match_report.member_states(found.links, lists, found.linkage.faults)
    if unmatched:
        write_table(match_report.unmatched_table(lists, states, options.keep), unmatched)
    sides = {
        each.name: list_summary(each) | match_report.state_counts(part)
        for each, part in zip(lists, states, strict=True)
    }
    return match_report.link_counts(found.links) | {"rules": list(found.linkage.rules)} | sides


def _same_values(left: MemberList, right: MemberList) -> bool:
    return left.roles == right.roles and left.frame.equals(right.frame)


def matches(
    model: Model,
    left: MemberList,
    right: MemberList,
    options: Options,
    decided: Result | None,
    workers: Workers = threads,
) -> Matches:
    """The links between two lists, best first."""
    check_kept(options.keep, [left, right])
    count, records = left.count + right.count, records_of([left, right])
    earlier, absent = _earlier_links(decided, left, right, options)
    verdicts = one_per_pair(earlier)
    present = verdicts[verdicts[ENDS].max(axis=1) < count]
    keys = [Keys.of(left, right, rule) for rule in options.same_if]
    keyed = _keyed_links(keys, present, options.many_to_one)
    known = pd.concat([present, keyed.assign(verdict="key")], ignore_index=True)[[*ENDS, "verdict"]]
    linkage = match(
        model, records, precision=options.precision, many_to_one=options.many_to_one, known=known, workers=workers
    )
    warn_of_odd_usernames([left, right], linkage.faults)

    found = linkage.links
    for key in keys:
        found = _despite(key, found)
    found = pd.concat([keyed.assign(probability=1.0, decision=MATCH, basis="key"), found], ignore_index=True)
    unlisted = verdicts.loc[pair_positions(verdicts, found) < 0, ENDS]
    links = pd.concat([found, unlisted], ignore_index=True).merge(verdicts[[*ENDS, "verdict"]], how="left", on=ENDS)
    links = under_verdicts(links.fillna({"verdict": "", "pattern": "", "first_value": -1, "second_value": -1}))
    gone = links[ENDS].max(axis=1) >= count
    links = overwritten(links, gone, probability=np.nan, decision=ABSENT, why="one of them is not in today's lists")
    links = links.sort_values("probability", ascending=False, kind="stable", ignore_index=True)

    table = match_report.matches_table(links, left, right, absent, records.values, options.keep, options.many_to_one)
    table, lost = with_notes(table, link_notes(earlier), pair_positions(links, earlier))
    return Matches(table, links, linkage, lost)


def _earlier_links(
    decided: Result | None, left: MemberList, right: MemberList, options: Options
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """An earlier result's rows between today's members, and the absent members that its verdicts name.

    Those are numbered on from the others.
    """
    if decided is None:
        links = pd.DataFrame({"first": [], "second": []}, dtype="int64").assign(verdict=pd.Series(dtype="str"))
        return links, pd.DataFrame(columns=["id", *FIELDS], dtype="str")
    if decided.members is not None:
        raise MobiusError(f"{decided.source} is a result of resolve. Give it to resolve, with --previous.")
    links, numbering = numbered(decided)
    named = numbering.everyone
    found = np.full(len(named), -1)
    for each, start in ((left, 0), (right, left.count)):
        rows = np.flatnonzero(named["list"] == each.name)
        at = recognised(named.take(rows), each.shown, each.id_column is not None)
        found[rows] = np.where(at < 0, -1, at + start)
    given = links[links["verdict"] != ""]
    gone = (found[given[ENDS].to_numpy()] < 0).any(axis=1)
    if len(given) and (found < 0).all():
        raise MobiusError(f"{decided.source} names no member of these lists. Check the files, and which one is first.")
    if given.empty:
        log.warning("%s holds no verdicts. Write yes or no in its verdict column.", decided.source)
    elif gone.any():
        rows_gone = rows_named(given.index[gone].tolist())
        log.warning(
            "%s, %s: a member is not in today's lists. The verdict is kept for later.", decided.source, rows_gone
        )
    if not options.same_if and ((links["decision"] == MATCH) & links["weight"].isna() & (links["verdict"] == "")).any():
        log.warning("%s has links that --same-if settled. Give it again, or they are lost.", decided.source)

    now = pd.concat([each.shown.assign(list=each.name) for each in (left, right)], ignore_index=True)
    everyone, found = with_absent(now, named, found, given[ENDS].to_numpy().ravel())
    links = links.assign(**{end: found[links[end]] for end in ENDS})
    refuse_rival_partners(links[links[ENDS].max(axis=1) < len(now)], decided.source, options.many_to_one)
    return links.sort_values("verdict", key=lambda words: words == "", kind="stable"), everyone[len(now) :]


def _keyed_links(keys: list[Keys], verdicts: pd.DataFrame, many_to_one: bool) -> pd.DataFrame:
    """The links that keys settle, where no verdict and no earlier key has another answer."""
    settled = verdicts.loc[verdicts["verdict"] == YES, ENDS].assign(why="")
    for key in keys:
        links = key.links(many_to_one)
        taken = links["first"].isin(settled["first"]) | (links["second"].isin(settled["second"]) & (not many_to_one))
        settled = pd.concat([settled, links[~taken & (pair_positions(links, verdicts) < 0)]], ignore_index=True)
    return settled[settled["why"] != ""].astype({"why": "str"})


def _despite(key: Keys, links: pd.DataFrame) -> pd.DataFrame:
    """The links, with those whose keys differ saying so. Only a reviewer accepts one whose member numbers differ."""
    differ = key.differ(links)
    links = links.assign(why=links["why"].mask(differ, links["why"] + f"; {key.title} differs"))
    if not key.are_addresses:
        links.loc[differ, "decision"] = REVIEW
        links.loc[differ, "probability"] = links["probability"].clip(upper=DESPITE_KEYS)
    return links
