"""Changing a few cells of a saved table, in time that hardly grows with the table."""

from collections.abc import Mapping

Changes = Mapping[tuple[str, int, str], str]
"""The new text of cells, by table, row number and column."""
