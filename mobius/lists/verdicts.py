"""A reviewer's verdicts: reading them back, and checking them against the lists."""

from collections.abc import Iterable

import pandas as pd

from labeling.sites import Account, plain_text, read_username
from mobius import MobiusError
from mobius.lists.members import Members, text_of
from mobius.tables.header import rows_named
from mobius.tables.ids import id_keys

YES, NO, UNSURE = CHOICES = ("yes", "no", "unsure")
REQUIRED = ("left_id", "right_id", "verdict")
OPTIONAL = ("left_username", "right_username", "weight", "probability", "decision", "why")
_SPELLINGS = {
    YES: "yes y true 1 match same confirm confirmed accept accepted ok correct ✓ ✔ ja oui si sí",
    NO: "no n false 0 different reject rejected wrong incorrect nomatch notsame ✗ ✘ nein non",
    UNSURE: "unsure ? maybe notsure",
}
_MEANINGS = {word: verdict for verdict, words in _SPELLINGS.items() for word in words.split()}


def none_given() -> pd.DataFrame:
    """What `read_verdicts` gives before any review."""
    return pd.DataFrame({"left": [], "right": []}, dtype="int64").assign(verdict=pd.Series(dtype="str"))


def read_verdicts(decided: pd.DataFrame, source: str, left: Members, right: Members, many_to_one: bool) -> pd.DataFrame:
    """The verdicts in a result as (left, right, verdict), indexed by row number; or a refusal that names the rows."""
    if missing := [name for name in REQUIRED if name not in decided]:
        raise MobiusError(f"{source} has no column {missing[0]!r}. Give a result of match, with verdicts filled in.")
    _refuse(source, edited_decisions(decided), "the decision was edited", "Put yes or no in the verdict column instead")
    words = written_verdicts(decided)
    decided, words = decided[words != ""], words[words != ""]
    _refuse(source, ~words.isin(CHOICES), "the verdict is not understood", "Write yes, no or unsure")

    verdicts = pd.DataFrame({side.side: _owners(decided, source, side) for side in (left, right)})
    verdicts["verdict"] = words
    differing = verdicts.groupby(["left", "right"])["verdict"].transform("nunique") > 1
    _refuse(source, differing, "the same pair has different verdicts", "Keep one")
    verdicts = verdicts.drop_duplicates()
    confirmed = verdicts[verdicts["verdict"] == YES]
    twice = "one {} member is confirmed with several partners"
    _refuse(source, confirmed.duplicated("left", keep=False), twice.format("left"), "Keep one yes")
    if not many_to_one:
        _refuse(
            source, confirmed.duplicated("right", keep=False), twice.format("right"), "Keep one, or use --many-to-one"
        )
    return verdicts


def written_verdicts(table: pd.DataFrame) -> pd.Series:
    """Each row's verdict as yes, no, unsure or blank, or else as it was written."""
    return _words(table["verdict"]).str.replace(r"([a-z])[.!]$", r"\1", regex=True).replace(_MEANINGS)


def edited_decisions(table: pd.DataFrame) -> pd.Series:
    """The rows in which a reviewer wrote over the decision, taking it for the verdict."""
    if "decision" not in table:
        return pd.Series(False, table.index)
    return ~_words(table["decision"]).isin(["match", "review", "rejected", ""])


def _words(column: pd.Series) -> pd.Series:
    return text_of(column).str.lower().str.replace("[\\s\u00a0\ufe0f]+", "", regex=True)


def _owners(decided: pd.DataFrame, source: str, members: Members) -> pd.Series:
    """The owner that each row means. The username beside the id must still be that owner's."""
    side = members.side
    known = pd.Series(members.owners, id_keys(text_of(members.ids)))
    owners = id_keys(text_of(decided[f"{side}_id"])).map(known[~known.index.duplicated()])
    _refuse(source, owners.isna(), f"the {side}_id is not in {members.source}", "Correct the id or remove the row")
    owners = owners.astype("int64")

    typed = text_of(decided.get(f"{side}_username", pd.Series("", decided.index)))
    cells = members.cells[members.cells["owner"].isin(owners)]
    held = set(_spellings(cells["owner"], cells["typed"]))
    agrees = pd.Series([pair in held for pair in _spellings(owners, typed)], decided.index, bool)
    if members.id_column:
        agrees |= typed.str.strip() == ""
    remedy = "Give the list as it was" + (", or correct the row" if members.id_column else ", in the same order")
    _refuse(source, ~agrees, f"the {side}_username is not what {members.source} has for that id", remedy)
    return owners


def _spellings(owners: Iterable[int], typed: Iterable[str]) -> Iterable[tuple[int, str]]:
    for owner, text in zip(owners, typed, strict=True):
        reading = read_username(text)
        yield owner, reading.username if isinstance(reading, Account) else plain_text(text)


def _refuse(source: str, faulty: pd.Series, fault: str, remedy: str) -> None:
    if faulty.any():
        raise MobiusError(f"{source}, {rows_named(faulty.index[faulty].tolist())}: {fault}. {remedy}.")
