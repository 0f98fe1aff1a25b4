"""How long the quickest commands take, beside Python importing pandas."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import matching
from benchmarks.harness import Command, Peer, Row, inputs, mobius
from training.recipes.model_file import STARTER


def import_pandas(_: int) -> Command:
    return Command([sys.executable, "-c", "import pandas"])


def score_with_starter(_: int) -> Command:
    return mobius("score", "isears", "ivan.sears")


def score_with_database(size: int) -> Command:
    shutil.copy(STARTER, "model.mobius")
    for command in (mobius("models", "import", "model.mobius"), mobius("models", "promote", 1)):
        subprocess.run([*map(str, command.arguments)], check=True)
    return score_with_starter(size)


def first_runs(size: int) -> Callable[[], object]:
    """`score` and then `match`, with no kernel compiled yet."""
    lists = [inputs.file(side, size, ".csv") for side in (inputs.left, inputs.right)]

    def run() -> None:
        with tempfile.TemporaryDirectory() as empty:
            for command in (score_with_starter(size), mobius("match", *lists, "--out", Path(empty, "links.csv"))):
                arguments, environment = [*map(str, command.arguments)], os.environ | {"NUMBA_CACHE_DIR": empty}
                subprocess.run(arguments, env=environment, check=True, capture_output=True)

    return run


ROWS = [
    Row(
        "first-runs",
        "the first `score` and `match`",
        sizes=[100],
        unit="names",
        ours={"command": first_runs},
    ),
    Row(
        "match-small",
        "`mobius match` of two short lists",
        sizes=[1_000],
        unit="names",
        ours={"command": matching.by_command},
        peers=[Peer("`import pandas`", import_pandas, within=2)],
    ),
    Row(
        "help",
        "`mobius --help`",
        sizes=[1],
        unit="run",
        ours={"command": lambda _: mobius("--help")},
        peers=[Peer("`import pandas`", import_pandas, within=0.5)],
    ),
    Row(
        "score-one",
        "`mobius score`",
        sizes=[1],
        unit="pair",
        ours={"command, starter": score_with_starter, "command, stored model": score_with_database},
        peers=[Peer("`import pandas`", import_pandas, within=3)],
    ),
]
