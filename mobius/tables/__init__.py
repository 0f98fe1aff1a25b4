"""Users' tables: one reader and one writer for CSV, TSV, xlsx, JSON Lines and Parquet."""

from mobius.tables.atomic import whole_file
from mobius.tables.reading import read_chunks, read_list, read_table
from mobius.tables.writing import check_output, csv_bytes, write_chunks, write_table

__all__ = [
    "check_output",
    "csv_bytes",
    "read_chunks",
    "read_list",
    "read_table",
    "whole_file",
    "write_chunks",
    "write_table",
]
