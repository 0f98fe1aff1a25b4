"""`match` and `resolve` on lists with usernames, names and addresses, from files to result, beside Splink.

Precision and recall are over pairs of rows, as delivered. Splink accepts at a probability of 0.9.
"""

import logging
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.harness import Command, Peer, Row, inputs, mobius

FIELDS = ["username", "name", "email"]
USUAL = 100_000


def _rows(people: int) -> pd.DataFrame:
    from training.synthetic.member_lists import member_rows

    def write(path: Path) -> None:
        rows = member_rows(people, inputs.SEED)
        rows[(rows["identity"] + rows["list"]) % 4 != 0].to_parquet(path)

    return pd.read_parquet(inputs.cached(f"members-{people}.parquet", write))


def _files(size: int, count: int) -> list[Path]:
    """Two lists of that length, or four with twice as many rows in all. A row's id is its person's."""

    def write(path: Path, number: int) -> None:
        rows = _rows(size + size // 3)
        rows = rows[rows["list"] < count].head(2 * size).query(f"list == {number}").sample(frac=1, random_state=number)
        rows.rename(columns={"identity": "id"})[["id", *FIELDS]].to_csv(path, index=False)

    return [inputs.cached(f"of{count}-{size}-list{k}.csv", lambda path, k=k: write(path, k)) for k in range(count)]


def _together(*labels: pd.Series) -> int:
    sizes = pd.concat(labels, axis=1, ignore_index=True).value_counts()
    return int((sizes * (sizes - 1) // 2).sum())


def _figures(files: list[Path], right: int, made: int) -> dict[str, float]:
    true = _together(pd.concat([pd.read_csv(file, usecols=["id"])["id"] for file in files], ignore_index=True))
    return {"precision": right / max(made, 1), "recall": right / true}


def matching(*options: str) -> Callable[[int], Command]:
    def job(size: int) -> Command:
        def figures() -> dict[str, float]:
            links = pd.read_csv("links.csv", usecols=["left_id", "right_id", "decision"]).query("decision == 'match'")
            return _figures(_files(size, 2), (links["left_id"] == links["right_id"]).sum(), len(links))

        return mobius("match", *_files(size, 2), "--out", "links.csv", *options, figures=figures)

    return job


def resolving(rows: int) -> Command:
    def figures() -> dict[str, float]:
        members = pd.read_csv("people/members.csv", usecols=["person", "id"])
        return _figures(files, _together(members["person"], members["id"]), _together(members["person"]))

    files = _files(rows // 2, 4)
    return mobius("resolve", *files, "--out", "people", figures=figures)


def splink(files: list[Path], cluster: bool) -> Callable[[], dict[str, float]]:
    """Blocked on each equal field and on a surname with an initial; fitted by EM, with term frequencies."""
    import splink.comparison_library as compare
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    def work() -> dict[str, float]:
        tables, database = [], DuckDBAPI()
        for number, file in enumerate(files):
            table = pd.read_csv(file, dtype={"id": int}).rename(columns={"id": "unique_id"})
            words = table.pop("name").str.lower().str.findall(r"\w+")
            table = table.assign(given=words.str[0], family=words.str[-1].where(words.str.len() > 1))
            table["username"] = table["username"].str.replace("[._-]", "", regex=True)
            tables.append(
                database.register(table.astype({"given": "str", "family": "str"}), dataset_display_name=f"l{number}")
            )
        rules = block_on("username"), block_on("email"), block_on("family", "substr(given, 1, 1)")
        settings = SettingsCreator(
            link_type="link_and_dedupe" if cluster else "link_only",
            probability_two_random_records_match=0.5 / len(table),
            blocking_rules_to_generate_predictions=list(rules),
            comparisons=[
                *map(compare.NameComparison, ("username", "given", "family")),
                compare.EmailComparison("email"),
            ],
        )
        linker = Linker(tables, settings, log_level=logging.ERROR)
        linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=0)
        for rule in rules[:2]:
            linker.training.estimate_parameters_using_expectation_maximisation(rule)
        found = linker.inference.predict(threshold_match_probability=0.9)
        if cluster:
            people = linker.clustering.cluster_pairwise_predictions_at_threshold(found, 0.9).as_pandas_dataframe()
            people.to_csv("people.csv")
            return _figures(
                files, _together(people["cluster_id"], people["unique_id"]), _together(people["cluster_id"])
            )
        links = found.as_pandas_dataframe()
        links.to_csv("links.csv")
        return _figures(files, (links["unique_id_l"] == links["unique_id_r"]).sum(), len(links))

    return work


ROWS = [
    Row(
        "match-names",
        "`match`, two lists with usernames, names and addresses",
        sizes=(1_000, USUAL, 10 * USUAL),
        unit="members",
        ours={"command": matching()},
        peers=[
            Peer(
                "`--usernames-only`",
                lambda size: matching("--usernames-only")(size) if size <= USUAL else None,
                within=2.5,
            ),
            Peer(
                "Splink",
                lambda size: splink(_files(size, 2), False) if size <= USUAL else None,
                faster=2,
                no_lower="recall",
            ),
        ],
        memory_gb=(None, 2, None),
    ),
    Row(
        "resolve",
        "`resolve`, four lists with usernames, names and addresses",
        sizes=(2_000, 2 * USUAL, 20 * USUAL),
        unit="rows",
        ours={"command": resolving},
        peers=[
            Peer(
                "Splink",
                lambda rows: splink(_files(rows // 2, 4), True) if rows <= 2 * USUAL else None,
                faster=2,
                no_lower="recall",
            )
        ],
        growth=15,
        memory_gb=(None, 2, 8),
    ),
]
