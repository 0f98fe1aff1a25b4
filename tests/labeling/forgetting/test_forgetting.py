import io
import json
from pathlib import Path

import pytest

from db.engine import open_database, reading, writing
from db.stores import model_store
from labeling.datasets import building, frozen, overlap
from labeling.forgetting.erasing import forget
from labeling.identities import aliases
from labeling.identities.keys import target_id
from tests.labeling.ground import crawl, crowd, member, numbers, page, people, rows, take

ZORBLAT = "github:zorblat twitter:zorblat_x rare:zorblat9 website:https://zorblat.example"


def everything_about_zorblat(engine):
    take(engine, *crowd(40), ZORBLAT, "github:friend-q website:https://zorblat.example")
    with writing(engine) as connection:
        aliases.add(connection, "web.zorblat.example", "zorblat.example")
    crawl(engine, member("zorblat", "https://x.com/zorblat_x", host="web.zorblat.example", server="zorblat.example"))
    crawl(engine, page("https://zorblat.example", "https://github.com/zorblat", "https://reddit.com/u/old_zorblat"))
    crawl(engine, page("https://zorblat.example", "https://github.com/zorblat"))
    crawl(engine, page("https://team.example", *(f"https://github.com/{n}" for n in ("zorblat", "m1", "m2", "m3"))))


def test_no_byte_remains_in_the_file_or_its_log(engine, mobius):
    def traces():
        return sum(file.read_bytes().lower().count(b"zorblat") for file in Path().glob("mobius.db*"))

    everything_about_zorblat(engine)
    mobius("exclude", "--link", "github:zorblat", "rare:zorblat9")
    mobius("exclude", "--host", "web.zorblat.example")
    building.build(engine, "d")
    assert traces() and Path("mobius.db-wal").exists()
    assert "beyond reach" in mobius("forget", "https://github.com/Zorblat", "--yes").stdout
    assert traces() == 0
    take(engine, ZORBLAT, "twitter:zorblat_x a:new_zorblat")
    crawl(engine, page("https://zorblat.example", "https://gitlab.com/zorblat"))
    assert traces() == 0


def test_the_identity_goes_from_links_and_datasets_and_stays_out(each_engine):
    everything_about_zorblat(each_engine)
    others = {account: number for account, number in numbers(each_engine).items() if "zorblat" not in account}
    before = building.build(each_engine, "d")
    forgotten = forget(each_engine, ["twitter:zorblat_x"])
    assert (forgotten.accounts, forgotten.pages, forgotten.unknown) == (5, 1, [])

    after = frozen.load(each_engine, "d")
    assert "zorblat" in before.pairs.to_csv() and "zorblat" not in after.pairs.to_csv()
    assert after.amended and after.pairs["label"].mean() == 0.5
    assert before.digest != after.digest == frozen.digest_of(after.pairs) == forgotten.datasets["d"]
    assert take(each_engine, ZORBLAT).dropped == {"forgotten": 4}
    take(each_engine, "mastodon:https://web.zorblat.example/@zorblat")
    assert "zorblat" not in str(rows(each_engine, "SELECT handle FROM targets UNION SELECT address FROM owners"))
    assert others.items() <= numbers(each_engine).items()


def test_forgetting_a_shared_account_or_page_costs_its_listers_nothing_else(engine):
    owners = [f"{owner} instagram:project_q website:https://firm.example" for owner in crowd(5)]
    take(engine, *owners)
    before = people(engine)
    assert forget(engine, ["instagram:project_q", "https://firm.example"]).links == 10
    assert take(engine, *owners).dropped == {"forgotten": 10}
    assert people(engine) == before


def test_what_others_list_too_is_not_erased_with_a_person(engine):
    take(engine, *(f"{owner} instagram:project_q website:https://firm.example" for owner in crowd(5)))
    assert forget(engine, ["github:zq1ax"]).accounts == 3
    assert rows(engine, "SELECT count(*) FROM targets") == [(4 * 3 + 2,)]


@pytest.mark.parametrize("name", ["github:zorblat", "https://social.example/@zorblat", "@zorblat@social.example"])
def test_someone_whose_profile_is_gone_can_still_be_forgotten(engine, name):
    crawl(engine, member("zorblat", "https://github.com/zorblat", "https://x.com/zorblat_x"))
    crawl(engine, member("zorblat"))
    assert forget(engine, [name]).accounts == 3
    assert rows(engine, "SELECT id FROM targets UNION SELECT id FROM owners") == []


def test_a_home_page_names_its_owner(engine):
    everything_about_zorblat(engine)
    assert forget(engine, ["https://zorblat.example"]).accounts == 5


def test_an_imported_dataset_is_amended_before_or_after(engine, mobius):
    everything_about_zorblat(engine)
    building.build(engine, "d")
    mobius("dataset", "export", "d", "--out", "d.csv")
    digest = forget(engine, ["github:zorblat"]).datasets["d"]
    assert json.loads(mobius("dataset", "import", "d.csv", "--name", "again", "--json").stdout)["digest"] == digest
    mobius("--db", "other.db", "dataset", "import", "d.csv")
    with open_database("other.db") as other:
        assert forget(other, ["rare:zorblat9"]).datasets == {"d": digest}
        assert take(other, "github:zorblat").links == 0


def test_a_build_does_not_store_someone_who_was_forgotten_meanwhile(engine, monkeypatch):
    everything_about_zorblat(engine)
    draw = building.draw
    monkeypatch.setattr(building, "draw", lambda *given: (draw(*given), forget(engine, ["github:zorblat"]))[0])
    building.build(engine, "d")
    assert "zorblat" not in frozen.load(engine, "d").pairs.to_csv()


def test_models_trained_on_the_identity_are_deleted(engine):
    everything_about_zorblat(engine)
    pairs = building.build(engine, "d").pairs
    with writing(engine) as connection:
        trained, spared = (
            model_store.add(
                connection, b"", recipe="paper", card={}, origin="train", accounts=overlap.account_ids(part)
            )
            for part in (pairs, overlap.without_accounts(pairs, [target_id("github", "zorblat")]))
        )
    assert forget(engine, ["github:zorblat"]).models.deleted == [trained]
    with reading(engine) as connection:
        assert [model.id for model in model_store.every(connection)] == [spared]


@pytest.mark.parametrize(("answer", "left"), [("y\n", 0), ("n\n", 1), ("", 1)])
def test_it_shows_the_accounts_and_asks_first(engine, mobius, monkeypatch, answer, left):
    take(engine, ZORBLAT)
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    result = mobius("forget", "github:zorblat", check=False)
    assert "twitter:zorblat_x" in result.stderr
    assert result.returncode == len(people(engine)) == left


def test_an_unknown_account_is_kept_out_and_a_doubtful_name_is_refused(engine, mobius):
    take(engine, "linkedin:zor-blat-418a90116 a:ann")
    assert "linkedin:zor-blat-418a90116" in mobius("forget", "linkedin:zor-blat", "--yes", check=False).stderr
    assert "names no account" in mobius("forget", "a:ann", "zorblat", "--yes", check=False).stderr
    assert "Nothing was stored" in mobius("forget", "github:zorblat", "--yes").stdout
    take(engine, ZORBLAT)
    assert people(engine) == {"a:ann linkedin:zor-blat-418a90116"}
