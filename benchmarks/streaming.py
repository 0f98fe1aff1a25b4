"""Whether `score --pairs` needs more memory for a longer file."""

from functools import partial

from benchmarks.harness import Command, Row, inputs, mobius


def score_file(suffix: str, size: int) -> Command:
    return mobius("score", "--pairs", inputs.file(inputs.pairs, size, suffix), "--out", f"scored{suffix}")


ROWS = [
    Row(
        "score-stream",
        "`mobius score --pairs`, streaming",
        sizes=(10_000, 1_000_000, 10_000_000),
        unit="pairs",
        ours={"command, CSV": partial(score_file, ".csv"), "command, Parquet": partial(score_file, ".parquet")},
        growth=12,
        flat_memory=True,
    )
]
