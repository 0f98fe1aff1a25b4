"""How long the quickest commands take, beside Python importing pandas."""

import shutil
import subprocess
import sys

from benchmarks.harness import Command, Peer, Row, mobius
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


ROWS = [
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
