"""Reading a declared value, under the label that it came with."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from labeling.sites import readings
from labeling.sites.addresses import LONGEST_VALUE, SCHEME, Address, split_address, tidy
from labeling.sites.handles import EMAIL, LONGEST_USERNAME, NUMBER, PLACEHOLDER, account_on, own_site, plain_text
from labeling.sites.profiles import account_at, account_of_address, unwrapped
from labeling.sites.readings import Account, Dropped, Lead, Reading
from labeling.sites.table import (
    SITES,
    WORDS,
    Site,
    is_personal_label,
    is_website_label,
    place_of_host,
    site_named,
)

if TYPE_CHECKING:
    import pandas as pd

_SHORT_LINK_HOSTS = frozenset(WORDS["short_link_hosts"].split())
_PLACEHOLDER_PAGE, _FILE_PAGE = re.compile(WORDS["placeholder_pages"]), re.compile(WORDS["file_pages"])
_HOME_PAGE_HOST = re.compile(
    "|".join(re.escape(f".{host}") for site in SITES.values() if site.home_pages for host in site.named_hosts)
)
# Most values are a plain handle or a plain address, which need no mending.
_PLAIN = re.compile(r"@?([\w-]+(?:\.[\w-]+)*)|https?://([a-z.]+)((?:/[a-z]+)?/@?[\w-]+(?:\.[\w-]+)*/?)")
_FEDERATED = re.compile(r"(@|acct:)?([^\s@/:]+@([^\s@/]+))/?")
_LABELLED = re.compile(r"([A-Za-z. ]{1,20}):\s*(\S+)")
_OTHER_SCHEME = re.compile(r"(?:[a-z][a-z0-9+.-]*://|(?:javascript|data|tel|sms|callto|xmpp|skype|file|urn):)", re.I)


class _Label(NamedTuple):
    """What a label says about its values."""

    site: Site | None = None
    takes_leads: bool = False
    website: bool = False
    personal: bool = False


def read_value(value: str, label: str = "", *, own_sites: bool = False) -> Reading:
    """What a value names. An address on a known host outranks the label.

    With `own_sites`, a label that the table does not know is a site of the user's own.
    """
    return _read(value, _label(label, own_sites))


def read_values(values: Iterable[str], labels: Iterable[str], *, own_sites: bool = False) -> "pd.DataFrame":
    """`read_value` for each value, as the columns site, handle, username, lead and reason; "" where none applies.

    The column home_page holds the lead of a value that is an account too.
    """
    import pandas as pd

    values, labels = (column.tolist() if isinstance(column, pd.Series) else list(column) for column in (values, labels))
    meanings = {label: _label(label, own_sites) for label in set(labels)}
    sites, handles, usernames, leads, reasons, home_pages = columns = [[""] * len(values) for _ in range(6)]
    for k, reading in enumerate(map(_read, values, map(meanings.__getitem__, labels))):
        if isinstance(reading, Account):
            sites[k], handles[k], usernames[k] = reading
            if "." in values[k] and (home_page := home_page_in(values[k])):
                home_pages[k] = home_page.url
        elif isinstance(reading, Lead):
            leads[k] = reading.url
        else:
            reasons[k] = reading.reason
    names = ("site", "handle", "username", "lead", "reason", "home_page")
    return pd.DataFrame(dict(zip(names, columns, strict=True)), dtype="str")


def home_page_in(value: str) -> Lead | None:
    """The page that a value such as kel.github.io names, beside its account. A file there stands for the front page."""
    if not _HOME_PAGE_HOST.search(value.lower()) or not (address := address_in(tidy(value))):
        return None
    site, handle = place_of_host(address.host)
    if not (site and site.home_pages and handle):
        return None
    is_file = _FILE_PAGE.fullmatch(address.host + address.path.lower())
    host = address.host.removeprefix("www.")
    return Lead(Address("https", host, "" if is_file else address.path, "", "").url())


@lru_cache(maxsize=1024)
def _label(label: str, own_sites: bool) -> _Label:
    if name := site_named(label):
        return _Label(SITES[name])
    if is_website_label(label):
        return _Label(takes_leads=True, website=True)
    if is_personal_label(label):
        return _Label(personal=True)
    name = plain_text(label.replace(":", " ").replace("|", " "))
    if own_sites and name.isprintable() and len(name) <= LONGEST_USERNAME and not PLACEHOLDER.fullmatch(name):
        return _Label(own_site(name))
    return _Label(takes_leads=True)


def _read(value: str, label: _Label) -> Reading:
    if len(value) > LONGEST_VALUE:
        return readings.TOO_LONG
    if plain := _PLAIN.fullmatch(value):
        name, host, path = plain.groups()
        if name and label.site and ("." not in name or not place_of_host(name.lower())[0]):
            return account_on(label.site, name)
        site, role = place_of_host(host or "")
        if site and role == "":
            return account_at(site, host, path)
    return _read_untidy(tidy(value), label) if value.strip() else readings.EMPTY


def _read_untidy(text: str, label: _Label) -> Reading:
    if PLACEHOLDER.fullmatch(text.lower()):
        return readings.PLACEHOLDER
    if text.lower().startswith("mailto:"):
        return readings.EMAIL
    if federated := _FEDERATED.fullmatch(text):
        return _read_federated(federated, label)
    website = label.website or (not label.site and text.lower().startswith("www."))
    if (address := address_in(text, website)) is not None:
        return _read_address(address, label)
    if SCHEME.match(text) or _OTHER_SCHEME.match(text):
        return readings.NOT_AN_ADDRESS
    if label.personal:
        return readings.PERSONAL
    if (labelled := _LABELLED.fullmatch(text)) and (name := site_named(labelled[1])):
        return _read(labelled[2], _Label(SITES[name]))
    return _read_handle(text, label.site) if label.site else readings.NO_SITE


def address_in(text: str, website: bool = False) -> Address | None:
    """The text as an address, unless it could as well be a handle with dots and is not announced as a website."""
    address = split_address(text.removeprefix("@"))
    if not address:
        return None
    known, role = place_of_host(address.host)
    if text.startswith("@") and not (role or (known and address.path)):
        return None
    if not (website or known or SCHEME.match(text) or address.path.strip("/")):
        return None
    return unwrapped(address)


def _read_address(address: Address, label: _Label) -> Reading:
    if reading := account_of_address(address, label.site if label.site and label.site.federated else None):
        return reading
    if address.host.removeprefix("www.") in _SHORT_LINK_HOSTS:
        return readings.SHORT_LINK
    if label.personal:
        return readings.PERSONAL
    if EMAIL.search(address.path) and "/@" not in address.path:
        return readings.EMAIL
    if "/" not in (path := unquote(address.path).strip("/")) and NUMBER.fullmatch(path):
        return readings.NUMBER
    if not label.takes_leads:
        return readings.UNKNOWN_HOST
    if _PLACEHOLDER_PAGE.fullmatch(page := address.host + address.path.lower()):
        return readings.PLACEHOLDER
    return readings.NOT_A_PAGE if _FILE_PAGE.fullmatch(page) else Lead(address.url())


def _read_federated(found: re.Match[str], label: _Label) -> Account | Dropped:
    """Without its leading @, a handle looks like an e-mail address, so the label or the server must vouch for it."""
    marked, handle, server = found.groups()
    sites = (label.site, place_of_host(server.lower())[0])
    if not label.personal and (marked or any(site and site.federated for site in sites)):
        return account_on(SITES["mastodon"], handle)
    return readings.EMAIL if EMAIL.fullmatch(handle) else readings.ILLEGAL


def _read_handle(text: str, site: Site) -> Account | Dropped:
    """A handle, perhaps with the rest of a profile's path or query left on it: "in/name/", "name?lang=en"."""
    name = re.sub(r"\?\w+=.*", "", text).strip("/") if site.profiles else text
    if "/" in name and site.profiles:
        return account_at(site, "", f"/{name}")
    name = tidy(name.removeprefix("@"))
    return account_on(site, unquote(name) if site.profiles else name)
