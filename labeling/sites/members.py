"""Reading values that are known to name a member of some site, which need not be in the table."""

import re
from urllib.parse import unquote

from db.errors import MobiusError
from labeling.sites import readings
from labeling.sites.addresses import SCHEME, Address, split_address, tidy
from labeling.sites.handles import account_on, own_site
from labeling.sites.profiles import account_of_address, mended_path
from labeling.sites.readings import Account, Dropped
from labeling.sites.table import SITES, place_of_host
from labeling.sites.values import address_in, read_value

_MEMBER_PATH = re.compile(
    r"(?:/[^/]+){0,2}/(?:[@~]|(?:u|users?|members?|profiles?|people|person|authors?|accounts?|in|id|p|staff|team)/@?)([^/]+)(?:/(?:summary|activity|profile|about))?",
    re.IGNORECASE,
)
_MEMBER_QUERY = re.compile(r"(?:^|&)(?:u|user|username|name|nick|member|login|id)=([^&]+)", re.IGNORECASE)


def hosted_account(url_or_host: str, name: str) -> Account | Dropped:
    """A member of the forum or community at this address. A host outside the table is a site of its own."""
    address = split_address(url_or_host)
    if not address:
        return readings.NOT_AN_ADDRESS
    site, role = place_of_host(address.host)
    if not site or role != "":
        site = own_site(address.host.removeprefix("www."))
    return account_on(site, tidy(name).removeprefix("@"), address.host)


def accounts_named(text: str) -> list[Account]:
    """Every account that a profile's address, `@name@server` or `site:handle` may mean."""
    text = tidy(text)
    found = [read_value(text)]
    address = split_address(text)
    if address and address.path.strip("/") and not place_of_host(address.host)[0]:
        found.append(read_value(text, "mastodon"))
        found.append(hosted_account(address.host, _member_at(address) or mended_path(address)[1:]))
    elif not SCHEME.match(text):
        for colon in re.finditer(":", text):
            found.append(read_value(text[colon.end() :], text[: colon.start()], own_sites=True))
            found.append(hosted_account(text[: colon.start()], text[colon.end() :]))
    accounts = list(dict.fromkeys(reading for reading in found if isinstance(reading, Account)))
    if not accounts:
        raise MobiusError(f"{text!r} names no account. Give a profile's URL, or site:handle as in github:zorblat.")
    return accounts


def profile_handle(text: str) -> str | Dropped | None:
    """The username in a profile's address, with `@server` where it is federated. None if the text is no address."""
    address = address_in(text) if "." in text or "/" in text else None
    if not (address and (address.path.strip("/") or SCHEME.match(text) or place_of_host(address.host)[1])):
        return readings.NOT_AN_ADDRESS if SCHEME.match(text) else None
    federated = SITES["mastodon"] if address.path.startswith("/@") else None
    account = account_of_address(address, federated) or _unlisted_account(address)
    if isinstance(account, Dropped):
        named = re.fullmatch(r"/users/\d+/([^/]+)", mended_path(address))  # as on Stack Exchange
        return named[1] if named else account
    return (
        account.handle
        if account.handle.startswith((f"{account.username}@", f"{account.username}#"))
        else account.username
    )


def _member_at(address: Address) -> str | None:
    found = _MEMBER_PATH.fullmatch(mended_path(address))
    if not found:
        return None
    name = found[1].partition("@")[0]
    return re.sub(r"\.\d+$", "", name) if "/members/" in found[0] else name  # XenForo appends the member's number


def _unlisted_account(address: Address) -> Account | Dropped:
    """A list's owner says that this is a profile, so a path of one segment will do too."""
    path = mended_path(address)
    asked = _MEMBER_QUERY.search(address.query)
    name = unquote(asked[1]) if asked else _member_at(address) or (path[1:] if path.count("/") == 1 else "")
    if path == "/" and not asked:  # a home page, which is named by its host
        name = address.host.removeprefix("www.").partition(".")[0]
    if name.isdecimal():
        return readings.ASSIGNED
    return hosted_account(address.host, name) if name else readings.NOT_A_PROFILE
