"""The command that runs the benchmarks and prints their table."""

import json
import os
import pkgutil
import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

import benchmarks
from benchmarks.harness import inputs, table
from benchmarks.harness.measure import JobError, Measurement, measure
from benchmarks.harness.rows import SIZES, Row

CORES = min(2, len(os.sched_getaffinity(0)))


def find_rows() -> dict[str, tuple[str, Row]]:
    """Every row by its name, with the module that lists it."""
    modules = [f"benchmarks.{found.name}" for found in pkgutil.iter_modules(benchmarks.__path__)]
    modules.remove("benchmarks.__main__")
    return {row.name: (module, row) for module in modules for row in getattr(import_module(module), "ROWS", ())}


def measure_row(module: str, row: Row, sizes: list[str], runs: int) -> dict[tuple[str, str], Measurement]:
    """Each job of the row at each of those sizes."""
    counts = {size: count for size, count in zip(SIZES, row.sizes, strict=False) if size in sizes}
    plan = [(job, size, count, CORES) for size, count in counts.items() for job in row.jobs]
    if row.two_cores:
        plan += [
            (job, size + table.ONE_CORE, counts[size], 1) for size in counts if size != "small" for job in row.ours
        ]
    for job in row.ours if plan else ():
        measure(module, row.name, job, row.sizes[0], CORES, most_runs=1)  # compiles the kernels
    measured = {}
    for job, size, count, cores in plan:
        if measurement := measure(module, row.name, job, count, cores, runs):
            measured[job, size] = measurement
            print(f"{row.name}, {size}, {job}: {measurement.seconds:.3f} s", file=sys.stderr)
    return measured


def main(
    names: Annotated[list[str] | None, typer.Argument(metavar="ROW...", help="Rows to run. [default: all]")] = None,
    size: Annotated[list[str] | None, typer.Option(help="small, usual or tenfold; repeatable. [default: all]")] = None,
    runs: Annotated[int, typer.Option(min=1, help="The most runs of a quick job; the median counts.")] = 7,
    out: Annotated[Path | None, typer.Option(help="Also write the measurements to this JSON file.")] = None,
    only_list: Annotated[bool, typer.Option("--list", help="List the rows and stop.")] = False,
) -> None:
    """Time each feature beside its peer or limit, and print a Markdown table. Needs Linux and the `bench` extra."""
    rows = find_rows()
    if unknown := [*(set(names or ()) - set(rows)), *(set(size or ()) - set(SIZES))]:
        raise typer.BadParameter(f"{unknown[0]!r} is neither a row ({', '.join(rows)}) nor a size.")
    if only_list:
        print("\n".join(f"{name:20}{row.work}" for name, (_, row) in rows.items()))
        return
    lines, failed = [], []
    for name in names or rows:
        module, row = rows[name]
        try:
            lines += table.lines(row, measure_row(module, row, size or list(SIZES), runs))
        except JobError as error:
            print(error, file=sys.stderr)
            failed.append(name)
        if out:
            out.write_text(json.dumps([asdict(line) for line in lines], indent=1))
    print(f"{table.markdown(lines)}\n\nMeasured on {table.machine(CORES)}, with input seed {inputs.SEED}.")
    if failed:
        sys.exit(f"These rows failed, and are not in the table: {', '.join(failed)}")


if __name__ == "__main__":
    typer.run(main)
