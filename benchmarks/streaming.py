"""Whether `score --pairs` needs more memory for a longer file, and what reading addresses costs it."""

from functools import partial

import pandas as pd

from benchmarks.harness import Command, Peer, Row, inputs, mobius


def score_file(suffix: str, size: int) -> Command:
    return mobius("score", "--pairs", inputs.file(inputs.pairs, size, suffix), "--out", f"scored{suffix}")


def addresses(count: int) -> pd.DataFrame:
    pairs = inputs.pairs(count)
    priors = pairs.priors.str.replace("|", "@one.example|") + "@one.example"
    return pairs.assign(candidate=pairs.candidate + "@two.example", priors=priors)


def score_addresses(size: int) -> Command:
    return mobius("score", "--pairs", inputs.file(addresses, size, ".parquet"), "--out", "scored.parquet")


ROWS = [
    Row(
        "score-stream",
        "`mobius score --pairs`, streaming",
        sizes=(10_000, 1_000_000, 10_000_000),
        unit="pairs",
        ours={"command, CSV": partial(score_file, ".csv"), "command, Parquet": partial(score_file, ".parquet")},
        growth=12,
        flat_memory=True,
    ),
    Row(
        "score-addresses",
        "`mobius score --pairs` on e-mail addresses",
        sizes=(10_000, 100_000),
        unit="pairs",
        ours={"command, Parquet": score_addresses},
        peers=[Peer("the same pairs as usernames", partial(score_file, ".parquet"), within=3)],
    ),
]
