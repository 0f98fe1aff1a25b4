"""Named, frozen sets of pairs, and how they are stored."""

import hashlib
import io
import math
import re
import shlex
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import sqlalchemy as sa

from db.engine import reading
from db.errors import MobiusError
from db.tables.schema import DatasetPart, DatasetRow, now
from labeling.datasets.overlap import without_accounts
from labeling.datasets.selection import Selection

PAIRS_PER_PART = 250_000
LONGEST_NAME = 100
TEST_SHARE = 0.3


class DamagedDatasetError(MobiusError):
    """A stored dataset cannot be read."""


@dataclass(frozen=True)
class Dataset:
    """Pairs with their labels and sides. An imported dataset has no selection.

    `pairs` has the columns `pairing.COLUMNS`. Each positive is followed by its negative, which has the same priors.
    """

    name: str
    digest: str
    seed: int
    selection: Selection | None
    pairs: pd.DataFrame
    test_share: float = TEST_SHARE
    dropped: dict[str, int] = field(default_factory=dict)
    amended: bool = False
    automatic: bool = False


def digest_of(pairs: pd.DataFrame) -> str:
    """The SHA-256 of the sorted lines `side, label, candidate, priors`, with tabs between and a newline after."""
    digest = hashlib.sha256()
    groups = (group for _, group in pairs[["side", "label", "candidate", "priors"]].groupby(["side", "label"]))
    with ThreadPoolExecutor() as pool:  # sorting is most of the work, and each group sorts apart from the others
        for lines in pool.map(_sorted_lines, groups):
            for start in range(0, len(lines), PAIRS_PER_PART):
                digest.update("\n".join([*lines[start : start + PAIRS_PER_PART].to_pylist(), ""]).encode())
    return digest.hexdigest()


def _sorted_lines(pairs: pd.DataFrame) -> pa.Array:
    text = pa.large_string()
    fields = [
        column.cast(text) for column in pa.Table.from_pandas(pairs, preserve_index=False).combine_chunks().columns
    ]
    return pc.binary_join_element_wise(*fields, pa.scalar("\t", text)).sort()


def amended(dataset: Dataset, account_ids: Collection[int]) -> Dataset:
    """The dataset without the identities that hold these accounts, under a new digest."""
    pairs = without_accounts(dataset.pairs, account_ids)
    erased = dataset.dropped.get("forgotten", 0) + (len(dataset.pairs) - len(pairs)) // 2
    dropped = dataset.dropped | {"forgotten": erased}
    return replace(dataset, pairs=pairs, digest=digest_of(pairs), dropped=dropped, amended=True)


def check_name(name: str) -> None:
    """Refuse a name that would be awkward to type, or to use for a file."""
    if not re.fullmatch(r"\w[\w .+-]*", name) or name.endswith(" ") or len(name) > LONGEST_NAME:
        raise MobiusError(
            f"{name[: 2 * LONGEST_NAME]!r} cannot name a dataset. "
            f"Use up to {LONGEST_NAME} letters, digits, dots, hyphens and underscores."
        )


def save(
    connection: sa.Connection, dataset: Dataset, automatic: bool = False, links_version: int | None = None
) -> bool:
    """Store a dataset, unless it is stored already. Returns whether it was new. Its name must not hold another.

    A damaged one is replaced.
    """
    check_name(dataset.name)
    stored = connection.scalar(sa.select(DatasetRow.digest).where(DatasetRow.name == dataset.name))
    if stored and _is_damaged(connection, dataset.name):
        delete(connection, dataset.name)
        stored = None
    if stored == dataset.digest:
        return False
    if stored:
        raise MobiusError(f"A dataset named {dataset.name} holds other pairs, and datasets are frozen. Use a new name.")
    connection.execute(
        sa.insert(DatasetRow).values(
            name=dataset.name,
            seed=dataset.seed,
            test_share=dataset.test_share,
            selection=dataset.selection.as_json() if dataset.selection else None,
            automatic=automatic,
            links_version=links_version,
            created_at=now(),
            **_contents(dataset),
        )
    )
    _write_parts(connection, dataset)
    return True


def overwrite(connection: sa.Connection, dataset: Dataset) -> None:
    """Replace a stored dataset's pairs. Only forgetting does this."""
    connection.execute(sa.delete(DatasetPart).where(DatasetPart.dataset == dataset.name))
    connection.execute(sa.update(DatasetRow).where(DatasetRow.name == dataset.name).values(_contents(dataset)))
    _write_parts(connection, dataset)


def load(engine: sa.Engine, name: str) -> Dataset:
    """The dataset of that name."""
    with reading(engine) as connection:
        return read(connection, name)


def read(connection: sa.Connection, name: str) -> Dataset:
    """The dataset of that name, within a transaction."""
    row = connection.execute(sa.select(DatasetRow).where(DatasetRow.name == name)).first()
    if not row:
        names = [summary["name"] for summary in summaries(connection)][-10:]
        remedy = f"Choose from: {', '.join(names)}." if names else "Build one with: mobius dataset build NAME"
        raise MobiusError(f"There is no dataset named {name!r}. {remedy}")
    selection = None if row.selection is None else Selection.from_json(row.selection)
    pairs = pa.concat_tables(parts(connection, name)).to_pandas()
    return Dataset(
        name, row.digest, row.seed, selection, pairs, row.test_share, row.dropped, row.amended, row.automatic
    )


def parts(connection: sa.Connection, name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """A stored dataset's pairs in order, a part at a time."""
    damaged = DamagedDatasetError(
        f"The dataset {name} is damaged. Restore a backup, or replace it with: mobius dataset build {shlex.quote(name)}"
    )
    count = connection.execute(sa.select(DatasetRow.pairs).where(DatasetRow.name == name)).scalar_one()
    for number in range(max(math.ceil(count / PAIRS_PER_PART), 1)):
        part = connection.execute(sa.select(DatasetPart).filter_by(dataset=name, number=number)).first()
        if not part or hashlib.sha256(part.parquet).hexdigest() != part.sha256:
            raise damaged
        try:  # the damage may be older than the checksum
            table = pq.ParquetFile(pa.BufferReader(part.parquet)).read(columns)
        except (pa.ArrowException, OSError):
            raise damaged from None
        yield table


def summaries(connection: sa.Connection) -> list[dict[str, Any]]:
    """What is known of each dataset without reading its pairs, oldest first."""
    rows = connection.execute(sa.select(DatasetRow).order_by(DatasetRow.created_at, DatasetRow.name))
    return [dict(row) for row in rows.mappings()]


def delete(connection: sa.Connection, name: str) -> None:
    """Remove a dataset for good."""
    connection.execute(sa.delete(DatasetPart).where(DatasetPart.dataset == name))
    connection.execute(sa.delete(DatasetRow).where(DatasetRow.name == name))


def _is_damaged(connection: sa.Connection, name: str) -> bool:
    try:
        for _ in parts(connection, name):
            pass
    except DamagedDatasetError:
        return True
    return False


def _contents(dataset: Dataset) -> dict[str, object]:
    sizes = {"pairs": len(dataset.pairs), "identities": dataset.pairs["identity"].nunique()}
    return {"digest": dataset.digest, "dropped": dataset.dropped, "amended": dataset.amended, **sizes}


def _write_parts(connection: sa.Connection, dataset: Dataset) -> None:
    table = pa.Table.from_pandas(dataset.pairs, preserve_index=False).replace_schema_metadata()
    for number, start in enumerate(range(0, max(len(table), 1), PAIRS_PER_PART)):
        file = io.BytesIO()
        part = table.slice(start, PAIRS_PER_PART)
        pq.write_table(
            part, file, compression="zstd", use_dictionary=["side", "site", "source"], write_statistics=False
        )
        stored = {"parquet": file.getvalue(), "sha256": hashlib.sha256(file.getbuffer()).hexdigest()}
        connection.execute(sa.insert(DatasetPart).values(dataset=dataset.name, number=number, **stored))
