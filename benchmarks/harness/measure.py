"""Timing one job in a process and a folder of its own. Peak memory is read the way Linux offers it."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path

from benchmarks.harness.rows import Command

CHECKOUT = Path(__file__).parents[2]
RESULT = "measurement.json"
MOST_RUNS = 7
SECONDS_FOR_REPEATS = 15


class JobError(Exception):
    """A job did not run to its end."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    figures: dict[str, float]


def measure(module: str, row: str, job: str, size: int, cores: int, most_runs: int = MOST_RUNS) -> Measurement | None:
    """The median run of a job, which is repeated while it is quick. None if the job skips that size."""
    runs: list[Measurement] = []
    deadline = time.monotonic() + SECONDS_FOR_REPEATS
    while not runs or (len(runs) < most_runs and time.monotonic() < deadline):
        if (run := _run_apart(module, row, job, size, cores)) is None:
            return None
        runs.append(run)
    return sorted(runs, key=lambda run: run.seconds)[(len(runs) - 1) // 2]


def _run_apart(module: str, row: str, job: str, size: int, cores: int) -> Measurement | None:
    # Thread limits that a developer has set would hold the peers back.
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS") and k != "MOBIUS_DB"}
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.run(
            [sys.executable, "-m", __name__, module, row, job, str(size)],
            cwd=folder,
            env=environment | {"PYTHONPATH": str(CHECKOUT)},
            preexec_fn=lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores]),
            capture_output=True,
            text=True,
        )
        if process.returncode:
            raise JobError(f"{row}, {job}, size {size:,} ended with status {process.returncode}:\n{process.stderr}")
        result = json.loads(Path(folder, RESULT).read_text())
    return Measurement(**result) if result else None


def _time_command(command: Command) -> Measurement:
    stopwatch = [sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py")]
    process = subprocess.run([*stopwatch, *map(str, command.arguments)], stdout=subprocess.PIPE, check=True)
    seconds, peak_bytes = json.loads(process.stdout)
    return Measurement(seconds, peak_bytes, command.figures())


def _time_function(function: Callable[[], object]) -> Measurement:
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak that the preparation reached
    start = time.perf_counter()
    result = function()
    seconds = time.perf_counter() - start
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    figures = {key: float(value) for key, value in result.items()} if isinstance(result, dict) else {}
    return Measurement(figures.pop("seconds", seconds), int(peak_kb) * 1024, figures)


def _run_here(module: str, row_name: str, job: str, size: str) -> None:
    result = Path(RESULT).absolute()
    row = next(row for row in import_module(module).ROWS if row.name == row_name)
    measurement = None
    if timed := row.jobs[job](int(size)):
        measurement = asdict(_time_command(timed) if isinstance(timed, Command) else _time_function(timed))
    result.write_text(json.dumps(measurement))


if __name__ == "__main__":
    _run_here(*sys.argv[1:])
