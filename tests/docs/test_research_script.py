"""The manual's script from links to a report, and the LaTeX document that includes what it writes."""

import re
from pathlib import Path

import pytest

from tests.training.reports.typesetting import typeset
from training import synthetic

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")


def first_block(kind):
    return re.search(rf"^```{kind}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)[1]


@pytest.mark.guides
def test_the_script_compares_three_methods_and_its_figure_and_table_compile():
    synthetic.people(600, 3)[["identity", "site", "username"]].to_csv("links.csv", index=False)
    script, names = first_block("python"), {}
    assert len([line for line in script.splitlines() if line]) <= 20
    exec(script, names)
    ranking = names["result"].tables["ranking"].set_index("method")
    assert list(ranking.index[:3]) == ["MOBIUS default", "MOBIUS paper", "our forest"]
    assert (ranking.mrr[:3] > ranking.mrr["exact match"]).all()
    log = typeset(first_block("latex"))
    assert "evaluation-linking.pdf" in log
    assert "Overfull" not in log
