"""Web addresses as people type them: mending, splitting and comparing."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

LONGEST_VALUE = 2000

_INVISIBLE = re.compile(
    "[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]|^[\u200c\u200d]|[\u200c\u200d]$"
)
_MARKDOWN_LINK = re.compile(r"\[[^\]]*\]\((\S+)\)")
_WRAPPING = " \t\r\n\"'`<>[]\u2018\u2019\u201c\u201d"
SCHEME = re.compile(r"(?:(?:h{0,2}t{1,3}p{1,2}s{0,2}|htts)\s*(?::\s*/*|;?//+)\s*)+|//", re.IGNORECASE)
_PARTS = re.compile(r"([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.DOTALL)
_HOST = re.compile(r"((?:[a-z0-9_-]{1,63}\.)+[a-z][a-z0-9-]+|\d+(?:\.\d+){3}|localhost|\[[0-9a-f:.]+\])(?::(\d{1,5}))?")
_UNWANTED_PARAMETER = re.compile(
    r"(?:utm_\w+|fbclid|gclid|igsh(?:id)?|mc_[ce]id|ref|ref_src|si|phone|tel)=|.*(?:@|%40)", re.IGNORECASE
)


class Address(NamedTuple):
    """The parts of an http or https address. The host is canonical and holds the port, unless that is the default."""

    scheme: str
    host: str
    path: str
    query: str
    fragment: str

    def url(self) -> str:
        """The address without its fragment, and without parameters that track or hold an e-mail address or a phone."""
        query = "&".join(part for part in self.query.split("&") if part and not _UNWANTED_PARAMETER.match(part))
        rest = (self.path or "/") + (f"?{query}" if query else "")
        return f"{self.scheme}://{self.host}{quote(rest, safe='/?%:@!$&()*+,;=~', errors='replace')}"


def tidy(value: str) -> str:
    """The value without invisible marks, and without the spaces, quotes and brackets around it."""
    if not value.isascii():
        value = _INVISIBLE.sub("", value).replace("\uff20", "@")
    text = value.strip().replace("&amp;", "&")
    if link := _MARKDOWN_LINK.fullmatch(text):
        text = link[1]
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    return text.strip(_WRAPPING).strip()


@lru_cache(maxsize=4096)
def canonical_host(authority: str) -> str:
    """A host, with any port but 80 and 443, in lower-case ASCII; "" if it is none, or comes with a login."""
    try:
        name, colon, port = authority.partition(":")
        found = _HOST.fullmatch(name.removesuffix(".").encode("idna").decode().lower() + colon + port.lower())
    except UnicodeError:
        return ""
    if not found or int(found[2] or 0) > 65535:
        return ""
    return found[1] if found[2] in (None, "80", "443") else found[0]


def split_address(text: str) -> Address | None:
    """The parts of an address whose scheme may be missing or mistyped; None if it has no host."""
    scheme = SCHEME.match(text)
    rest = text[scheme.end() :] if scheme else text
    parts = _PARTS.fullmatch(rest)
    assert parts
    authority, path, query, fragment = parts.groups("")
    host = canonical_host(authority)
    if not host:
        return None
    return Address(
        "http" if scheme and "s" not in scheme[0].lower() and "p" in scheme[0].lower() else "https",
        host,
        path,
        query,
        fragment,
    )


def page_key(url: str) -> str:
    """Text that is equal for two spellings of one page's address."""
    address = split_address(tidy(url))
    if not address:
        return url
    path = re.sub(r"/index\.(?:html?|php)$", "", address.path).rstrip("/")
    return address._replace(host=address.host.removeprefix("www."), path=path).url().partition("://")[2]
