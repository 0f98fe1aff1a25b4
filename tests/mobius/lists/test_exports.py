"""Invented members, laid out as services export them, against a partner list."""

import json
from pathlib import Path

import pytest

from mobius.tables import read_table

EXPORTS = Path(__file__).parent / "exports"
MARKS = {"n0": "blat", "n1": "rik", "n2": "rowfen", "n3": "quen", "n4": "oka"}


@pytest.mark.parametrize("columns", [["id", "username", "email"], ["id", "username"]])
@pytest.mark.parametrize("name", sorted(path.name for path in EXPORTS.iterdir() if path.name != "partner.csv"))
def test_an_export_links_to_the_partner_with_no_options(mobius, name, columns):
    read_table(EXPORTS / "partner.csv")[columns].to_csv("partner.csv", index=False)
    summary = json.loads(mobius("match", EXPORTS / name, "partner.csv", "--out", "out.csv", "--json").stdout)
    accepted = read_table("out.csv").query("decision == 'match'")
    assert len(accepted) == min(summary["left"]["members"], len(MARKS)) >= 3
    for _, link in accepted.iterrows():
        assert MARKS[link["right_id"]] in " ".join(link.filter(like="left_")).lower()
