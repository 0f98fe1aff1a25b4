"""The paper's 414 features, beside the plain Python oracle and beside merely filling their matrix."""

import time
from collections.abc import Callable

import numpy as np

from benchmarks.harness import Command, Peer, Row, inputs, mobius

ORACLE_SAMPLE = 3_000


def by_command(size: int) -> Command:
    return mobius("features", inputs.file(inputs.pairs, size, ".parquet"), "--out", "features.parquet")


def by_python(size: int) -> Callable[[], object]:
    from mobius import featurize

    pairs = inputs.pairs(size)
    featurize(pairs.head(10))
    return lambda: featurize(pairs)


def oracle(size: int) -> Callable[[], object]:
    """Timed on the first pairs, and scaled up. It keeps each name's values, as the kernels do."""
    from tests.training.features import oracle

    pairs = inputs.pairs(size).head(ORACLE_SAMPLE)
    rows = list(zip(pairs.candidate, pairs.priors.str.split("|"), strict=True))
    oracle.features("warm", ["up"])

    def run() -> dict[str, float]:
        oracle.of_name.cache_clear()
        start = time.perf_counter()
        for candidate, priors in rows:
            oracle.features(candidate, priors)
        return {"seconds": (time.perf_counter() - start) * size / len(rows)}

    return run


def fill(size: int) -> Callable[[], object]:
    return lambda: np.full((size, 414), 1, np.float32)


ROWS = [
    Row(
        "features",
        "the 414 features",
        sizes=(10_000, 100_000, 1_000_000),
        unit="pairs",
        ours={"Python": by_python, "command": by_command},
        peers=[Peer("the plain oracle", oracle, faster=100), Peer("filling the matrix", fill, within=12)],
        two_cores=1.7,
    ),
    Row(
        "features-stream",
        "`mobius features`, streaming",
        sizes=(100_000, 1_000_000, 10_000_000),
        unit="pairs",
        ours={"command": by_command},
        flat_memory=True,
    ),
]
