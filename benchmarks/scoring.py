"""Scoring pairs with the default recipe, beside Splink's `predict` on the same pairs of single usernames.

Splink scores the pairs that a blocking rule makes from two tables. So each workload is two tables in blocks: of one
name, where every name is new, or of ten, where each is in ten pairs, which is how Splink is meant to be used.
"""

import atexit
import logging
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Command, Peer, Row, inputs, mobius

LAP = 50_000  # a cluster scores these pairs over and over, which is no quicker, as it takes fewer at a time


def tables(block: int, size: int) -> list[pd.DataFrame]:
    count = size // block
    accounts = inputs.people(count).groupby("identity")["username"]
    numbers = np.arange(count)
    return [
        pd.DataFrame({"unique_id": numbers, "block": numbers // block, "username": accounts.nth(k).to_numpy()})
        for k in range(2)
    ]


def pairs(block: int, size: int) -> pd.DataFrame:
    left, right = tables(block, size)
    both = left.merge(right, on="block")
    return pd.DataFrame({"candidate": both["username_x"], "priors": both["username_y"]})


def by_command(block: int, size: int) -> Command:
    pairs(block, size).to_parquet("pairs.parquet")
    return mobius("score", "--pairs", "pairs.parquet", "--out", "scored.parquet")


def by_python(block: int, size: int) -> Callable[[], object]:
    from mobius import load_model

    model, table = load_model("starter"), pairs(block, size)
    model.score(table.head(10))  # loads the kernels, as estimating Splink's parameters warms DuckDB
    return lambda: model.score(table)


def on_cluster(workers: int, size: int) -> Callable[[], object]:
    from distributed import LocalCluster

    from mobius import load_model
    from training.runtime import cluster
    from training.scoring.pair_tables import weigh

    model, table = load_model("starter").fitted, pd.concat([pairs(1, LAP)] * (size // LAP), ignore_index=True)
    local = LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    atexit.register(local.close)

    def score(rows: pd.DataFrame) -> None:
        with cluster.workers(local.scheduler_address) as on_workers:
            weigh(model, rows, on_workers)

    score(table.head(100_000))  # every worker loads the kernels
    return lambda: score(table)


def splink(block: int, size: int) -> Callable[[], object]:
    import splink.comparison_library as compare
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    settings = SettingsCreator(
        link_type="link_only",
        blocking_rules_to_generate_predictions=[block_on("block")],
        comparisons=[
            compare.NameComparison("username").configure(term_frequency_adjustments=True),
            compare.DamerauLevenshteinAtThresholds("letters"),
            compare.JaccardAtThresholds("letters"),
        ],
    )
    database = DuckDBAPI()
    prepared = [t.assign(letters=t["username"].str.replace("[._-]", "", regex=True)) for t in tables(block, size)]
    linker = Linker([database.register(table) for table in prepared], settings, log_level=logging.ERROR)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e5, seed=0)

    def predict() -> None:
        linker.inference.predict().drop_table_from_database_and_remove_from_cache()

    return predict


ROWS = [
    Row(
        name,
        f"scoring pairs, default recipe, {workload}",
        sizes=sizes,
        unit="pairs",
        ours={"command": partial(by_command, block), "Python": partial(by_python, block)},
        peers=[Peer("Splink `predict`", partial(splink, block), faster=4)],
    )
    for name, block, sizes, workload in (
        ("score-blocked", 10, (10_000, 1_000_000, 10_000_000), "each name in ten pairs"),
        ("score-distinct", 1, (10_000, 100_000, 1_000_000), "each name in one pair"),
    )
]
ROWS.append(
    Row(
        "score-cluster",
        "scoring pairs on a Dask cluster of single-thread workers",
        sizes=(1_000_000, 5_000_000),
        unit="pairs",
        ours={"Python, two workers": partial(on_cluster, 2)},
        peers=[Peer("one worker", partial(on_cluster, 1), faster=1.6)],
    )
)
