"""What a declared value can turn out to be."""

from typing import NamedTuple


class Account(NamedTuple):
    """One handle on one site. The username is the part of the handle that its owner chose."""

    site: str
    handle: str
    username: str


class Lead(NamedTuple):
    """A page that is no account, but may list some."""

    url: str


class Dropped(NamedTuple):
    """A value that is not kept, and why."""

    reason: str


Reading = Account | Lead | Dropped

ASSIGNED = Dropped("assigned id")
EMAIL = Dropped("e-mail address")
EMPTY = Dropped("empty")
ILLEGAL = Dropped("not a valid username")
NO_NAME = Dropped("no username")
NO_SERVER = Dropped("no server")
NO_SITE = Dropped("no site")
NOT_A_PAGE = Dropped("feed, key or other file")
NOT_A_PROFILE = Dropped("not a profile")
NOT_AN_ADDRESS = Dropped("not a web address")
NUMBER = Dropped("phone or id number")
PERSONAL = Dropped("personal detail")
PLACEHOLDER = Dropped("placeholder")
RESERVED = Dropped("reserved word")
SHORT_LINK = Dropped("short link")
TOO_LONG = Dropped("too long")
UNKNOWN_HOST = Dropped("unknown host")
