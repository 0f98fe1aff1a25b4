import base64
import errno
import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from parsel import Selector

from db.engine import open_database, writing
from labeling.datasets import frozen
from mobius.api.outside_scores import read_scores
from tests.training.evaluation.invented_dataset import invented_dataset
from tests.training.reports.typesetting import typeset
from training.evaluation.tasks import export_tables
from training.reports import plots

HOSTILE = "=<script>alert(1)</script>$x_{$\x07名"


def store(name, pairs):
    dataset = replace(invented_dataset(200), name=name, pairs=pairs, digest=frozen.digest_of(pairs))
    with open_database("mobius.db", create=True) as engine, writing(engine) as connection:
        frozen.save(connection, dataset)
    return dataset


@pytest.fixture
def dataset(own_folder):
    return store("people", invented_dataset(200).pairs.replace({"site": {"github": HOSTILE}}))


@pytest.fixture
def evaluate(mobius, dataset):
    mobius("train", "people", "--recipe", "paper")
    return lambda *options: json.loads(mobius("evaluate", *options, "--json").stdout)


@pytest.fixture
def without_plots(monkeypatch):
    """Drawing is most of a report's time."""
    for kind in ("dots", "lines"):
        monkeypatch.setattr(plots.Plotter, kind, lambda *_, **__: {"svg": b"<svg/>"})


def contents(folder):
    return {path.name: path.read_text("utf-8", "replace") for path in Path(folder).iterdir()}


def assert_self_contained(page):
    parsed = Selector(page)
    assert not parsed.css("script, iframe, object")
    assert all(address.startswith(("data:", "#")) for address in parsed.xpath("//@src | //@href").getall())
    for image in parsed.css("img::attr(src)").getall():
        svg = ElementTree.fromstring(base64.b64decode(image.partition(",")[2]))
        assert svg.tag.endswith("svg")
        assert not svg.findall(".//{*}script")


def test_the_evaluation_report_is_safe_to_share(evaluate, dataset, without_plots):
    found = evaluate("--out", "report", "--mistakes", "5")
    mistaken = found["tables"]["mistakes"][0]["candidate"]
    assert mistaken in contents("report")["evaluation.html"]
    Path("report/evaluation-mine.csv").write_text("the user's own")

    evaluate("--out", "report")
    files = contents("report")
    assert "evaluation-mine.csv" in files
    assert_self_contained(files["evaluation.html"])
    assert HOSTILE[:30] in Selector(files["evaluation.html"]).xpath("string(//main)").get()
    assert "'=<script>" in files["evaluation-by_site.csv"]
    assert dataset.digest in files["evaluation.html"]
    words = set(re.findall(r"[\w.-]+", " ".join(files.values())))
    assert not words & {name for name in dataset.pairs.candidate if len(name) > 8}


def test_every_figure_and_table_of_a_report_compiles(evaluate):
    found = evaluate("--out", "report", "--model", "1", "--model", "starter", "--mistakes", "3")
    assert found["methods"] == ["MOBIUS paper", "MOBIUS default (starter)"]
    commands = {".tex": r"\input", ".pdf": r"\includegraphics"}
    parts = [rf"{commands[end]}{{report/{name}}}\par" for name in contents("report") if (end := name[-4:]) in commands]
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\parindent=0pt\textwidth=14cm\begin{document}"
    assert len(parts) > 15
    assert_self_contained(contents("report")["evaluation.html"])
    assert "Overfull" not in typeset("\n".join([start, *parts, r"\end{document}"]))


def test_a_report_that_cannot_be_finished_changes_nothing(mobius, dataset, monkeypatch, without_plots):
    Path("old").mkdir()
    Path("old/evaluation-summary.csv").write_text("earlier")
    write = Path.write_bytes

    def fill_the_disk(path, content):
        if path.suffix == ".html":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    for folder in ("old", "new"):
        assert "No space left" in mobius("evaluate", "--out", folder, check=False).stderr
    assert contents("old") == {"evaluation-summary.csv": "earlier"}
    assert not Path("new").exists()


def test_reproduce_writes_the_same_files_twice(mobius, dataset):
    for folder in ("first", "second"):
        assert "random forest" in mobius("reproduce", "people", "--out", folder).stdout
    files = contents("first")
    assert files == contents("second")
    assert_self_contained(files["experiments.html"])
    assert {Path(name).suffix for name in files} == {".html", ".json", ".csv", ".svg", ".pdf", ".tex"}
    named = [text for name, text in files.items() if not name.endswith(".pdf")]
    assert all("MOBIUS paper" in text or "recipe" in text.partition("\n")[0] for text in named)
    assert len(json.loads(files["experiments.json"])["tables"]["features"]) == 414


def test_identities_that_the_model_learned_from_are_left_out(mobius, evaluate, dataset):
    pairs = dataset.pairs
    moved = pairs.side.mask(pairs.identity < 60, "test")
    store("moved", pairs.assign(side=moved))
    own, other = evaluate(), evaluate("moved")
    assert (own["dataset"]["name"], own["overlap"]) == ("people", {"known": True, "identities_left_out": 0})
    assert other["test"] == own["test"]
    assert other["overlap"]["identities_left_out"] == pairs.identity[moved != pairs.side].nunique()
    assert other["linking"]["left"] <= own["test"]["identities"]

    store("swapped", pairs.replace({"side": {"train": "test", "test": "train"}}))
    assert "nothing is left to test" in mobius("evaluate", "swapped", check=False).stderr


def test_the_overlap_of_a_model_file_is_unknown(mobius, evaluate):
    mobius("models", "export", "--out", "model.mobius")
    assert "overlap is unknown" in mobius("evaluate", "--model", "model.mobius").stderr


def test_another_methods_scores_join_every_table(mobius, evaluate, dataset):
    tables = export_tables(dataset)
    pd.concat([dataset.pairs, tables["negatives"]])[["candidate", "priors"]].to_csv("pairs.csv", index=False)
    mobius("score", "--pairs", "pairs.csv", "--out", "mine.csv")
    links = tables["left"].merge(tables["right"], on="username").rename(columns={"id_x": "left_id", "id_y": "right_id"})
    links.assign(score=1).to_csv("links.csv", index=False)
    found = evaluate("--scores", "mine.csv", "--scores", "links.csv")

    def column(table, method, name):
        return [row[name] for row in found["tables"][table] if row["method"] == method]

    assert found["notes"] == []
    assert column("summary", "mine", "roc_auc") == column("summary", "MOBIUS paper", "roc_auc")
    assert set(column("base_rates", "mine", "negatives")) == {len(tables["negatives"])}
    assert column("linking", "mine", "recall_at_95") == column("linking", "exact match", "recall_at_95")
    assert column("by_site", "mine", "pairs") == column("by_site", "MOBIUS paper", "pairs")


@pytest.mark.parametrize(
    ("files", "methods"),
    [
        (["a", "b"], ["a", "b"]),
        (["a", "b", "b-links", "a_negatives"], ["a", "b"]),
        (["x/a", "y/a"], ["x/a", "y/a"]),
        (["a-negatives", "a", "links"], ["a-negatives"]),
    ],
)
def test_files_that_score_the_same_pairs_are_different_methods(dataset, files, methods):
    tables = export_tables(dataset)
    for score, name in enumerate(files):
        Path(name).parent.mkdir(exist_ok=True)
        rows = tables["key"] if "links" in name else tables["negatives"] if "negatives" in name else dataset.pairs
        rows.assign(score=score).to_csv(f"{name}.csv", index=False)
    found = read_scores([Path(f"{name}.csv") for name in files])
    assert [method.name for method in found] == methods
    assert sum(len(method.links) for method in found) == len(tables["key"]) * any("links" in name for name in files)
    assert found[-1].pairs.score.max() == 1


def test_two_files_that_name_one_method_for_the_same_pairs_are_refused(mobius, dataset):
    for name in ("a.csv", "b.csv"):
        dataset.pairs.assign(score=1, method="mine").to_csv(name, index=False)
    assert "a.csv and b.csv score" in mobius("evaluate", "--scores", "a.csv", "--scores", "b.csv", check=False).stderr


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("candidate,priors,score\na,b,1\n", "mine has no score for"),
        ("candidate,priors,score\na,b,1\nc,d,high\n", "mine.csv: Row 3 has the score 'high'"),
        ("candidate,priors\na,b\n", "needs the column score"),
        ("left_id,right_id,score\nL1,7,1\n", "the right_id '7'"),
        ("left_id,right_id,score,method\nL1,R1,1,TF-IDF\n", "already has a method named TF-IDF"),
    ],
)
def test_faulty_scores_get_one_line_and_no_report(mobius, dataset, text, fault):
    Path("mine.csv").write_text(text)
    result = mobius("evaluate", "--scores", "mine.csv", "--out", "report", check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert fault in result.stderr
    assert not Path("report").exists()


@pytest.mark.parametrize("command", ["evaluate", "reproduce"])
def test_an_unknown_dataset_or_a_file_for_a_folder_is_refused(mobius, dataset, command):
    assert "no dataset named 'nope'" in mobius(command, "nope", "--out", "report", check=False).stderr
    assert "is not a folder" in mobius(command, "people", "--out", "mobius.db/report", check=False).stderr
    assert not Path("report").exists()
