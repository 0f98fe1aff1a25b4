import json
import unicodedata
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa

from db.engine import open_database, writing
from labeling.datasets import building, exchange, frozen
from tests.labeling.ground import crowd, take

AWKWARD = ["a:007 b:1e5", "a:nan b:true", "a:-zor b:+zor", "a:zoë b:明明", "a:0012a b:1.50e3"]


@pytest.fixture
def dataset(engine):
    take(engine, *crowd(40, sites="ab"), *AWKWARD)
    return building.build(engine, "spring", seed=7)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_an_exported_dataset_is_the_same_elsewhere(dataset, mobius, suffix):
    mobius("dataset", "export", "spring", "--out", f"out.{suffix}")
    for _ in range(2):
        mobius("--db", "other.db", "dataset", "import", f"out.{suffix}")
    with open_database("other.db") as other:
        copy = frozen.load(other, "spring")
    assert (copy.digest, copy.seed, copy.selection) == (dataset.digest, 7, None)
    pd.testing.assert_frame_equal(copy.pairs, dataset.pairs)


def test_the_order_of_rows_does_not_matter(dataset, engine, mobius):
    mobius("dataset", "export", "spring", "--out", "out.parquet")
    pd.read_parquet("out.parquet").sample(frac=1, random_state=0).to_parquet("out.parquet", index=False)
    mobius("dataset", "import", "out.parquet", "--name", "copy")
    pd.testing.assert_frame_equal(frozen.load(engine, "copy").pairs, dataset.pairs)


def test_a_file_that_another_program_saved_again_is_the_same(dataset, mobius):
    text = exchange.exported(dataset).astype({"label": float}).to_csv(index=False).replace(",", ", ")
    Path("out.csv").write_text(unicodedata.normalize("NFD", text), encoding="utf-16")
    assert dataset.digest in mobius("dataset", "import", "out.csv").stdout


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda table: table[:0], "no pairs"),
        (lambda table: table[1:], "row 2: its partner is missing"),
        (lambda table: table[2:], "no longer holds the pairs that were exported"),
        (lambda table: table.replace("007", "7"), "no longer holds the pairs that were exported"),
        (lambda table: table.drop(columns="side"), "side"),
        (lambda table: table.assign(label=table["label"].mask(table.index == 3, 2)), "row 5: label must be 0 or 1"),
        (lambda table: table.assign(label=1 - table["label"]), "row 2: its label and identities differ"),
        (lambda table: table.assign(candidate="x" * 101), "row 2: candidate must be a username of at most 100"),
        (lambda table: table.assign(side=["train", "test"] * (len(table) // 2)), "on both sides"),
    ],
)
def test_a_damaged_export_is_refused_and_creates_nothing(dataset, mobius, damage, message):
    damage(exchange.exported(dataset)).to_csv("out.csv", index=False)
    assert message in mobius("--db", "other.db", "dataset", "import", "out.csv", check=False).stderr
    assert not list(Path().glob("other.db*"))


def test_the_tasks_for_other_methods_are_written_beside_the_pairs(dataset, mobius):
    written = json.loads(mobius("dataset", "export", "spring", "--out", "s.csv", "--tasks", "--json").stdout)["files"]
    tasks = ("left", "right", "negatives", "candidates", "key")
    assert {file["file"] for file in written} == {"s.csv", *(f"s-{part}.csv" for part in tasks)}
    assert all(len(pd.read_csv(file["file"])) == file["rows"] > 0 for file in written)


@pytest.mark.parametrize("damage", ["UPDATE dataset_parts SET parquet = :junk", "DELETE FROM dataset_parts"])
def test_a_damaged_dataset_is_named_and_does_not_stop_forgetting(each_engine, database_url, mobius, damage):
    take(each_engine, *crowd(40))
    building.build(each_engine, "d")
    with writing(each_engine) as connection:
        connection.execute(sa.text(damage), {"junk": b"PAR1"})
    for command in (["train", "d"], ["dataset", "export", "d", "--out", "d.csv"], ["forget", "github:zq1ax", "--yes"]):
        error = mobius("--db", database_url, *command, check=False).stderr
        assert error.startswith("Error: The dataset d is damaged") and error.count("\n") == 1
    mobius("--db", database_url, "dataset", "build", "d")
    mobius("--db", database_url, "forget", "github:zq1ax", "--yes")
