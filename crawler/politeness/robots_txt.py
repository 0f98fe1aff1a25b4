"""The part of a robots.txt that is addressed to us, chosen as RFC 9309 says. Protego then matches the paths.

Protego's own choice takes `mob` for us and `mobius/0.1.0` for another, and lets any line end a list of user agents.
"""

import math
import re
from contextlib import suppress
from typing import NamedTuple

from protego import Protego

from crawler.politeness import AGENT

LONGEST_FILE = 512_000  # bytes; what the RFC asks a crawler to read
_LINE = re.compile(r"\s*(user[ -]?agent|crawl[ -]delay|allow|d[ia]+s+a?l+[oa]w)\b\s*:?\s*([^#]*)", re.IGNORECASE)
_PRODUCT_TOKEN = re.compile(r"(?:^|,)[\s*\"']*([a-z0-9_-]+)")


class Rules(NamedTuple):
    """What a host allows us, and the seconds that it wants between requests."""

    paths: Protego
    delay: float

    def allow(self, url: str) -> bool:
        """Whether we may fetch the address."""
        return self.paths.can_fetch(url, AGENT)


def parse(body: bytes) -> Rules:
    """The rules of all groups that name us, or else of those for `*`. A delay is for the agents named above it."""
    rules: dict[str, list[str]] = {"*": []}
    delays: dict[str, float] = {}
    group, has_rules = set[str](), False
    for line in body[:LONGEST_FILE].decode("utf-8-sig", errors="replace").splitlines():
        if not (found := _LINE.match(line)):
            continue
        name, value = found[1].lower(), found[2].strip()
        if name.startswith("user"):
            if has_rules:
                group, has_rules = set(), False
            if AGENT in _PRODUCT_TOKEN.findall(value.lower()):
                group.add(AGENT)
                rules.setdefault(AGENT, [])
            elif value.split()[:1] == ["*"]:
                group.add("*")
        elif name.startswith("crawl"):
            with suppress(ValueError):
                if math.isfinite(seconds := float(value)):
                    delays |= {agent: seconds for agent in group if agent not in delays}
        else:
            has_rules = True
            for agent in group:
                rules[agent].append(f"{'allow' if name == 'allow' else 'disallow'}: {value}")
    addressee = AGENT if AGENT in rules else "*"
    return Rules(Protego.parse("\n".join(["user-agent: *", *rules[addressee]])), delays.get(addressee, 0))
