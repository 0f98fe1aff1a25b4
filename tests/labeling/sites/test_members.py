import pytest

from db.errors import MobiusError
from labeling.sites import Account, Dropped, accounts_named, hosted_account
from labeling.sites.members import profile_handle


@pytest.mark.parametrize(
    ("address", "handle"),
    [
        ("https://github.com/Zorblat/", "zorblat"),
        ("https://social.example/@zorblat", "zorblat@social.example"),
        ("https://github.com/zorblat/project", Dropped("not a profile")),
        ("https://forum.example/users/123", Dropped("assigned id")),
        ("https://forum.example/index.php", Dropped("reserved word")),
        ("mira.dev", None),
    ],
)
def test_a_profile_gives_its_handle(address, handle):
    assert profile_handle(address) == handle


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
