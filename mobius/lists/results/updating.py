"""Bringing a result up to date from its own verdicts, with no model and no lists."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mobius.lists.members.member_list import Numbers
from mobius.lists.members.roles import FIELDS
from mobius.lists.results import people
from mobius.lists.results.grouping import Groups, regrouped
from mobius.lists.results.link_rows import ENDS, account_of, in_question_order, rivals_of, side_by_side
from mobius.lists.results.member_numbers import Numbering, numbering_of
from mobius.lists.results.notes import link_notes, pair_positions, people_notes, with_notes
from mobius.lists.results.person_ids import person_ids
from mobius.lists.results.recognition import positions
from mobius.lists.results.result_files import LINK_COLUMNS, Result
from mobius.lists.results.verdicts import (
    ABSENT,
    MATCH,
    NO,
    REASONS,
    REJECTED,
    REVIEW,
    UNSURE,
    YES,
    one_per_pair,
    refuse_contradictions,
    refuse_rival_partners,
)
from training.matching.feedback import relearned


def numbered(result: Result) -> tuple[pd.DataFrame, Numbering]:
    """The result's links with `first` and `second`, and its numbering."""
    numbering = result.numbering
    if numbering is None or not numbering.ends.index.equals(result.links.index):
        numbering = numbering_of(result.links, result.members)
    return result.links.assign(**numbering.ends), numbering


def questions(result: Result) -> pd.DataFrame:
    """The links that no verdict answers, implies or contradicts, most useful first, with `first` and `second`.

    Their probabilities are in the light of the verdicts.
    """
    links, numbering = numbered(result)
    if result.members is None:
        links = links[(links["decision"] == REVIEW) | (links["verdict"] != "")]
        is_open = ~_ruled_out(links, numbering.many_to_one)
    else:
        is_open = _still_open(links, numbering, groups_of(links, numbering))
    is_open &= links["verdict"] == ""
    asked = in_question_order(links, is_open)
    return asked.assign(probability=pd.Series(relearned(links), links.index).loc[asked.index])


def split(result: Result, members: Numbers | list[int]) -> Result:
    """The result with a no between the members at these positions and the rest of their person.

    That overrules a yes between them.
    """
    assert result.members is not None
    links, numbering = numbered(result)
    persons, leaving = groups_of(links, numbering), np.isin(np.arange(len(result.members)), members)
    table = pd.DataFrame({"member": np.arange(len(persons)), "person": persons})
    pairs = table[leaving].merge(table[np.isin(persons, persons[leaving])], on="person")
    pairs = pairs[["member_x", "member_y"]].set_axis(list(ENDS), axis=1)
    all_leave = np.bincount(persons, ~leaving)[persons[pairs["first"]]] == 0
    pairs = pairs[~leaving[pairs["second"]] | (all_leave & (pairs["first"] < pairs["second"]))]
    answered = result.links["verdict"].mask(pair_positions(links, pairs) >= 0, NO)
    return _with_verdicts(
        replace(result, links=result.links.assign(verdict=answered)), pairs[pair_positions(pairs, links) < 0], NO
    )


def _with_verdicts(result: Result, pairs: pd.DataFrame, verdict: str) -> Result:
    assert result.members is not None
    left, right = (result.members.iloc[pairs[end]] for end in ENDS)
    rows = side_by_side(left, right, ["list", "id", *FIELDS]).assign(verdict=verdict, why="", pattern="")
    start = max(result.links.index.to_numpy().max(initial=1), 1) + 1
    return replace(result, links=pd.concat([result.links, rows.set_axis(start + rows.index)]))


def with_member_verdicts(result: Result) -> Result:
    """A result of `resolve` with the verdicts in its members sheet as verdicts on links."""
    assert result.members is not None
    words = result.members["verdict"].reset_index(drop=True)
    if (words == YES).any():
        evidence = numbered(result)[1].evidence
        pairs = evidence[(words[evidence["first"]] == YES).to_numpy() & (words[evidence["second"]] != NO).to_numpy()]
        result = _with_verdicts(result, pairs, YES)
    return split(result, np.flatnonzero(words == NO)) if (words == NO).any() else result


def checked_verdicts(links: pd.DataFrame, numbering: Numbering, source: str) -> pd.DataFrame:
    """The verdicts among the numbered links of a result of `resolve`, or a refusal that names all contradictions."""

    def called(member: int) -> str:
        return " ".join(numbering.everyone[["list", "id"]].iloc[member])

    refuse_contradictions(links[links[list(ENDS)].min(axis=1) >= 0], source, called)
    return one_per_pair(links[links[list(ENDS)].min(axis=1) >= 0])


def between_present(verdicts: pd.DataFrame, count: int) -> pd.DataFrame:
    """What the verdicts say of the first `count` members. An absent one passes its own to whom a yes joins it."""
    groups, ends = Groups(()), verdicts[list(ENDS)].to_numpy(np.int64, copy=True)
    if (ends >= count).any():
        confirmed = ends[(verdicts["verdict"] == YES).to_numpy(bool)].tolist()
        for first, second in confirmed:
            groups.join(first, second)
        heirs = {groups.of(member): member for pair in confirmed for member in pair if member < count}
        ends[ends >= count] = [heirs.get(groups.of(member), member) for member in ends[ends >= count].tolist()]
    passed = pd.DataFrame({"first": ends[:, 0], "second": ends[:, 1], "verdict": verdicts["verdict"].array})
    return one_per_pair(passed[(ends.max(axis=1, initial=0) < count) & (ends[:, 0] != ends[:, 1])])


def groups_of(links: pd.DataFrame, numbering: Numbering) -> Numbers:
    """A number for each member's person, once the verdicts among these numbered links hold."""
    given = links[(links["verdict"] != "") & (links[list(ENDS)].min(axis=1) >= 0)]
    return regrouped(numbering.persons, numbering.evidence, between_present(given, len(numbering.persons)))


def _still_open(links: pd.DataFrame, numbering: Numbering, persons: Numbers) -> pd.Series:
    """A yes also closes the rivals of its question, which offered one of the two another member of the same list."""
    confirmed = (links["verdict"] == YES) & (links["rivals"] != "")
    beaten = np.zeros(len(links), bool)
    for end, side in zip(ENDS, ("right", "left"), strict=True):
        offers = links[end].to_numpy() * len(links) + links[f"{side}_list"].factorize()[0]
        beaten |= np.isin(offers, offers[confirmed & (links["probability"].groupby(offers).transform("sum") < 1.05)])
    return people.open_links(links, persons) & ~beaten


def _ruled_out(links: pd.DataFrame, many_to_one: bool) -> pd.Series:
    """The links of `match` that lose to a confirmed one."""
    confirmed = links[(links["verdict"] == YES) & (links["decision"] != ABSENT)]
    taken = links["second"].isin(confirmed["second"]) & (not many_to_one)
    return (links["first"].isin(confirmed["first"]) | taken) & (links["verdict"] == "")


def under_verdicts(links: pd.DataFrame) -> pd.DataFrame:
    """The links of `match` with the decisions that their verdicts call for."""
    for word, decision, probability in ((YES, MATCH, 1.0), (NO, REJECTED, 0.0)):
        rows = (links["verdict"] == word) & (links["decision"] != ABSENT)
        links = overwritten(links, rows, weight=np.nan, probability=probability, decision=decision, why=REASONS[word])
    unsure = (links["verdict"] == UNSURE) & (links["decision"] != ABSENT)
    links = overwritten(links, unsure, decision=REVIEW)
    return overwritten(links, unsure & (links["why"].fillna("") == ""), why=REASONS[UNSURE])


def overwritten(links: pd.DataFrame, rows: pd.Series, **values: str | float) -> pd.DataFrame:
    """The links with these values in some rows."""
    return links.assign(**{name: links[name].mask(rows, value) for name, value in values.items()})


def updated(result: Result) -> Result:
    """The result as its verdicts leave it. Raises if they contradict each other."""
    return _updated_matches(result) if result.members is None else _updated_people(with_member_verdicts(result))


def _relearned(links: pd.DataFrame) -> pd.Series:
    """The probabilities with what the verdicts teach in them, so that it is not lost with the answered rows' own."""
    return pd.Series(relearned(links), links.index).mask(
        links["probability"].isna() & ~links["verdict"].isin([YES, NO])
    )


def _updated_matches(result: Result) -> Result:
    links, numbering = numbered(result)
    refuse_rival_partners(links[links["decision"] != ABSENT], result.source, numbering.many_to_one)
    beaten, noted = _ruled_out(links, numbering.many_to_one), (link_notes(links).fillna("") != "").any(axis=1)
    links["probability"] = links["probability"].mask(links["decision"] == REVIEW, _relearned(links))
    links = overwritten(links, beaten, probability=0.0, decision=REJECTED, why="you confirmed a rival")
    links = under_verdicts(links[~beaten | noted])
    links = links.sort_values("probability", ascending=False, kind="stable", ignore_index=True)
    links["rivals"] = rivals_of(links, links["decision"] == REVIEW, numbering.many_to_one)
    return Result(links.drop(columns=list(ENDS)), source=result.source)


def _updated_people(result: Result) -> Result:
    assert result.members is not None and result.people is not None
    links, numbering = numbered(result)
    verdicts = checked_verdicts(links, numbering, result.source)
    members, persons = result.members.reset_index(drop=True), pd.factorize(groups_of(links, numbering))[0]
    before = members["person"]
    ids = person_ids(members["list"] + "\t" + members["id"] + "\t" + account_of(members), persons, before, before)
    members = people.members_table(
        members.assign(person=ids.array.take(persons)), persons, numbering.evidence, verdicts
    )
    moves = people.regrouping_changes(members, before, before)

    noted = (link_notes(links).fillna("") != "").any(axis=1)
    stays = _still_open(links, numbering, persons) | (links["verdict"] != "") | noted
    links = links.assign(probability=_relearned(links))[stays]
    links = links[links[list(ENDS)].min(axis=1) >= 0].sort_values(
        "verdict", key=lambda words: words == "", kind="stable"
    )
    kept = [name[5:] for name in links.columns if name.startswith("left_") and name not in LINK_COLUMNS]
    everyone = pd.concat([members, numbering.everyone[len(members) :]], ignore_index=True)
    table = people.links_table(links, everyone, persons, [name for name in kept if name in members])
    table = with_notes(table, link_notes(links), pair_positions(table, links))[0].drop(columns=list(ENDS))
    notes = people_notes(result.people, members)
    everybody = with_notes(people.people_table(members, persons, ids), notes, positions(ids, result.people["person"]))[
        0
    ]
    changes = pd.concat([result.changes, moves], ignore_index=True)
    return Result(table, members.take(np.argsort(persons, kind="stable")), everybody, changes, result.source)
