"""Seeds, and the hosts that addresses belong to."""

import ipaddress
import re
from functools import lru_cache
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

DEFAULT_PORTS = {"http": 80, "https": 443}
LONGEST_URL = 2_000
_HOST = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?|[0-9a-f]*:[0-9a-f:.]+")


def web_address(text: str) -> str | None:
    """The http or https URL that a person meant by the text, or None. A bare host name means https."""
    text = text.strip()
    if len(text) > LONGEST_URL or any(character.isspace() for character in text.partition("/")[0]):
        return None
    try:
        if "://" not in text:
            bare_host = urlsplit(f"//{text}").hostname or ""
            if "." not in bare_host and not is_literal(bare_host):
                return None
            text = f"{'http' if is_literal(bare_host) else 'https'}://{text}"
        parts = urlsplit(safe_url_string(text))
        if parts.scheme not in DEFAULT_PORTS or "@" in parts.netloc or parts.port == 0:
            return None
    except ValueError:
        return None
    if not _HOST.fullmatch(parts.hostname or ""):
        return None
    return parts._replace(netloc=parts.netloc.lower(), path=parts.path or "/", fragment="").geturl()


def is_literal(hostname: str) -> bool:
    """Whether the host is written so that no name server decides where it leads."""
    try:
        ipaddress.ip_address(hostname)
    except ValueError:
        return hostname == "localhost"
    return True


def origin_of(url: str) -> str:
    """The scheme, host and port, as written: what one robots.txt governs."""
    return "/".join(url.split("/", 3)[:3]).partition("?")[0].partition("#")[0]


def endpoint_of(url: str) -> tuple[str, int]:
    """The host name and port that a request connects to."""
    return _endpoint(origin_of(url))


def host_of(url: str) -> str:
    """The unit of rate limiting and sharding. `www.`, http and https make no difference; another port does."""
    name, port = endpoint_of(url)
    name = name.removesuffix(".").removeprefix("www.")
    return name if port in DEFAULT_PORTS.values() else f"{name}:{port}"


@lru_cache(maxsize=1_024)
def _endpoint(origin: str) -> tuple[str, int]:
    parts = urlsplit(origin)
    return parts.hostname or "", parts.port or DEFAULT_PORTS.get(parts.scheme, 0)
