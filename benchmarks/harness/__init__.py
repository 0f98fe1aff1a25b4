"""What a benchmark module needs: it lists its rows in `ROWS`, and `python -m benchmarks` finds them."""

from benchmarks.harness import inputs
from benchmarks.harness.rows import Command, Job, Peer, Row, mobius

__all__ = ["Command", "Job", "Peer", "Row", "inputs", "mobius"]
