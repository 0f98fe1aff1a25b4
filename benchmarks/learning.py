"""How the time of `train` and `evaluate` grows with the number of identities."""

import shutil
import subprocess
from functools import partial
from pathlib import Path

from benchmarks.harness import Command, Row, inputs, mobius

SIZES = (1_000, 10_000, 100_000)
RECIPES = ("default", "paper")


def run(command: Command) -> None:
    subprocess.run([*map(str, command.arguments)], check=True, capture_output=True)


def train(size: int, recipe: str) -> Command:
    def build(database: Path) -> None:
        inputs.people(size)[["identity", "site", "username"]].to_parquet("links.parquet")
        run(mobius("--db", database, "import", "links.parquet"))
        run(mobius("--db", database, "dataset", "build", "people"))

    shutil.copy(inputs.cached(f"dataset-{size}.db", build), "mobius.db")
    return mobius("train", "people", "--recipe", recipe)


def evaluate(size: int, recipe: str) -> Command:
    run(train(size, recipe))
    return mobius("evaluate", "--out", "report")


ROWS = [
    Row(
        job.__name__,
        f"`mobius {job.__name__}`",
        sizes=SIZES,
        unit="identities",
        ours={f"command, {recipe} recipe": partial(job, recipe=recipe) for recipe in RECIPES},
        growth=12,
    )
    for job in (train, evaluate)
]
