import re

import pandas as pd

from tests.training.reports.typesetting import typeset
from training.evaluation.methods import baselines
from training.reports import latex
from training.reports.page import Cell, Table
from training.reports.plots import Plotter


def test_any_text_in_a_table_is_set_and_never_run():
    texts = [r"\errmessage{run}", "[1]", "*", "a_b&c%d#e$^~{<|>", "Zoë 名 Жук ð 😀", "x\ny\x07", "^^5cerrmessage{run}"]
    for width in (2, 5):
        rows = [[Cell(text, text, False), *[Cell("−1.0%", "± 0.5")] * (width - 1)] for text in texts]
        source = latex.tabular(Table(texts[:width], rows), "a\n\\errmessage{run}")
        log = typeset(rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{source}\end{{document}}")
        assert "Output written" in log
    assert latex.escaped("Zoë_Жук 5%") == r"Zoë\_Zhuk 5\%"


def test_every_line_of_a_plot_differs_without_its_colour():
    own = ["first", "second", "third"]
    table = pd.DataFrame({"method": [*own, *baselines.NAMES], "x": 0.5, "y": 0.5})
    plot = Plotter(own).lines(table, ("x", "y"), ("x", "y"), "method")
    legend = plot["svg"].decode().partition('id="legend_1"')[2]
    lines = re.findall(r'<path d="[^"]*" style="(fill: none[^"]*)"', legend)
    assert len({re.sub("#[0-9a-f]{6}", "", style) for style in lines}) == len(table)
    assert b"/Type3" not in plot["pdf"]
