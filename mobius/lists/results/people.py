"""The tables of a result of `resolve`, from its members, their persons and their links."""

import numpy as np
import pandas as pd

from mobius.lists.members.contents import fits, text_of
from mobius.lists.members.member_list import Numbers, joined, text_at
from mobius.lists.members.roles import FIELDS
from mobius.lists.results.link_rows import ENDS, FINDINGS, SIDES, account_of, in_question_order, rivals_of, side_by_side
from mobius.lists.results.list_names import list_columns
from mobius.lists.results.notes import pair_positions
from mobius.lists.results.recognition import positions
from mobius.lists.results.result_files import CHANGE_COLUMNS
from mobius.lists.results.verdicts import NO, REASONS, YES


def members_table(
    members: pd.DataFrame, persons: Numbers, evidence: pd.DataFrame, verdicts: pd.DataFrame
) -> pd.DataFrame:
    """The members, each with the likeliest link that ties it to another member of its person.

    `evidence` has the columns first, second, probability, why and pattern.
    """
    confirmed = verdicts.loc[verdicts["verdict"] == YES, list(ENDS)].assign(probability=2.0, why=REASONS[YES])
    links = pd.concat([confirmed, evidence], ignore_index=True)
    first, second = (links[end].to_numpy(np.int64) for end in ENDS)
    order = np.argsort(-links["probability"].fillna(0).to_numpy(float), kind="stable")
    inside = np.append(persons, -1)
    order = order[(np.maximum(first, second) < len(persons))[order]]
    order = order[inside[first[order]] == inside[second[order]]][::-1]
    best, partner = np.full((2, len(persons)), -1)
    ends = np.column_stack([first[order], second[order]])
    best[ends.ravel()], partner[ends.ravel()] = order.repeat(2), ends[:, ::-1].ravel()
    table = members.assign(
        verdict=pd.Series("", members.index, "str"),
        probability=np.append(links["probability"].to_numpy(float), np.nan)[best].clip(max=1),
        why=text_at(links["why"], best),
        linked_list=text_at(members["list"], partner),
        linked_id=text_at(members["id"], partner),
        pattern=text_at(links["pattern"], best),
    )
    table["why"] = table["why"].mask((best < 0) & (np.bincount(persons)[persons] > 1), "accepted earlier")
    return table


def people_table(members: pd.DataFrame, persons: Numbers, ids: pd.Series) -> pd.DataFrame:
    """A row for each person, with their fullest name and their accounts in every list."""
    columns = {"person": ids, "name": _fullest_names(members["name"], persons), "accounts": np.bincount(persons)}
    codes, lists = members["list"].factorize(sort=True)
    for place, texts in enumerate((account_of(members), text_of(members["id"]))):
        for code, name in enumerate(lists):
            columns[list_columns(name)[place]] = joined(texts[codes == code], persons[codes == code], len(ids))
    return pd.DataFrame(columns)


def _fullest_names(names: pd.Series, persons: Numbers) -> pd.Series:
    merits, several = np.zeros(len(names), np.int64), np.bincount(persons)[persons] > 1
    merits[several] = name_merit(names[several])
    return names.take(best_of(merits, persons)).str.replace(r" \| .*", "", regex=True).reset_index(drop=True)


def name_merit(names: pd.Series) -> Numbers:
    """Higher for a name as a person would sign it: several words, capitals, and nothing but letters."""
    marks = (".+", "[^0-9@(_,<]+", r"[^0-9@(_,<]*\pL\.? \pL[^0-9@(_,<]*", "[^a-z].*[^A-Z]")
    return np.asarray(sum(fits(names, mark).astype(np.int64) for mark in marks))


def best_of(merits: np.ndarray, persons: Numbers) -> Numbers:
    """For each person, the first of its members with the most merit."""
    order = np.lexsort((-merits, persons))
    return order[np.flatnonzero(np.diff(persons[order], prepend=-1))]


def open_links(links: pd.DataFrame, persons: Numbers) -> pd.Series:
    """Which links are still questions: one for each two people, unless they are one or a no keeps them apart."""
    persons = np.append(persons, -1)
    people = pd.DataFrame({end: persons[links[end].clip(-1, len(persons) - 1)] for end in ENDS}, links.index)
    apart = pair_positions(people, people[links["verdict"] == NO]) >= 0
    is_open = ~links["verdict"].isin([YES, NO]) & ~apart & (people["first"] != people["second"])
    is_open &= people.min(axis=1) >= 0
    rows = np.flatnonzero(is_open)
    rows = rows[np.lexsort((-links["probability"].to_numpy()[rows], (links["verdict"] == "").to_numpy(bool)[rows]))]
    chosen = rows[pair_positions(people.take(rows), people.take(rows)) == np.arange(len(rows))]
    return pd.Series(np.isin(np.arange(len(links)), chosen), links.index)


def links_table(links: pd.DataFrame, everyone: pd.DataFrame, persons: Numbers, kept: list[str]) -> pd.DataFrame:
    """The questions in order, then the other rows with a verdict. `everyone` has absent members after the others."""
    links = links.reset_index(drop=True)
    is_open = open_links(links, persons)
    links = links[is_open | (links["verdict"] != "")]
    is_open = is_open[links.index]
    questions = np.bincount(links.loc[is_open, list(ENDS)].to_numpy().ravel(), minlength=len(everyone))
    turned = is_open & (questions[links["second"]] > questions[links["first"]])
    links = links.assign(
        first=links["first"].mask(turned, links["second"]), second=links["second"].mask(turned, links["first"])
    )
    asked = in_question_order(links, is_open)
    links = pd.concat([asked, links[~is_open]], ignore_index=True)

    fields = [name for name in FIELDS if (everyone[name] != "").any()]
    sides = [everyone.take(links[end].to_numpy()) for end in ENDS]
    table = side_by_side(sides[0], sides[1], ["list", "id", *fields, *kept]).join(links[[*ENDS, "probability"]])
    links["rivals"] = rivals_of(table, pd.Series(links.index < len(asked)))
    findings = links[[name for name in FINDINGS if name != "decision"]].fillna({"why": "", "pattern": ""})
    table = table.drop(columns="probability").join(findings)
    table = table.join(side_by_side(sides[0], sides[1], ["person"]).fillna(""))
    # What a reviewer reads and writes fits on the first screen.
    front = [
        "verdict",
        "probability",
        *(f"{side}_{name}" for name in (*fields, *kept) for side in SIDES),
        "why",
        "rivals",
    ]
    return table[list(dict.fromkeys([*front, *table.columns]))]


def change_rows(change: str | np.ndarray, members: pd.DataFrame, was: str | pd.Series = "") -> pd.DataFrame:
    """Rows of `changes` about these members."""
    was = was if isinstance(was, str) else was.array
    rows = members.assign(change=change, id=text_of(members["id"]), account=account_of(members), was=was)
    return rows[list(CHANGE_COLUMNS)].astype("str")


def regrouping_changes(members: pd.DataFrame, before: pd.Series, in_use: pd.Series) -> pd.DataFrame:
    """The members that have another person id than `before`. `in_use` has all the ids of the earlier result."""
    changed = ((before != "") & (before != members["person"])).to_numpy(bool)
    is_new = positions(members["person"][changed], in_use) < 0
    lives_on = positions(before[changed], members["person"]) >= 0
    return change_rows(np.select([is_new, lives_on], ["split", "moved"], "merged"), members[changed], before[changed])
