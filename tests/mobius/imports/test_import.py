import json
import re
from pathlib import Path

import pandas as pd
import pytest

from db.engine import open_database
from mobius.imports.taking import import_tables
from mobius.tables import write_table
from mobius.tables.writing import EXTENSIONS

LONG = "identity,site,value\na,github,007\na,x,1e5\nb,Our Forum,NaN\nb,,https://dev.to/true\nb,email,b@a.example\n"
ACCOUNTS = {frozenset({"github:007", "twitter:1e5"}), frozenset({"our forum:nan", "devto:true"})}


def identities(url="mobius.db"):
    with open_database(url) as engine:
        rows = pd.read_sql("SELECT identity, site, username FROM accounts", engine)
    return {frozenset(group["site"] + ":" + group["username"]) for _, group in rows.groupby("identity")}


def saved(text, name="links.csv"):
    Path(name).write_text(text)
    return name


def test_a_long_table_is_imported_once_and_its_drops_are_traced_to_rows(mobius, database_url):
    reports = [json.loads(mobius("--db", database_url, "import", saved(LONG), "--json").stdout) for _ in range(2)]
    assert [(report["links"], report["new_links"]) for report in reports] == [(4, 4), (4, 0)]
    assert reports[0]["files"][0]["first_dropped_rows"] == {"e-mail address": [6]}
    assert identities(database_url) == ACCOUNTS


@pytest.mark.parametrize("identity", [" 12", "12.0", "\uff11\uff12"])
def test_two_spellings_of_an_identity_are_one_owner(mobius, identity):
    mobius("import", saved(f"identity,site,value\n12,github,zorblat\n{identity},x,zorb\n"))
    assert identities() == {frozenset({"github:zorblat", "twitter:zorb"})}


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_every_format_gives_the_same_accounts(mobius, extension):
    write_table(pd.read_csv(saved(LONG, "clean.txt"), dtype=str, keep_default_na=False), f"links{extension}")
    mobius("import", f"links{extension}")
    assert identities() == ACCOUNTS


def test_a_wide_table_stores_no_names_phone_numbers_or_addresses(mobius):
    wide = (
        "Members\n\nName;Phone;E-mail;GitHub URL;X;Login;DEV\n"
        "Zelda Quorn;5550100123;zq@mail.example;007;1e5;zq@mail.example;\n"
        "Yves Plinth;+1 555 0100124;;;5550100125;NaN;true\n"
    )
    printed = mobius("import", saved(wide), "--site", "login=Our Forum").stdout
    assert "Skipped columns of links.csv: Name, Phone, E-mail" in printed
    assert identities() == ACCOUNTS
    stored = b"".join(path.read_bytes() for path in Path().glob("mobius.db*")).lower()
    assert not [text for text in (b"quorn", b"plinth", b"555010012", b"mail.example") if text in stored]


def test_an_identity_groups_only_the_rows_of_its_own_file(mobius):
    one = saved("identity,url\n1,github.com/007\n1,x.com/1e5\n", "one.csv")
    two = saved("identity,site,url,username\n1,our forum,https://forum.example/u/9,nan\n1,,dev.to/true,\n", "two.csv")
    mobius("import", one, two)
    assert identities() == ACCOUNTS


def test_replace_retracts_only_its_own_source(mobius):
    mobius("import", saved("github,x\n007,1e5\n"))
    mobius("import", saved("github,x\nzorblat,zor_blat\n"), "--source", "club")
    mobius("import", saved("our forum,dev\nnan,true\n"), "--site", "Our Forum", "--source", "club", "--replace")
    assert identities() == ACCOUNTS


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("site,value\ngithub,a\n", (), "no column 'identity'"),
        ("identity,site\na,github\n", (), "no column 'value'"),
        ("identity,value\na,zorblat\n", (), "no column 'site'"),
        ("name,phone\na,1\n", (), "no column of links; its columns are 'name', 'phone'"),
        ("identity,site,value\n", (), "no rows"),
        (LONG + "\n,github,zorblat\n", (), "row 8: the identity is blank"),
        ("github,x\na,b\n", ("--site", "forum"), "--site names 'forum'"),
        ("github,email\na,b\n", ("--site", "email"), "cannot be the name of a site"),
        (LONG, ("gone.csv",), "gone.csv does not exist"),
    ],
)
def test_a_failed_import_names_the_cause_and_leaves_nothing(mobius, text, options, message):
    result = mobius("import", saved(LONG, "good.csv"), saved(text), *options, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert not list(Path().glob("mobius.db*"))


def test_replace_needs_a_source_and_an_account(mobius):
    assert mobius("import", saved(LONG), "--replace", check=False).returncode == 2
    result = mobius("import", saved("github,x\nn/a,-\n"), "--source", "club", "--replace", check=False)
    assert "would retract all of 'club'" in result.stderr


@pytest.mark.parametrize("missing", ["N/A", "NA", "-", "\\N", "#REF!", "8.12346E+17"])
def test_a_placeholder_for_an_identity_joins_no_one(mobius, missing):
    long = f"identity,site,value\n{missing},github,zorblat\n{missing},twitter,quillfen\n"
    assert "rows 2, 3: the identity is blank" in mobius("import", saved(long), check=False).stderr
    mobius("import", saved(f"identity,github,twitter\n{missing},zorblat,\n{missing},,quillfen\n"))
    assert identities() == {frozenset({"github:zorblat"}), frozenset({"twitter:quillfen"})}


def test_a_column_of_figures_or_ticks_is_no_site_unless_it_is_named(mobius):
    wide = "X,GitHub,Instagram,Discord\n1,zorblat,1.2k,TRUE\n2,007,350,FALSE\n3,42,12,TRUE\n"
    assert "Skipped columns of links.csv: X, Instagram, Discord" in mobius("import", saved(wide)).stdout
    assert set().union(*identities()) == {"github:zorblat", "github:007", "github:42"}
    mobius("import", "links.csv", "--site", "X")
    assert frozenset({"github:007", "twitter:2"}) in identities()


def test_a_file_name_need_not_be_utf8(mobius, database_url):
    mobius("--db", database_url, "import", saved(LONG, "caf\udce9.csv"))
    assert identities(database_url) == ACCOUNTS
    assert "caf\\xe9.csv" in mobius("--db", database_url, "stats").stdout


def test_a_data_frame_is_read_as_its_file_would_be():
    long = pd.DataFrame({"Identity": [1.0, 1.0, None], "SITE": ["github", "x", None], "value": ["007", "1e5", None]})
    wide = pd.DataFrame({"Our Forum": ["NaN"], "DEV": [True], "age": [41]}, ["a"])
    import_tables("mobius.db", [long, wide], sites=["our forum"])
    assert identities() == ACCOUNTS


def test_only_the_accepted_links_of_a_match_result_are_taken(mobius, database_url):
    cases = [
        *(("", "match", True), ("Yes", "review", True), ("y", "rejected", True), ("", "review", False)),
        *(("no", "match", False), ("unsure", "match", False), ("", "rejected", False), ("hm", "match", False)),
    ]
    rows = [f"{n},{n},zq{n}a,zq{n}b,Zelda Quorn,{case[0]},0.9,{case[1]}\n" for n, case in enumerate(cases)]
    header = "left_id,right_id,left_username,right_username,left_name,Verdict,probability,decision\n"
    sites = ["--site", "left_username=github", "--site", "right_username=twitter"]
    printed = mobius("--db", database_url, "import", saved(header + "".join(rows)), *sites).stdout
    assert identities(database_url) == {frozenset({f"github:zq{n}a", f"twitter:zq{n}b"}) for n in range(3)}
    assert re.search(r"link not accepted +10 +5, 6, 7", printed)


def test_an_open_question_of_resolve_is_no_link(mobius):
    text = "left_list,right_list,github,twitter,verdict,probability\na,b,zq1a,zq1b,,0.6\na,b,zq2a,zq2b,yes,0.6\n"
    mobius("import", saved(text))
    assert identities() == {frozenset({"github:zq2a", "twitter:zq2b"})}


def test_a_decision_of_the_users_own_leaves_out_no_row(mobius):
    mobius("import", saved("github,twitter,decision\n007,1e5,approved\n"))
    assert identities() == {frozenset({"github:007", "twitter:1e5"})}


def test_a_corrected_file_counts_after_its_run_was_excluded(mobius, database_url, monkeypatch):
    monkeypatch.setenv("MOBIUS_DB", database_url)
    bad = "github,twitter\nann-q,ann_q\nbea-q,bea_q\ncyd-q,wrong\n"
    mobius("import", saved(bad))
    mobius("exclude", "--run", 1)
    assert "6 links stay excluded" in mobius("import", saved(bad)).stdout
    assert identities(database_url) == set()

    assert "4 links of excluded run 1 count again" in mobius("import", saved(bad.replace("wrong", "cyd_q"))).stdout
    sound = {frozenset({f"github:{name}-q", f"twitter:{name}_q"}) for name in ("ann", "bea", "cyd")}
    assert identities(database_url) == sound
    assert "2 links stay excluded" in mobius("import", saved(bad)).stdout
    assert identities(database_url) == sound


def test_the_ids_among_the_people_of_resolve_are_no_usernames(mobius):
    mobius("import", saved("person,name,accounts,github,twitter,github_id,twitter_id\nP1,Zelda,2,007,1e5,u17,u18\n"))
    assert identities() == {frozenset({"github:007", "twitter:1e5"})}


def test_the_encoding_can_be_named(mobius):
    Path("links.csv").write_bytes("identity,site,value\n1,forum,\u0142ukasz\n".encode("cp1250"))
    mobius("import", "links.csv", "--encoding", "cp1250")
    assert identities() == {frozenset({"forum:\u0142ukasz"})}
