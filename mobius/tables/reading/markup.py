"""Reading the HTML tables and XML spreadsheets that many services export under the name .xls."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mobius import MobiusError
from mobius.tables.cells import Block
from mobius.tables.header import MOST_COLUMNS, Wanted
from mobius.tables.reading.opening import Source
from mobius.tables.reading.workbooks import MOST_CELLS, Grid, fitting_sheet, read_grid, too_many_cells

if TYPE_CHECKING:
    from parsel import Selector


def read_markup(source: Source, wanted: Wanted) -> Iterator[Block]:
    """The one table that looks like the wanted one. Tables are named by their number."""
    from parsel import Selector

    with source.text() as file:
        page = Selector(file.read(), "html")
    grids = {str(k): _grid(table, source) for k, table in enumerate(page.xpath("//table[not(.//table)]"), 1)}
    if not grids:
        raise MobiusError(f"{source} is a web page or an XML file without a table. Export the list again, as CSV.")
    if wanted.sheet:
        grids = {name: grids[name] for name in wanted.chosen(list(grids), "table")}
    name = fitting_sheet(grids, wanted)
    return read_grid([] if name is None else grids[name], wanted)


def _grid(table: "Selector", source: Source) -> Grid:
    rows, width = list[list[str]](), 0
    for row in table.root.iter("tr", "row"):
        cells: list[str] = []
        for cell in row.iter("td", "th", "cell"):
            cells += [""] * (_count(cell.get("ss:index")) - 1 - len(cells))
            cells += [" ".join("".join(cell.itertext()).split())] + [""] * (_count(cell.get("colspan")) - 1)
            width = max(width, len(cells))
            if width * (len(rows) + 1) > MOST_CELLS:
                raise too_many_cells(source)
        rows.append(cells)
    return [cells + [""] * (width - len(cells)) for cells in rows]


def _count(attribute: str | None) -> int:
    return min(int(attribute[:9]), MOST_COLUMNS) if attribute and attribute.isdecimal() else 1
