import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mobius.imports.taking import import_tables
from tests.training.stock import links

OPERATIONS = Path(__file__).parents[3] / "docs/operations.md"


def week(number, wrong_from=None):
    """70 people. With `wrong_from`, 15% of their links are to accounts of those people instead."""
    table = links(70 * (number - 1), 70 * number).copy()
    if wrong_from is not None:
        random = np.random.default_rng(number)
        for site, rows in table.sample(frac=0.15, random_state=random).groupby("site"):
            table.loc[rows.index, "value"] = random.choice(wrong_from.query(f"site == {site!r}")["value"], len(rows))
    return table


def named(report):
    return [found["run"] for found in report["suspect_runs"]]


def five_sound_weeks_and_a_bad_one(url):
    for number in range(1, 7):
        import_tables(url, [week(number, links(0, 350) if number == 6 else None)], source="club")


def test_of_twelve_weeks_only_the_one_with_wrong_links_is_named_and_it_stays_named():
    reports = [import_tables("mobius.db", [week(n, links(0, 840) if n == 7 else None)]) for n in range(1, 13)]
    assert [named(report) for report in reports] == [[]] * 6 + [[7]] * 6


def test_wrong_links_that_no_one_disputes_show_by_their_usernames():
    for number in range(1, 6):
        import_tables("mobius.db", [week(number)], source=f"week {number}")
    (found,) = import_tables("mobius.db", [links(350, 700).pipe(spoiled)], source="week 6")["suspect_runs"]
    assert (found["run"], found["sign"]) == (6, "unlike")


def spoiled(table):
    wrong = np.random.default_rng(0).random(len(table)) < 0.15
    return table.assign(
        value=table["value"].mask(wrong, links(500, 900)["value"].iloc[::-1][: len(table)].str[::-1].array)
    )


def test_a_run_is_named_with_its_remedy_until_it_is_excluded_or_accepted(mobius, database_url, monkeypatch):
    def warns(*command):
        return "`mobius exclude --run 6`" in mobius(*command).stderr

    monkeypatch.setenv("MOBIUS_DB", database_url)
    five_sound_weeks_and_a_bad_one(database_url)
    week(7).to_csv("week.csv", index=False)
    assert warns("import", "week.csv") and warns("stats")
    assert named(json.loads(mobius("stats", "--json").stdout)) == [6]
    for remedy in ("exclude", "accept"):
        mobius(remedy, "--run", 6)
        assert not warns("stats")
        mobius(remedy, "--run", 6, "--undo")
        assert warns("stats")
    assert "no run 99" in mobius("accept", "--run", 99, check=False).stderr


def test_a_run_whose_wrong_links_were_retracted_is_no_longer_named():
    five_sound_weeks_and_a_bad_one("mobius.db")
    assert named(import_tables("mobius.db", [links(0, 420)], source="club", replace=True)) == []


@pytest.mark.guides
def test_the_documented_cron_job_prints_a_suspect_run_and_else_nothing(mobius):
    (job,) = re.findall(r"(?m)^(?:\S+ +){5}(mobius retrain .*)", OPERATIONS.read_text())
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def mail():
        result = subprocess.run(["sh", "-c", job], env=os.environ | {"PATH": path, "LOG": "log"}, capture_output=True)
        return (result.stdout + result.stderr).decode()

    five_sound_weeks_and_a_bad_one("mobius.db")
    assert "mobius exclude --run 6" in mail()
    assert "mobius exclude --run 6" in Path("log").read_text()
    mobius("exclude", "--run", 6)
    assert mail() == ""
