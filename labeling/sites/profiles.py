"""From an address on a site's host to the account whose profile it is."""

import re
from urllib.parse import parse_qs, unquote

from labeling.sites import readings
from labeling.sites.addresses import SCHEME, Address, split_address, tidy
from labeling.sites.handles import account_on
from labeling.sites.readings import Account, Dropped
from labeling.sites.table import WORDS, Site, place_of_host

_REDIRECTORS: dict[str, str] = WORDS["redirectors"]
_MOST_WRAPPERS = 3
_SENTENCE_END = re.compile(r"(?<=[^.])\.$|[,;)]$")


def account_at(site: Site, host: str, path: str, query: str = "") -> Account | Dropped:
    """The account whose profile is at this path. Whatever lies beside or below a profile is dropped."""
    if found := site.profile_path.fullmatch(path):
        return account_on(site, found[found.lastindex or 0], host)
    for pattern, parameter in site.profile_queries:
        if pattern.fullmatch(path) and (names := parse_qs(query).get(parameter)):
            return account_on(site, names[0].removeprefix("@"))
    if site.profile_path.fullmatch(path.rstrip("/") + "/x") or not path.strip("/@"):
        return readings.NO_NAME
    return readings.NOT_A_PROFILE


def account_of_address(address: Address, site: Site | None = None) -> Account | Dropped | None:
    """The account at an address, or None if its host is unknown. With `site`, it counts as a server of that site."""
    known, role = place_of_host(address.host)
    if known and role is None:
        return readings.NOT_A_PROFILE
    if known and role:
        return account_on(known, role) if known.named_host_path.fullmatch(address.path) else readings.NOT_A_PROFILE
    site = known or site
    if not site:
        return None
    tag = f"#{address.fragment.rstrip('/')}"  # as in Discord's name#1234
    path = mended_path(address) + (tag if re.fullmatch(site.suffix, tag) else "")
    return account_at(site, address.host, path, address.query)


def mended_path(address: Address) -> str:
    """The path decoded, without doubled slashes, a template's brackets or the end of a sentence."""
    path = address.path
    if not path.strip("/") and address.fragment.startswith(("!/", "/")):
        path = address.fragment.removeprefix("!").partition("?")[0]
    segments = (tidy(unquote(part)).replace("/", "%2F") for part in _SENTENCE_END.sub("", path).split("/"))
    return "/" + "/".join(segment for segment in segments if segment)


def unwrapped(address: Address) -> Address:
    """The address inside a redirector's, or inside a prefix that a form had already filled in."""
    for _ in range(_MOST_WRAPPERS):
        address = _redirected(address) or _pasted(address) or address
    return address


def _redirected(address: Address) -> Address | None:
    if not address.query:
        return None
    parameter = _REDIRECTORS.get(address.host.removeprefix("www.") + address.path.rstrip("/"))
    if address.host.endswith(".safelinks.protection.outlook.com"):
        parameter = "url"
    targets = parse_qs(address.query).get(parameter) if parameter else None
    return split_address(targets[0]) if targets else None


def _pasted(address: Address) -> Address | None:
    site, role = place_of_host(address.host)
    if not site or role != "" or "." not in address.path:
        return None
    for cut in list(re.finditer("/@?", address.path))[:3]:
        prefix, rest = address.path[: cut.end()], address.path[cut.end() :]
        inner = split_address(rest)
        if inner and (SCHEME.match(rest) or (inner.path.strip("/") and place_of_host(inner.host)[0])):
            nameless = site.profile_path.fullmatch(prefix + "x") or prefix == "/"
            return inner._replace(query=address.query) if nameless else None
    return None
