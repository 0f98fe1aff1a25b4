"""The results of match and resolve: reading and writing them, and bringing them up to date from their verdicts."""

from mobius.lists.results.result_files import Result, read_result, write_result
from mobius.lists.results.updating import questions, split, updated

__all__ = ["Result", "questions", "read_result", "split", "updated", "write_result"]
