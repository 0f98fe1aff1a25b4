"""Reading and writing xlsx, beside pandas."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.harness import Peer, Row, inputs
from mobius.tables import read_table, write_table

SIZES = (1_000, 100_000, 1_000_000)


def table(size: int) -> pd.DataFrame:
    """Five columns of text and one of numbers, from at most 20,000 people."""
    accounts = inputs.people(min(size, 20_000)).sample(size, replace=True, random_state=inputs.SEED)
    return accounts.reset_index(drop=True).assign(id=lambda rows: "m" + rows.index.astype(str), weight=0.25)


def workbook(size: int) -> Path:
    return inputs.cached(
        f"table-{size}.xlsx", lambda path: table(size).to_excel(path, index=False, engine="xlsxwriter")
    )


def write(size: int) -> Callable[[], object]:
    frame = table(size)
    return lambda: write_table(frame, "out.xlsx")


def write_with_pandas(size: int) -> Callable[[], object] | None:
    frame = table(size)
    return (lambda: frame.to_excel("out.xlsx", index=False, engine="xlsxwriter")) if size < SIZES[2] else None


def read(size: int) -> Callable[[], object]:
    path = workbook(size)
    return lambda: read_table(path)


def read_with_pandas(engine: str, size: int) -> Callable[[], object] | None:
    if engine == "openpyxl" and size == SIZES[2]:
        return None
    path = workbook(size)
    return lambda: pd.read_excel(path, dtype=str, keep_default_na=False, engine=engine)


ROWS = [
    Row(
        "xlsx-write",
        "writing a workbook of six columns",
        sizes=SIZES,
        unit="rows",
        ours={"Python": write},
        peers=[Peer("pandas with XlsxWriter", write_with_pandas, faster=2)],
        growth=12,
    ),
    Row(
        "xlsx-read",
        "reading a workbook of six columns",
        sizes=SIZES,
        unit="rows",
        ours={"Python": read},
        peers=[
            Peer("pandas with openpyxl", partial(read_with_pandas, "openpyxl"), faster=2),
            Peer("pandas with calamine, which is our parser too", partial(read_with_pandas, "calamine"), within=1),
        ],
        growth=12,
    ),
]
