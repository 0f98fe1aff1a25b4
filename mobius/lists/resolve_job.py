"""The whole job of grouping the members of any number of lists into people."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mobius import MobiusError
from mobius.lists import refresh
from mobius.lists.mailmap import check_mailmap, write_mailmap
from mobius.lists.members.contents import text_of
from mobius.lists.members.member_ids import BY_ROW
from mobius.lists.members.member_list import MemberList, check_kept, records_of
from mobius.lists.members.roles import FIELDS, find_column
from mobius.lists.members.sources import ListFile, list_in_file, list_summary, warn_of_odd_usernames
from mobius.lists.results import Result, people, write_result
from mobius.lists.results.link_rows import ENDS, LONG_SHOT, account_of
from mobius.lists.results.list_names import list_columns
from mobius.lists.results.notes import (
    Guard,
    link_notes,
    member_notes,
    pair_positions,
    people_notes,
    with_notes,
)
from mobius.lists.results.person_ids import person_ids
from mobius.lists.results.recognition import positions
from mobius.lists.results.result_files import MEMBER_COLUMNS, SHEETS, result_of
from mobius.lists.results.updating import between_present
from mobius.lists.results.verdicts import MATCH, NO, REASONS, REVIEW, UNSURE, YES, one_per_pair
from mobius.tables import check_sheets_output
from mobius.tables.header import column_key
from training.matching import resolve
from training.recipes.model import Model
from training.runtime.workers import Workers, threads

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Resolved:
    """A result, the rules that were learned, and the columns with previous notes that the result lacks."""

    result: Result
    rules: list[str]
    expected_wrong: float
    lost_notes: set[str]


def list_names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem, with its folder or its extension where two files share one."""
    if twice := [path for path, count in Counter(path.resolve() for path in paths).items() if count > 1]:
        raise MobiusError(f"{twice[0].name} is given twice. Give each list once: duplicates within it are found too.")
    spellings = [
        ["stdin"] * 4
        if str(path) == "-"
        else [path.stem, path.name, f"{path.resolve().parent.name}/{path.stem}", str(path)]
        for path in paths
    ]
    counts = Counter((way, name.casefold()) for names in spellings for way, name in enumerate(names))
    return [
        next((name for way, name in enumerate(names) if counts[way, name.casefold()] == 1), names[-1])
        for names in spellings
    ]


def resolve_files(
    model: Model,
    files: Sequence[ListFile],
    out: Path,
    *,
    precision: float = 0.99,
    keep: Sequence[str] = (),
    previous: Path | None = None,
    mailmap: Path | None = None,
    workers: Workers = threads,
) -> dict[str, Any]:
    """Resolve the files, and write the result and, if asked, a mailmap. Returns the summary."""
    paths = [file.path for file in files]
    check_sheets_output(out, paths, SHEETS)
    if mailmap:
        check_mailmap(mailmap, [*paths, out, *([previous] if previous else [])])
    guard = Guard(out, previous, "--previous")
    earlier = result_of(guard.read, str(previous)) if previous else None
    lists = [list_in_file(file, keep) for file in files]
    if mailmap and not any(each.roles.email for each in lists):
        raise MobiusError("--mailmap needs addresses, and no list has any. Give it the output of: git shortlog -sne")

    found = resolved(model, lists, precision=precision, keep=keep, previous=earlier, workers=workers, in_files=True)
    guard.check(found.lost_notes)
    log.info("Writing %s", out)
    write_result(found.result, out)
    if mailmap:
        write_mailmap(found.result, lists, mailmap)
    return _summary(found, lists)


def resolved(
    model: Model,
    lists: Sequence[MemberList],
    *,
    precision: float,
    keep: Sequence[str],
    previous: Result | None,
    workers: Workers = threads,
    in_files: bool = False,
) -> Resolved:
    """The people in the lists. Members of a list without ids go by their fields if it is a file, and else by index."""
    check_kept(keep, lists)
    lists = sorted(lists, key=lambda each: each.name)
    kept_titles = {name: name + " (kept)" * (column_key(name) in map(column_key, MEMBER_COLUMNS)) for name in keep}
    tables = [_members_of(each, kept_titles, in_files) for each in lists]
    members = pd.concat([table for table, _ in tables], ignore_index=True)
    carry = refresh.carried(previous, lists, members) if previous else refresh.nothing_carried(members)
    verdicts = one_per_pair(carry.links)
    known = one_per_pair(pd.concat([between_present(verdicts, len(members)), carry.kept], ignore_index=True))
    linkage = resolve(model, records_of(lists), precision=precision, known=known, workers=workers)
    warn_of_odd_usernames(lists, linkage.faults)

    log.info("Putting people together")
    persons = pd.factorize(linkage.persons)[0]
    in_use = previous.members["person"] if previous and previous.members is not None else carry.before[:0]
    ids = person_ids(pd.concat([keys for _, keys in tables]), persons, carry.before, in_use)
    accepted, asked = (linkage.links[linkage.links["decision"] == decision] for decision in (MATCH, REVIEW))
    members.insert(0, "person", ids.array.take(persons))
    members = people.members_table(members, persons, pd.concat([carry.evidence, accepted]), verdicts)
    everyone = pd.concat([members, carry.everyone[len(members) :]], ignore_index=True)
    links = people.links_table(_questions(asked, verdicts), everyone, persons, list(kept_titles.values()))
    everybody, changes, lost = people.people_table(members, persons, ids), carry.list_changes, set[str]()
    if previous and previous.members is not None and previous.people is not None:
        changes = pd.concat(
            [
                refresh.member_changes(previous.members, members, carry),
                people.regrouping_changes(members, carry.before, in_use),
            ],
            ignore_index=True,
        )
        links, of_links = with_notes(links, link_notes(carry.links), pair_positions(links, carry.links))
        members, of_members = with_notes(members, member_notes(previous.members), carry.rows)
        notes = people_notes(previous.people, previous.members)
        everybody, of_people = with_notes(everybody, notes, positions(ids, previous.people["person"]))
        lost = of_links | of_members | of_people
    members = members.take(np.argsort(persons, kind="stable"))
    result = Result(links.drop(columns=list(ENDS)), members, everybody, changes)
    return Resolved(result, list(linkage.rules), float((1 - accepted["probability"]).sum()), lost)


def _members_of(each: MemberList, kept_titles: dict[str, str], in_file: bool) -> tuple[pd.DataFrame, pd.Series]:
    """A list's rows of the members sheet, and for each a key that no other member has or had."""
    table = each.shown.copy()
    keys = text_of(table["id"])
    if each.id_column is None:
        names, emails = table["name"], table["email"]
        signature = (names + " <" + emails + ">").mask((names == "") | (emails == ""), names + emails)
        keys = table["username"].mask(table["username"] == "", signature).str.strip()
        if not keys.is_unique:
            copies = keys.groupby(keys, sort=False).cumcount() + 1
            keys = keys.mask((copies > 1) & (keys != ""), keys + " (" + text_of(copies) + ")")
        keys = keys.mask(keys == "", BY_ROW + text_of(table["id"]).str.removeprefix(BY_ROW))
        table["id"] = keys if in_file else table["id"]
    table.insert(0, "list", each.name)
    for name, heading in kept_titles.items():
        title = find_column(each.frame, name)
        table[heading] = "" if title is None else text_of(each.frame[title]).array.take(each.first_rows)
    return table[["list", "id", *FIELDS, *kept_titles.values()]], each.name + "\t" + keys + "\t" + account_of(table)


def _questions(asked: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """The open links, and the earlier verdicts with what was found about them then."""
    at = pair_positions(asked, verdicts)
    asked = asked.assign(verdict=pd.array(np.where(at >= 0, UNSURE, ""), "str"))
    earlier = verdicts[pair_positions(verdicts, asked) < 0].reindex(columns=asked.columns)
    earlier["probability"] = earlier["verdict"].map({YES: 1.0, NO: 0.0}).fillna(earlier["probability"]).astype(float)
    earlier["why"] = earlier["why"].mask(text_of(earlier["why"]) == "", earlier["verdict"].map(REASONS))
    return pd.concat([asked, earlier.astype({"why": "str", "pattern": "str"})], ignore_index=True)


def _summary(found: Resolved, lists: Sequence[MemberList]) -> dict[str, Any]:
    result = found.result
    assert result.members is not None and result.people is not None and result.changes is not None
    linked = (result.members["why"] != "").groupby(result.members["list"]).sum()
    verdicts, summaries = result.links["verdict"], {}
    for each in lists:
        in_list = int((result.people[list_columns(each.name)[1]] != "").sum())
        summaries[each.name] = list_summary(each) | {"people": in_list, "linked": int(linked[each.name])}
    return {
        "lists": summaries,
        "members": len(result.members),
        "people": len(result.people),
        "with_several": int((result.people["accounts"] > 1).sum()),
        "expected_wrong": round(found.expected_wrong, 2),
        "review": int((~verdicts.isin([YES, NO])).sum()),
        "long_shots": int(((verdicts == "") & (result.links["probability"] < LONG_SHOT)).sum()),
        "verdicts": int((verdicts != "").sum()),
        "changes": {str(kind): int(count) for kind, count in result.changes["change"].value_counts().items()},
        "rules": found.rules,
    }
