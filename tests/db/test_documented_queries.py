import json
import re
from pathlib import Path

from db.engine import open_database
from db.revisions import all_tables
from tests.labeling.ground import crowd, take

PAGE = (Path(__file__).parents[2] / "docs" / "database.md").read_text(encoding="utf-8")


def test_the_example_queries_answer_their_questions(database_url, mobius):
    with open_database(database_url, create=True) as engine:
        take(engine, "github:zorblat twitter:zor_blat email:z@mail.example", "twitter:zor_blat reddit:blatzor")
        take(engine, *(f"{owner} instagram:project_q" for owner in crowd(3)))
    _, joined, unused, shared, reused, dropped = (
        json.loads(mobius("--db", database_url, "db", "query", sql, "--json").stdout)
        for sql in re.findall(r'mobius db query "([^"]+)"', PAGE)
    )
    assert sorted(row["handle"] for row in joined) == ["blatzor", "zor_blat", "zor_blat", "zorblat"]
    assert unused == [{"fault": None, "source": "import", "address": "a.csv", "run": 1}]
    assert shared == [{"site": "instagram", "handle": "project_q", "owners": 3}]
    assert reused == [{"site": "reddit", "pairs": 4, "reused": 0}, {"site": "twitter", "pairs": 4, "reused": 0.75}]
    assert dropped == [{"id": 1, "source": "import", "reason": "e-mail address", "count": 1}]


def test_every_table_is_documented():
    assert [name for name in all_tables().tables if f"`{name}`" not in PAGE] == []
