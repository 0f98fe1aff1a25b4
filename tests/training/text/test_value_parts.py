import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from training.synthetic import people
from training.text.parts import Value, parts_of
from training.text.value_columns import read_values, unusual


@pytest.mark.parametrize(
    "typed",
    [
        " Zorblat\u00a0", "@zorblat", "@ zorblat", "Zorblat#1234", "Zorblat#0", "u/zorblat", "zorblat@server",
        "zorblat@social.example", "@zorblat@social.example", "@zorblat:chat.example", "mailto:zorblat@x.example",
        "Z. Blat <zorblat@x.example>", "zorblat+lists@x.example", "4711+zorblat@users.noreply.github.com",
        "4711-zorblat@users.noreply.gitlab.com", "zorblat@localhost", "zorblat@box.(none)", "hello@mail.zorblat.co.uk",
        "https://forum.example/members/zorblat.4711/", "https://github.com/Zorblat/", "zorblat.bsky.social",
        "zorblat.pds.social", "https://social.example/@zorblat", "https://forum.example/u/zorblat/summary",
        "forum.example/community/members/zorblat", "https://forum.example/zorblat", "https://zorblat.blog.example",
        "https://forum.example/profile.php?mode=view&user=Zorblat", "🌸zorblat🌸", "zorblat 👩🏽‍🚀", "☠️ zorblat ☠️",
        "꧁༺Zorblat༻꧂", "★彡zorblat彡★", "𝓩𝓸𝓻𝓫𝓵𝓪𝓽", "ＺＯＲＢＬＡＴ",
        "z̶o̶r̶b̶l̶a̶t̶", "~*zorblat*~", "zorblat™", "[TSM] zorblat",
        "【公式】zorblat", "zorblat (she/her)", "zorblat they/them", "zorblat | Acme",
        "zorblat - Acme", "zorblat @ Acme",
        "github:zorblat", "CORP\\zorblat", "zorblat_x.example#EXT#@tenant.example", "zorblat [at] x [dot] example",
        ":cherry_blossom: zorblat :tada:", "Dr. Zorblat, PhD", "https://answers.example/users/4711/zorblat",
        "(mod) zorblat (away)", "[zorblat]", "zor\u3164blat",
    ],
)  # fmt: skip
def test_a_name_is_found_under_its_wrapping(typed):
    assert parts_of(typed).name == "zorblat"


@pytest.mark.parametrize(
    "name",
    ["mira.dev", "mira.j.okafor", "about.me", "m@ria", "мира", "美羅", "mira okafor", "007", "nan", "home", "_mira_",
     "สมชาย ใจดี", "राहुल शर्मा", "zoë", "o'neil", "salt-&-sea", "🌸"],
)  # fmt: skip
def test_a_bare_name_survives(name):
    assert parts_of(name)[:2] == parts_of(f"@{name}")[:2] == (name, name)


def test_canonical_usernames_pass_through_unchanged():
    names = people(300, 1)["username"]
    read = read_values(names)
    assert read["text"].equals(names.rename("text"))
    assert read["name"].equals(names.rename("name"))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Mira+x@GoogleMail.com", Value("mira@gmail.com", "mira", "gmail.com")),
        ("https://social.example/@Mira", Value("mira@social.example", "mira", "social.example")),
        ("Mira #0042", Value("mira#0042", "mira", tag="0042")),
        ("Mira | Acme", Value("mira | acme", "mira", label="acme")),
        ("mira@laptop.local", Value("mira@laptop.local", "mira")),
        ("info@acme.example", Value("info@acme.example", "acme", "acme.example", mailbox=True)),
        ("info@gmail.com", Value("info@gmail.com", "info", "gmail.com", generic=True)),
        ("root@localhost", Value("root@localhost", "root", generic=True)),
        ("Guest User", Value("guest user", "guest user", generic=True)),
        ("user17", Value("user17", "user17", serial=True)),
        ("用户5512340", Value("用户5512340", "用户5512340", serial=True, long_number=True, native=True)),
        ("https://github.com/zorblat/project", Value(reason="not a profile")),
        ("https://forum.example/users/123", Value(reason="assigned id")),
        ("\u3164\u2800", Value(reason="empty")),
        ("x" * 50 + "y" * 51, Value(reason="too long")),
    ],
)
def test_each_part_is_kept(typed, expected):
    assert parts_of(typed) == expected


@pytest.mark.parametrize(
    "typed",
    ["N/A", "-", "\u2014", "?", "deleted", "[Deleted]", "Deleted User#0000", "deleted_user_4f2a", "#N/A", "NULL", "@"],
)
def test_a_placeholder_is_unusable(typed):
    assert parts_of(typed) == Value(reason="placeholder")


def test_a_prefix_that_many_share_is_no_name():
    names = ["rook", "pia", "李红梅", "user7", "tamsin", "orin"]
    read = read_values(pd.Series([*(f"Owls | {name}" for name in names), "Ada | Acme"], index=[0] * 7))
    assert read["name"].tolist() == [*names, "ada"]
    assert read["text"].tolist()[:1] == ["owls | rook"]
    assert read["native"].sum() == read["serial"].sum() == 1


PIECES = [
    "Mira",
    "n",
    "null",
    "user",
    "info",
    "www",
    "github",
    "com",
    "social",
    "local",
    "7",
    "4711",
    "xx",
    " at ",
    "x" * 30,
    "李",
    "🌸",
]
cells = st.lists(st.sampled_from([*PIECES, *".-_@ /#é\n|()+:", "@a.example", " | "]), max_size=6).map("".join)


@seed(1)
@settings(max_examples=60, deadline=None)
@given(st.lists(cells, max_size=40))
def test_a_column_is_read_as_its_cells_are(typed):
    expected = list(map(parts_of, typed))
    assert list(read_values(pd.Series(typed, dtype="str")).itertuples(index=False)) == expected
    texts = [text.lower() for text in typed]
    for text, is_unusual in zip(texts, unusual(pa.array(texts, pa.large_string())), strict=True):
        assert is_unusual or parts_of(text) == Value(text, text)


@seed(1)
@settings(max_examples=500, deadline=None)
@given(cells | st.text(max_size=12))
def test_any_text_gives_a_reason_or_parts_that_follow_from_its_canonical_form(typed):
    value = parts_of(typed)
    assert value == Value(reason=value.reason) if value.reason else value.name and parts_of(value.text) == value
