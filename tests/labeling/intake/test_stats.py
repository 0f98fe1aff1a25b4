import json

from tests.labeling.ground import crawl, crowd, member, take


def test_stats_count_by_source_site_reason_and_run(each_engine, database_url, mobius):
    assert mobius("--db", database_url, "stats").stdout.startswith("0 identities")
    for _ in range(2):
        take(each_engine, *(f"{owner} instagram:project_q" for owner in crowd(3)), "github:lone-q twitter:n/a")
    crawl(each_engine, member("ann", "https://github.com/zq0ax", "https://ann.example"))
    found = json.loads(mobius("--db", database_url, "stats", "--json").stdout)
    assert (found["identities"], found["identities_with_several_accounts"], found["accounts"]) == (4, 3, 11)
    assert found["sources"] == [
        {"source": "import", "identities": 4, "links": 10, "leads": 0},
        {"source": "spider", "identities": 1, "links": 2, "leads": 1},
    ]
    assert found["sites"][0] == {"site": "github", "accounts": 4}
    assert (found["dropped"], found["not_counted"]) == ({"placeholder": 1}, {"shared account": 3})
    assert [(run["id"], run["new_links_and_leads"], run["dropped"]) for run in found["runs"]] == [
        (3, 3, 0),
        (2, 0, 1),
        (1, 13, 1),
    ]
    assert "shared account" in mobius("--db", database_url, "stats").stdout
