"""The one engine behind `match` and `resolve`: read the fields, block, weigh, let rivals compete, cluster, decide."""

from training.matching.clustering import resolve
from training.matching.records import Linkage, Records
from training.matching.two_lists import match

__all__ = ["Linkage", "Records", "match", "resolve"]
