import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.errors import MobiusError
from labeling.sites import Account, Dropped, accounts_named, hosted_account, read_username, read_usernames


@pytest.mark.parametrize(
    "value",
    [
        " Zorblat\u00a0",
        "@zorblat",
        "@ zorblat",
        "Zorblat#1234",
        "zorblat@social.example",
        "@zorblat@social.example",
        "@zorblat:chat.example",
        "zorblat@server",
        "u/zorblat",
        "https://forum.example/members/zorblat.4711/",
        "https://github.com/Zorblat/",
        "zorblat.bsky.social",
        "https://social.example/@zorblat",
        "https://forum.example/u/zorblat/summary",
        "forum.example/community/members/zorblat",
        "https://forum.example/zorblat",
    ],
)
def test_a_username_is_found_under_its_decoration(value):
    assert read_username(value).username == "zorblat"


@pytest.mark.parametrize(
    "name",
    [
        "mira.dev",
        "mira.j.okafor",
        "about.me",
        "m@ria",
        "мира",
        "美羅",
        "mira okafor",
        "007",
        "nan",
        "true",
        "=mira",
        "home",
    ],
)
def test_a_bare_username_survives(name):
    assert read_username(name).username == read_username(f"@{name}").username == name


@pytest.mark.parametrize(
    "value",
    ["N/A", "-", "\u2014", "?", "deleted", "[Deleted]", "Deleted User#0000", "deleted_user_4f2a", "#N/A", "NULL", "@"],
)
def test_a_placeholder_is_no_username(value):
    assert read_username(value) == Dropped("placeholder")


@pytest.mark.parametrize(
    "value",
    ["https://github.com/zorblat/project", "https://forum.example/users/123", "https://forum.example/index.php"],
)
def test_an_address_without_a_username_is_dropped(value):
    assert isinstance(read_username(value), Dropped)


@given(st.text(max_size=12))
def test_any_cell_gives_a_clean_username_or_a_reason(value):
    reading = read_username(value)
    assert isinstance(reading, Dropped) or (reading.username == reading.username.strip().lower() != "")


def test_a_forum_outside_the_table_is_a_site_of_its_own():
    assert hosted_account("https://WWW.Forum.example/t/1", "Zor Blat") == Account(
        "forum.example", "zor blat", "zor blat"
    )
    assert hosted_account("https://dev.to", "Zorblat") == Account("devto", "zorblat", "zorblat")


@pytest.mark.parametrize(
    ("text", "site", "handle"),
    [
        ("https://x.com/Zor_Blat", "twitter", "zor_blat"),
        ("x:Zor_Blat", "twitter", "zor_blat"),
        ("our forum:zor", "our forum", "zor"),
        ("mastodon:zor@social.example", "mastodon", "zor@social.example"),
        ("https://social.example/@zor", "mastodon", "zor@social.example"),
        ("https://forum.example/u/zor", "forum.example", "zor"),
        ("127.0.0.1:8123:zor", "127.0.0.1:8123", "zor"),
    ],
)
def test_an_account_can_be_named_by_address_or_site_and_handle(text, site, handle):
    assert (site, handle) in [account[:2] for account in accounts_named(text)]


@pytest.mark.parametrize("text", ["zorblat", "github:", "https://github.com/zorblat/project"])
def test_text_that_names_no_account_is_refused(text):
    with pytest.raises(MobiusError, match="names no account"):
        accounts_named(text)


PIECES = ["Mira", "n", "A", "null", "deleted", "about", "me", "www", "github", "com", "7", "x" * 48, *".-_@ /#é\n"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join)))
def test_a_column_is_read_as_its_cells_are(values):
    expected = [[getattr(read_username(value), part, "") for part in ("username", "reason")] for value in values]
    assert read_usernames(pd.Series(values, dtype="str")).to_numpy().tolist() == expected
