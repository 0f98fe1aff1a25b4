"""Finding a table's header under whatever stands above it, and naming its columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from mobius import MobiusError

HEAD_ROWS = 50
# Rows past the head are looked at only to tell that a header comes too late.
FIRST_ROWS = 4 * HEAD_ROWS
MOST_COLUMNS = 16_384

Rows = Sequence[Sequence[str]]


def column_key(name: str) -> str:
    """Text that is equal for two spellings of a column's name: "Member ID", "member_id"."""
    return re.sub(r"[\s_\ufeff\u200b-]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Wanted:
    """What a caller expects of the table in `source`."""

    source: str
    required: Sequence[str] = ()
    optional: Sequence[str] = ()
    recognise: Callable[[str], object] | None = None
    sheet: str | None = None
    sheet_option: str | None = None
    keep_types: bool = False
    encoding: str | None = None

    @property
    def spellings(self) -> dict[str, str]:
        return {column_key(name): name for name in (*self.optional, *self.required)}

    def known_names(self, row: Sequence[str]) -> int:
        """How many different cells of the row are names that the caller knows."""
        spellings, cells = self.spellings, {cell for cell in row if cell.strip()}
        return sum(column_key(cell) in spellings or bool(self.recognise and self.recognise(cell)) for cell in cells)

    def only_fitting(self, known: Mapping[str, int], kind: str) -> str | None:
        """Which of a file's sheets or arrays is the table, given how many known names each has."""
        enough = min(max(known.values(), default=0), max(len(self.required), 2))
        fitting = [name for name, count in known.items() if count >= enough]
        if len(fitting) > 1:
            remedy = f"Choose one with {self.sheet_option}" if self.sheet_option else "Save the right one on its own"
            raise MobiusError(f"{self.source} has several {kind}s that could be meant: {listed(fitting)}. {remedy}.")
        return next(iter(fitting), None)

    def chosen(self, names: Sequence[str], kind: str) -> list[str]:
        """Those of a file's sheets or arrays that the user named."""
        if found := [name for name in names if column_key(name) == column_key(self.sheet or "")]:
            return [self.sheet] if self.sheet in found else found
        raise MobiusError(f"{self.source} has no {kind} {self.sheet!r}. Choose one of {listed(names)}.")

    def keeps_type(self, name: str) -> bool:
        return self.keep_types and name not in (*self.required, *self.optional)

    def names(self, header: Sequence[str], positions: Sequence[int] | None = None) -> list[str]:
        """A distinct name for each column, or each at `positions`. Raises unless the required ones are there."""
        if len(header) > MOST_COLUMNS:
            raise MobiusError(f"{self.source} has more than {MOST_COLUMNS:,} columns. Keep only those that you need.")
        given = [
            (header[position].strip() if position < len(header) else "") or f"column {position + 1}"
            for position in (range(len(header)) if positions is None else positions)
        ]
        spellings, present, seen, names = self.spellings, {name.casefold() for name in given}, Counter[str](), []
        for name in given:
            spelled = spellings.get(column_key(name), name)
            if spelled.casefold() != name.casefold() and spelled.casefold() in present:
                spelled = name  # "user name" beside "username" is another column
            seen[spelled.casefold()] += 1
            count = seen[spelled.casefold()]
            if count > 1 and column_key(name) in spellings:
                raise MobiusError(f"{self.source} has two columns named {name!r}. Rename or remove one.")
            while count > 1 and f"{name} ({count})".casefold() in present:
                count = seen[spelled.casefold()] = count + 1
            names.append(spelled if count == 1 else f"{name} ({count})")
        if missing := [name for name in self.required if name not in names]:
            raise MobiusError(
                f"{self.source} has no column {missing[0]!r}; its columns are {listed(names)}. Add or rename one."
            )
        return names


def listed(names: Sequence[object], most: int = 12) -> str:
    """Names for a message, which stays short however many there are."""
    shown = ", ".join(repr(name[:40]) if isinstance(name, str) else str(name) for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def rows_named(numbers: Sequence[object]) -> str:
    """Row numbers for a message: "row 4", "rows 4, 9"."""
    return f"row{'s' * (len(numbers) > 1)} {listed(numbers)}"


def find_header(rows: Rows, wanted: Wanted) -> int | None:
    """The position of the header among a table's first rows, or None if those that may hold it are blank.

    It is the row with the most known names. One name alone may be a value, so it counts only where the rows above
    look like a title. Failing that, it is the first row that is about as full as the table.
    """
    rows = rows[:HEAD_ROWS]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return None
    known = [wanted.known_names(row) for row in _without_recurring(rows)]
    best = max(range(len(rows)), key=lambda k: (known[k], filled[k]))
    if wanted.recognise and not any(column_key(cell) in wanted.spellings for cell in rows[best]):
        # Names that were only guessed at may be values: an unbroken block of rows starts with its header.
        block = takewhile(lambda k: filled[k], range(best, -1, -1))
        best = min((k for k in block if known[k] and filled[k] >= filled[best]), default=best)
    above = [count for count in filled[:best] if count]
    under_title = len(above) < 8 and (not above or max(above) < max(filled[best], 2) or not filled[best - 1])
    if known[best] > 1 or (known[best] and under_title):
        return best
    usual = Counter(count for count in filled if count).most_common(1)[0][0]
    return next(k for k, count in enumerate(filled) if count > usual / 2)


def refuse_late_header(rows: Rows, wanted: Wanted) -> None:
    """Raise if the first known names in these rows are a header that stands too far down."""
    first = next((k for k, row in enumerate(rows) if wanted.known_names(row)), 0)
    if first >= HEAD_ROWS and wanted.known_names(rows[first]) > 1:
        raise MobiusError(
            f"{wanted.source} has its header in row {first + 1}, and at most {HEAD_ROWS - 1} rows may stand above it. "
            "Remove some of them."
        )


def _without_recurring(rows: Rows) -> Rows:
    """A word that runs down a column, such as the role "member", is a value, whatever else it could name."""
    counts = Counter(cell for row in set(map(tuple, rows)) for cell in enumerate(row))
    first = next(row for row in rows if any(row))
    return [row if row is first else [cell for k, cell in enumerate(row) if counts[k, cell] < 3] for row in rows]


def used_positions(rows: Rows) -> list[int]:
    """The columns in which any of these rows holds something."""
    return sorted({position for row in rows for position, cell in enumerate(row) if cell.strip()})
