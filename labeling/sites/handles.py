"""From a handle as typed to the account that it names on a given site."""

import re
import unicodedata
from functools import lru_cache

from labeling.sites import readings
from labeling.sites.addresses import canonical_host, tidy
from labeling.sites.readings import Account, Dropped
from labeling.sites.table import SITES, WORDS, Site, place_of_host

LONGEST_USERNAME = 100

_COMMON_SITES = "gh|git[ _-]?hub|gitlab|twitter|x|linked[ _-]?in|insta(?:gram)?|facebook|youtube|discord|medium|social"
_PLACEHOLDERS = "|".join(WORDS["placeholders"]).replace("SITE", _COMMON_SITES)
PLACEHOLDER = re.compile(_PLACEHOLDERS)
_MAIL_HOSTS = frozenset(WORDS["mail_hosts"].split())
NUMBER = re.compile(r"(?:\+|\(\+?)?\d(?:[\s()./\u2010-\u2015-]{0,3}\d){6,}")
_SPELT_EMAIL = re.compile(r"\w(?:\s*[(\[{]at[)\]}]\s*\w|\sat\s[\w-]+(?:\.|\s\W?dot\W?\s)\w)")
_FILE_ENDINGS = (".php", ".htm", ".html", ".asp", ".aspx", ".png", ".jpg", ".svg", ".ico", ".xml", ".txt", ".pdf")
EMAIL = re.compile(r"[^\s@/:]+@(?:[\w-]+\.)+[^\W\d_][\w-]+")


def canonical(name: str) -> str:
    """A name in the form in which usernames are stored and compared."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.lower())


def plain_text(value: str) -> str:
    """A value in canonical form, without what `tidy` removes and with single spaces."""
    return " ".join(canonical(tidy(value)).split())


def is_placeholder(text: str) -> bool:
    """Whether canonical text is blank, or stands in for a value that is missing."""
    return bool(PLACEHOLDER.fullmatch(text))


@lru_cache(maxsize=1024)
def own_site(name: str) -> Site:
    """A site outside the table, on which any printable text that is no address may be a handle."""
    return Site(name, legal=r"[^\x00-\x1f\x7f-\x9f\ud800-\udfff/\\|@]+")


def account_on(site: Site, typed: str, server: str = "") -> Account | Dropped:
    """The account that a handle names. On a federated site it lives on `server`, unless the handle names another."""
    if site.federated:
        typed, _, named_server = typed.partition("@")
        server = canonical_host(named_server or server).removeprefix("www.")
        if not server:
            return readings.NO_SERVER
        if server in _MAIL_HOSTS:
            return readings.EMAIL
        host_site, _ = place_of_host(server)
        if host_site and not host_site.federated:
            return account_on(host_site, typed) if host_site is SITES["threads"] else readings.NOT_A_PROFILE

    name = canonical(typed)
    if PLACEHOLDER.fullmatch(name):
        return readings.PLACEHOLDER
    if site.default_suffix and "." not in name and ":" not in name:
        name += site.default_suffix
    if not site.chosen_handle.fullmatch(name) or len(name) > LONGEST_USERNAME:
        return _fault(site, name)
    if name in site.reserved_words or ("." in name and name.endswith(_FILE_ENDINGS)):
        return readings.RESERVED
    if not name.isidentifier() and (contact := _contact_in(name)):
        return contact

    username = name
    if site.suffix and (appended := site.appended.search(name)):
        username = name[: appended.start()].rstrip()
        if PLACEHOLDER.fullmatch(username):
            return readings.PLACEHOLDER
    if site.federated:
        return Account(site.name, f"{name}@{server}", username)
    return Account(site.name, typed if site.case_sensitive else name, username)


def _contact_in(name: str) -> Dropped | None:
    """A phone number, alone or among words, or an e-mail address, even one written as "name at host dot org"."""
    if NUMBER.fullmatch(name) or ((" " in name or "+" in name) and NUMBER.search(name)):
        return readings.NUMBER
    return readings.EMAIL if EMAIL.fullmatch(name) or _SPELT_EMAIL.search(name) else None


def _fault(site: Site, name: str) -> Dropped:
    if re.fullmatch(site.assigned, name) and not EMAIL.fullmatch(name):
        return readings.ASSIGNED
    if len(name) > LONGEST_USERNAME:
        return readings.TOO_LONG
    return _contact_in(name) or readings.ILLEGAL
