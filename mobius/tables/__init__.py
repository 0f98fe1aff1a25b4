"""Users' tables: one reader and one writer for CSV, TSV, xlsx, JSON, JSON Lines and Parquet."""

from mobius.tables.atomic import whole_file
from mobius.tables.reading.frames import read_chunks, read_list, read_sheets, read_table
from mobius.tables.writing.formats import check_output, csv_bytes, write_chunks, write_table
from mobius.tables.writing.sheets import check_sheets_output, write_sheets
from mobius.tables.writing.xlsx import Sheet

__all__ = [
    "Sheet",
    "check_output",
    "check_sheets_output",
    "csv_bytes",
    "read_chunks",
    "read_list",
    "read_sheets",
    "read_table",
    "whole_file",
    "write_chunks",
    "write_sheets",
    "write_table",
]
