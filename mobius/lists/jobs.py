"""The whole job of matching two lists, given as files or as DataFrames."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mobius import MobiusError
from mobius.lists import results, verdicts
from mobius.lists.columns import looks_like_a_heading
from mobius.lists.linking import linked
from mobius.lists.members import Members, members
from mobius.lists.reviews import protect_review, rests_on_keys, with_notes
from mobius.lists.shared_keys import key_columns
from mobius.tables import check_output, read_table, write_table
from mobius.tables.header import column_key, listed
from training.recipes.model import Model
from training.runtime.workers import Workers, threads

log = logging.getLogger(__name__)

MANY_NAMESAKES, MEMBERS_PER_NAMESAKE = 10, 500  # a long list has many true namesakes


@dataclass(frozen=True)
class ListFile:
    """A member list on disk, and what the user said about it."""

    path: Path
    sheet: str | None = None
    id_column: str | None = None
    username_columns: Sequence[str] = ()


@dataclass(frozen=True)
class Options:
    """How to match. `same_if` holds rules such as "Email=Mail", and `keep` names columns to copy into the results."""

    precision: float = 0.99
    many_to_one: bool = False
    same_if: Sequence[str] = ()
    keep: Sequence[str] = ()


def match_frames(
    model: Model,
    left: pd.DataFrame,
    right: pd.DataFrame,
    *,
    precision: float = 0.99,
    many_to_one: bool = False,
    left_id: str | None = None,
    right_id: str | None = None,
    left_username: str | Sequence[str] = (),
    right_username: str | Sequence[str] = (),
    same_if: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    decided: pd.DataFrame | None = None,
    workers: Workers = threads,
) -> pd.DataFrame:
    """The links between two lists, best first. The options are those of `mobius match`.

    A list without an id column goes by its index. `decided` is an earlier result with verdicts filled in.
    """
    sides = []
    for side, frame, id_name, names in (
        ("left", left, left_id, left_username),
        ("right", right, right_id, right_username),
    ):
        if not isinstance(frame, pd.DataFrame) or not frame.columns.is_unique:
            raise MobiusError(f"The {side} list is not a DataFrame with distinct columns. Give it id and username.")
        frame, id_name = frame.rename(columns=str), None if id_name is None else str(id_name)
        frame = frame if frame.index.is_unique and frame.index.nlevels == 1 else frame.reset_index(drop=True)
        sides.append(members(frame, side, f"the {side} list", id_name, _several(names), "{}_{}="))
    options = Options(precision, many_to_one, _several(same_if), _several(keep))
    return _matched(model, sides[0], sides[1], options, decided, "decided", workers)[1]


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
    lists = [left.path, right.path]
    check_output(out, lists)
    if unmatched:
        check_output(unmatched, [*lists, decided] if decided else lists)
        if unmatched.resolve() == out.resolve():
            raise MobiusError(f"--out and --unmatched both name {out}. Give each a file of its own.")
    earlier = read_table(decided, verdicts.REQUIRED, optional=verdicts.OPTIONAL) if decided else None
    outputs = [out, unmatched] if unmatched else [out]
    for path in outputs:
        protect_review(path, earlier)

    sides = _read(left, "left", options), _read(right, "right", options)
    links, matches = _matched(model, *sides, options, earlier, str(decided), workers)

    # The reviewer may have saved more verdicts while this ran, and a link with a note may no longer be listed.
    for path in outputs:
        protect_review(path, matches)
    log.info("Writing %s", out)
    write_table(matches, out, choices={"verdict": verdicts.CHOICES})
    if unmatched:
        write_table(results.unmatched_table(links, *sides, options.keep), unmatched)
    return results.summary(links, *sides)


def _several(names: str | Sequence[str]) -> Sequence[str]:
    """Columns as text, since a DataFrame that was made without names numbers them."""
    return [str(name) for name in ([names] if isinstance(names, str | int) else names)]


def _read(file: ListFile, side: str, options: Options) -> Members:
    log.info("Reading %s", file.path)
    keys = [key_columns(rule)[side == "right"] for rule in options.same_if]
    named = {column_key(name) for name in (file.id_column, *file.username_columns, *keys, *options.keep) if name}
    frame = read_table(
        file.path,
        recognise=lambda cell: column_key(cell) in named or looks_like_a_heading(cell),
        sheet=file.sheet,
        sheet_option=f"--{side}-sheet",
    )
    return members(frame, side, str(file.path), file.id_column, file.username_columns, "--{}-{}")


def _warn_of_odd_usernames(side: Members) -> None:
    """The wrong column, or a remark such as "ask her" in place of a username, would otherwise pass unseen."""
    cells, many = side.cells, max(MANY_NAMESAKES, side.count // MEMBERS_PER_NAMESAKE)
    uses = cells["username"][cells["username"] != ""].value_counts(sort=False)
    holders = cells[cells["username"].isin(uses.index[uses.to_numpy() >= many])].groupby("username")["owner"].nunique()
    if uses.empty:
        log.warning("%s has no usable username in %s.", side.source, ", ".join(side.username_columns))
    elif shared := holders[holders >= many].sort_values(ascending=False).index.tolist():
        remedy = "Blank the cells that hold a remark and no username."
        log.warning("%s: %s or more members share %s. %s", side.source, many, listed(shared, 5), remedy)


def _matched(
    model: Model,
    left: Members,
    right: Members,
    options: Options,
    decided: pd.DataFrame | None,
    decided_source: str,
    workers: Workers,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    results.check_kept(options.keep, left, right)
    given = verdicts.none_given()
    if decided is not None:
        given = verdicts.read_verdicts(decided, decided_source, left, right, options.many_to_one)
        if given.empty:
            log.warning("%s holds no verdicts. Write yes or no in its verdict column.", decided_source)
        if not options.same_if and rests_on_keys(decided):
            log.warning("%s has links that --same-if settled. Give it again, or they are lost.", decided_source)
    for side in (left, right):
        _warn_of_odd_usernames(side)
    links = linked(
        model,
        left,
        right,
        given,
        options.same_if,
        precision=options.precision,
        many_to_one=options.many_to_one,
        workers=workers,
    )
    matches = results.matches_table(links, left, right, options.keep)
    return links, matches if decided is None else with_notes(matches, decided)
