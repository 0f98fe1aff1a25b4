"""The site table, loaded from sites.toml, and the ways to find a site in it."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from typing import Any

WORDS: dict[str, Any] = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
_FILLER = frozenset(WORDS["filler"].split())
_WEBSITE_LABELS = frozenset(WORDS["website_labels"].split())
_PERSONAL_LABELS = frozenset(WORDS["personal_labels"].split())
_PERSONAL_PARTS = re.compile(WORDS["personal_parts"], re.IGNORECASE)
_NEVER = "(?!)"


@dataclass(frozen=True)
class Site:
    """One entry of sites.toml, which describes the fields. Patterns are compiled when first used."""

    name: str
    labels: Sequence[str] = ()
    hosts: Sequence[str] = ()
    subdomains: str = _NEVER
    profiles: Sequence[str] = ()
    tabs: str = _NEVER
    named_hosts: Sequence[str] = ()
    named_paths: str = ""
    home_pages: bool = False
    reserved: str = ""
    legal: str = "[a-z0-9_.-]{1,64}"
    assigned: str = _NEVER
    suffix: str = ""
    default_suffix: str = ""
    case_sensitive: bool = False
    federated: bool = False

    @cached_property
    def profile_path(self) -> re.Pattern[str]:
        """Matches a profile's path. The last group that matched is the handle."""
        forms = [form.replace("{name}", "([^/]+)") for form in self.profiles if "={name}" not in form]
        return re.compile(f"(?:{'|'.join(forms) or _NEVER})(?:/(?:{self.tabs}))?/?", re.IGNORECASE)

    @cached_property
    def profile_queries(self) -> list[tuple[re.Pattern[str], str]]:
        """The paths that name a profile in their query, each with its parameter."""
        forms = (form.removesuffix("={name}").rpartition("?") for form in self.profiles if "={name}" in form)
        return [(re.compile(f"{path}/?"), parameter) for path, _, parameter in forms]

    @cached_property
    def named_host_path(self) -> re.Pattern[str]:
        return re.compile(f"(?:/(?:{self.named_paths or self.tabs}))?/?", re.IGNORECASE)

    @cached_property
    def reserved_words(self) -> frozenset[str]:
        """The site's own words, and the common ones where a handle shares their place in a path or a host."""
        crowded = self.named_hosts or {"/{name}", "/@?{name}"} & set(self.profiles)
        return frozenset(self.reserved.split() + (WORDS["reserved"].split() if crowded else []))

    @cached_property
    def chosen_handle(self) -> re.Pattern[str]:
        """Matches a legal handle that the site did not assign."""
        return re.compile(rf"(?!(?:{self.assigned})\Z)(?:{self.legal})")

    @cached_property
    def appended(self) -> re.Pattern[str]:
        return re.compile(rf"(?<=.)(?:{self.suffix})\Z")


SITES = {
    name: Site(name, **entry)
    for name, entry in tomllib.loads((files(__package__) / "sites.toml").read_text("utf-8")).items()
}
_BY_HOST = {host: site for site in SITES.values() for host in site.hosts}
_BY_NAMED_HOST = {host: site for site in SITES.values() for host in site.named_hosts}


def _label_key(label: str) -> str:
    """The words that tell labels apart: "twitter" for "Twitter 2" and for "What is your Twitter handle? (optional)"."""
    text = unicodedata.normalize("NFKC", label).lower().partition("(")[0]
    words = re.findall(r"[^\W_]+", re.sub(r"^what(?: is|.s) |[ _#]+\d$", "", text.strip()))
    key = "".join([word for word in words if word not in _FILLER] or words[-1:])
    return re.sub(r"(?<=.)(?:url|link|handle|username|profile)$", "", key)


_BY_LABEL = {_label_key(label): site for site in SITES.values() for label in (site.name, *site.labels)}
_BY_LABEL |= {_label_key(site.hosts[0]): site for site in SITES.values()} | {"twittercom": SITES["twitter"]}


def site_named(label: str) -> str | None:
    """The site that a label such as "GitHub", "x" or "Twitter handle" stands for."""
    site = _BY_LABEL.get(_label_key(label))
    return site.name if site else None


def is_website_label(label: str) -> bool:
    """Whether the label announces someone's own page: "website", "Blog (French)"."""
    return _label_key(label) in _WEBSITE_LABELS


def is_personal_label(label: str) -> bool:
    """Whether the label announces a name, an e-mail address, a phone number or the like."""
    return _label_key(label) in _PERSONAL_LABELS or bool(_PERSONAL_PARTS.search(label.partition("(")[0]))


@lru_cache(maxsize=4096)
def place_of_host(host: str) -> tuple[Site | None, str | None]:
    """The site that a host belongs to, and what the host is there.

    That is "" where it serves profiles, the handle where it is named after one, and None for any other host of
    the site, such as its documentation.
    """
    labels = host.removeprefix("www.").split(".")
    for cut in range(len(labels) - 1):
        prefix, domain = ".".join(labels[:cut]), ".".join(labels[cut:])
        site = _BY_HOST.get(domain)
        if site and (prefix in ("", "m", "mobile", "web") or re.fullmatch(site.subdomains, prefix)):
            return site, ""
        if named := _BY_NAMED_HOST.get(domain):
            return named, prefix if cut == 1 else None
        if site and not site.federated:
            return site, None
    return None, None


def profile_url(site: str, handle: str) -> str | None:
    """The usual address of an account's profile, where its site has one."""
    entry = SITES.get(site)
    if entry and entry.federated:
        name, _, server = handle.partition("@")
        return f"https://{server}/@{name}"
    if entry and entry.profiles:
        return f"https://{entry.hosts[0]}{entry.profiles[0].replace('@?', '').replace('{name}', handle)}"
    return f"https://{handle}.{entry.named_hosts[0]}/" if entry and entry.named_hosts else None
