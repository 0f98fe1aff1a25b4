"""A result in memory and on disk."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mobius import MobiusError
from mobius.lists.members.contents import text_of
from mobius.lists.members.roles import FIELDS
from mobius.lists.results.link_rows import ENDS, FINDINGS, SIDES, bands, in_question_order, with_ends
from mobius.lists.results.list_names import PEOPLE_COLUMNS, as_written
from mobius.lists.results.member_numbers import Numbering, numbering_of
from mobius.lists.results.verdicts import CHOICES, NO, REVIEW, YES, understood_verdicts
from mobius.tables import Sheet, read_sheets, read_table, write_sheets

LINK_COLUMNS = (*(f"{side}_{name}" for name in ("list", "id", *FIELDS, "person") for side in SIDES), *FINDINGS)
EVIDENCE = ("probability", "why", "linked_list", "linked_id", "pattern")
MEMBER_COLUMNS = ("person", "list", "id", *FIELDS, "verdict", *EVIDENCE)
CHANGE_COLUMNS = ("change", "person", "list", "id", "account", "was")
_NUMBER = r"-?[0-9]+\.?[0-9]*(?:[eE][+-]?[0-9]+)?"
SHEETS = {
    "review": LINK_COLUMNS,
    "people": PEOPLE_COLUMNS,
    "members": MEMBER_COLUMNS,
    "changes": CHANGE_COLUMNS,
    "verdicts": LINK_COLUMNS,
}


@dataclass(frozen=True)
class Result:
    """A result of `match`, which has only `links`, or of `resolve`, whose `links` are its questions and its verdicts.

    Tables that were read are indexed by row number, which is negative for the rows of the sheet `verdicts`.
    """

    links: pd.DataFrame
    members: pd.DataFrame | None = None
    people: pd.DataFrame | None = None
    changes: pd.DataFrame | None = None
    source: str = "The result"
    numbering: Numbering | None = None

    def sheets(self) -> dict[str, pd.DataFrame]:
        """The tables of a result of `resolve`. There is one of verdicts only once there are some."""
        assert self.members is not None and self.people is not None and self.changes is not None
        answered = self.links["verdict"].isin([YES, NO])
        tables = {"review": self.links[~answered], "people": self.people, "members": self.members}
        return tables | {"changes": self.changes} | ({"verdicts": self.links[answered]} if answered.any() else {})


def read_tables(path: Path) -> dict[str, pd.DataFrame]:
    """The sheets of a result of `resolve`, or else the one table in the file as `links`, all as text."""
    tables = read_sheets(path, SHEETS) if path.is_dir() or path.is_file() else {}
    if "members" in tables:
        return as_written(tables)
    return tables if path.is_dir() else {"links": read_table(path, optional=LINK_COLUMNS)}


def read_result(path: Path | str) -> Result:
    """The result in a file or folder, as a reviewer left it."""
    return result_of(read_tables(Path(path)), str(path))


def result_of(tables: dict[str, pd.DataFrame], source: str) -> Result:
    """The result that these tables make, with its verdicts understood and its figures as numbers."""
    if "links" in tables:
        links = _checked(tables["links"], source, ("left_id", "right_id", "verdict"), FINDINGS)
        return Result(links, source=source, numbering=numbering_of(links, None))
    if missing := [name for name in ("members", "review") if name not in tables]:
        raise MobiusError(f"{source} has no table {missing[0]!r}. Give a whole result of resolve.")
    required = ("left_list", "right_list", "left_id", "right_id", "verdict")
    findings = tuple(name for name in FINDINGS if name != "decision")
    links = _checked(tables["review"], f"{source} (review)", required, findings)
    if "verdicts" in tables:
        answered = _checked(tables["verdicts"], f"{source} (verdicts)", required, findings)
        links = pd.concat([links, answered.set_axis(-1 - answered.index if 0 in answered.index else -answered.index)])
    members = _checked(tables["members"], f"{source} (members)", MEMBER_COLUMNS[:3], MEMBER_COLUMNS)
    members = members.assign(**{name: text_of(members[name]) for name in MEMBER_COLUMNS if name != "probability"})
    people, changes = (
        tables.get(name, pd.DataFrame(columns=SHEETS[name], dtype="str")) for name in ("people", "changes")
    )
    return Result(links, members, people, changes, source, numbering_of(links, members))


def _checked(table: pd.DataFrame, source: str, required: tuple[str, ...], others: tuple[str, ...]) -> pd.DataFrame:
    if missing := [name for name in required if name not in table]:
        raise MobiusError(
            f"{source} has no column {missing[0]!r}. Give a result as it was written, with your verdicts."
        )
    table = table.assign(**{name: pd.Series("", table.index, "str") for name in others if name not in table})
    figures = {name: _figures(table[name]) for name in ("weight", "probability") if name in others}
    return table.assign(verdict=understood_verdicts(table, source), **figures)


def _figures(column: pd.Series) -> pd.Series:
    """Numbers, though a spreadsheet may have saved them as percentages or with a decimal comma."""
    if column.dtype.kind == "f":
        return column
    texts = text_of(column).str.normalize("NFKC").str.replace(",", ".")
    bare = texts.str.strip(" %")
    numbers = bare.where(bare.str.fullmatch(_NUMBER)).astype("double[pyarrow]").astype(float)
    return numbers.mask(texts.str.endswith("%"), numbers / 100)


def write_result(result: Result, path: Path | str) -> None:
    """Write a result whole or not at all. A workbook opens on the questions; other files of `match` are best first."""
    if result.members is not None:
        tables = result.sheets()
        if Path(path, "verdicts.csv").exists():
            tables.setdefault("verdicts", result.links[:0])
        groups = {"review": bands(with_ends(tables["review"])[0]), "members": result.members["person"]}
    elif Path(path).suffix.lower() == ".xlsx":
        links = with_ends(result.links.reset_index(drop=True))[0]
        asked = in_question_order(links, links["decision"] == REVIEW)
        tables = {"Sheet1": pd.concat([asked, links.drop(asked.index)]).drop(columns=list(ENDS))}
        groups = {"Sheet1": [*bands(asked), *[0] * (len(links) - len(asked))]}
    else:
        tables, groups = {"Sheet1": result.links}, {}
    sheets = {
        name: Sheet(
            table,
            choices={"verdict": CHOICES} if "verdict" in table else {},
            percent=("probability",) if "probability" in table else (),
            groups=groups.get(name),
        )
        for name, table in tables.items()
    }
    write_sheets(sheets, path)
