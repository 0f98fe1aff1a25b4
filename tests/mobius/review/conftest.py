"""Small results of match and resolve, of invented people."""

from pathlib import Path

import pandas as pd
import pytest

from mobius.lists.results import Result, write_result

LINK = ["left_id", "right_id", "left_username", "right_username", "left_name", "right_name", "probability", "why"]
MATCHES = [
    ("a1", "b1", "zorblat", "zorblat77", "Zora Blatwick", "Zora B.", 0.6, "shares `zorblat`; against: other years"),
    ("a1", "b2", "zorblat", "zblatwick", "Zora Blatwick", "Zeno Blatwick", 0.3, "the same surname"),
    ("a2", "b3", "tovrik", "tov_rik", "Tovi Rikkanen", "", 0.5, "the same but for punctuation or accents"),
    ("a3", "b4", "quenby", "quill", "Quen Bysshe", "Q", 0.4, "only initials or scattered letters agree"),
    ("a4", "b5", "okapi9", "okra", "Oka Pirelle", "Omar Kradle", 0.05, "different names"),
    ("a5", "b6", "marrowfen", "marrowfen", "Márla Rowfen", "M. Rowfen", 0.999, "the same username"),
]
MEMBERS = [
    ("P1", "forum", "1", "zorblat", "chat", "1"),
    ("P1", "chat", "1", "zorblat77", "forum", "1"),
    ("P2", "git", "1", "zblatwick", "", ""),
    ("P3", "forum", "2", "tovrik", "chat", "2"),
    ("P3", "chat", "2", "tov_rik", "forum", "2"),
    ("P3", "git", "2", "tovah", "wiki", "2"),
    ("P3", "wiki", "2", "tovah_r", "git", "2"),
    ("P4", "forum", "3", "quenby", "", ""),
    ("P5", "chat", "3", "quill", "", ""),
]
QUESTIONS = [
    ("forum", "git", "1", "1", "zorblat", "zblatwick", 0.6),
    ("forum", "chat", "3", "3", "quenby", "quill", 0.4),
]
BLANK = {"verdict": "", "weight": 5.0, "rivals": "", "pattern": "username=similar"}


@pytest.fixture
def matches():
    def written(name="matches.xlsx", rows=MATCHES):
        links = pd.DataFrame(rows, columns=LINK).assign(**BLANK)
        links["decision"] = ["match" if chance > 0.99 else "review" for chance in links["probability"]]
        write_result(Result(links), name)
        return Path(name)

    return written


@pytest.fixture
def people():
    def written(name="people.xlsx"):
        members = pd.DataFrame(MEMBERS, columns=["person", "list", "id", "username", "linked_list", "linked_id"])
        members = members.assign(name="", email="", verdict="", probability=0.995, why="", pattern="")
        members = members[[*members.columns[:4], *members.columns[6:], *members.columns[4:6]]]
        columns = [f"{side}_{name}" for name in ("list", "id", "username") for side in ("left", "right")]
        links = pd.DataFrame(QUESTIONS, columns=[*columns, "probability"]).assign(**BLANK, why="shares `blat`")
        persons = pd.DataFrame({"person": members["person"].unique(), "name": "", "accounts": 1})
        changes = pd.DataFrame(columns=["change", "person", "list", "id", "account", "was"], dtype="str")
        write_result(Result(links, members, persons, changes), name)
        return Path(name)

    return written
