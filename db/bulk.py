"""Reading and writing many rows at once, by the quickest route that each database has."""

import json
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from db.connections import is_sqlite
from db.tables.schema import Base

if TYPE_CHECKING:
    import pandas as pd

ROWS_AT_ONCE = 50_000
ROWS_PER_STATEMENT = 100  # SQLite spends less on one statement of many rows than on many of one


def among(connection: sa.Connection, column: Any, ids: Collection[int]) -> sa.ColumnElement[bool]:
    """`column IN ids`, for any number of integers: they travel as one parameter."""
    text = json.dumps(ids.tolist() if hasattr(ids, "tolist") else [int(number) for number in ids])
    if is_sqlite(connection):
        listed = sa.func.json_each(text).table_valued("value").c.value
    else:
        listed = sa.func.unnest(sa.cast(sa.literal("{" + text[1:-1] + "}"), sa.ARRAY(sa.BigInteger))).column_valued()
    clause: sa.ColumnElement[bool] = column.in_(sa.select(listed))
    return clause


def fetch(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> "pd.DataFrame":
    """The rows of a query of integers and text. Integers that may be null are `Int64`, so that none is rounded."""
    import pandas as pd
    import pyarrow as pa

    columns = query.selected_columns
    kinds = pa.struct(
        (name, pa.int64() if isinstance(column.type, sa.Integer) else pa.large_string())
        for name, column in columns.items()
    )
    with connection.execute(query) as result:
        batches = iter(lambda: result.cursor.fetchmany(ROWS_AT_ONCE), [])
        found = pa.chunked_array([pa.array(rows, kinds) for rows in batches], kinds)
    table = pa.table(found.flatten(), kinds.names)
    nullable = {pa.int64(): pd.Int64Dtype()}.get
    frame: pd.DataFrame = table.to_pandas(types_mapper=nullable if _has_nulls(table) else None)
    return frame


def insert(connection: sa.Connection, model: type[Base], rows: "pd.DataFrame", **same: object) -> None:
    """Add rows. Keywords are columns with one value for every row. Rows in key order are written fastest."""
    if rows.empty:
        return
    quote = connection.dialect.identifier_preparer.quote_identifier
    into = f"{model.__tablename__} ({', '.join(map(quote, [*rows, *same]))})"
    constants = [f"{value:%Y-%m-%d %H:%M:%S.%f}" if isinstance(value, datetime) else value for value in same.values()]
    if is_sqlite(connection):
        _insert_values(connection, into, rows, constants)
    else:
        _copy(connection, into, rows.assign(**dict(zip(same, constants, strict=True))))  # type: ignore[arg-type]
        if len(rows) >= ROWS_AT_ONCE:  # or the next queries would be planned for the table's old size
            connection.exec_driver_sql(f"ANALYZE {model.__tablename__}")


def update(connection: sa.Connection, model: type[Base], keys: list[str], rows: "pd.DataFrame") -> None:
    """Give the rows that `keys` identify the values of the other columns."""
    if rows.empty:
        return
    quote = connection.dialect.identifier_preparer.quote_identifier
    table, changed = model.__tablename__, [name for name in rows.columns if name not in keys]
    if is_sqlite(connection):
        settings, key = (", ".join(f"{quote(n)} = ?" for n in changed), " AND ".join(f"{n} = ?" for n in keys))
        for cells in _cells(rows[[*changed, *keys]]):
            connection.exec_driver_sql(f"UPDATE {table} SET {settings} WHERE {key}", list(map(tuple, cells.tolist())))
        return
    names = ", ".join(map(quote, rows.columns))
    settings = ", ".join(f"{quote(name)} = changes.{quote(name)}" for name in changed)
    key = " AND ".join(f"{table}.{name} = changes.{name}" for name in keys)
    connection.exec_driver_sql(f"CREATE TEMPORARY TABLE changes AS SELECT {names} FROM {table} WITH NO DATA")
    _copy(connection, f"changes ({names})", rows)
    connection.exec_driver_sql("ANALYZE changes")
    connection.exec_driver_sql(f"UPDATE {table} SET {settings} FROM changes WHERE {key}")
    connection.exec_driver_sql("DROP TABLE changes")


def _has_nulls(table: Any) -> bool:
    return any(column.null_count and column.type == "int64" for column in table.columns)


def _cells(rows: "pd.DataFrame") -> Iterator[Any]:
    import numpy as np

    for start in range(0, len(rows), ROWS_AT_ONCE):
        part = rows.iloc[start : start + ROWS_AT_ONCE]
        yield np.column_stack([part[name].array.to_numpy(object, na_value=None) for name in part.columns])


def _insert_values(connection: sa.Connection, into: str, rows: "pd.DataFrame", constants: list[object]) -> None:
    width = rows.shape[1]
    shared = [f"?{number + 1}" for number in range(len(constants))]
    for cells in _cells(rows):
        whole = len(cells) - len(cells) % ROWS_PER_STATEMENT
        for part, count in ((cells[:whole], ROWS_PER_STATEMENT), (cells[whole:], 1)):
            if len(part):
                own = [f"?{len(shared) + number + 1}" for number in range(count * width)]
                values = ", ".join(f"({', '.join(own[k : k + width] + shared)})" for k in range(0, len(own), width))
                parameters = [(*constants, *row) for row in part.reshape(-1, count * width).tolist()]
                # With OR FAIL, SQLite keeps no journal of the pages that each statement changes.
                connection.exec_driver_sql(f"INSERT OR FAIL INTO {into} VALUES {values}", parameters)


def _copy(connection: sa.Connection, into: str, rows: "pd.DataFrame") -> None:
    import io

    import pyarrow as pa
    from pyarrow import csv

    driver: Any = connection.connection.driver_connection
    with driver.cursor() as cursor, cursor.copy(f"COPY {into} FROM STDIN (FORMAT csv)") as copy:
        for batch in pa.Table.from_pandas(rows, preserve_index=False).to_batches(ROWS_AT_ONCE):
            csv.write_csv(batch, text := io.BytesIO(), csv.WriteOptions(include_header=False))
            copy.write(text.getvalue())
