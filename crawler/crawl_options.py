"""What the operator asks of a crawl, checked once for both command lines."""

import hashlib
import logging
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple, Self

from crawler.urls import LONGEST_URL, endpoint_of, is_literal, web_address
from db.errors import MobiusError
from db.location import DEFAULT

log = logging.getLogger(__name__)
LONGEST_DELAY = 600
UNITS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
LIST_ENDINGS = (".txt", ".csv", ".tsv", ".xlsx")
ARGUMENTS = ("seeds", "contact", "db", "limit", "delay", "max_age", "shard", "selectors")


class Shard(NamedTuple):
    """This machine's part of the hosts: the `number`th of `total`, counted from 1."""

    number: int = 1
    total: int = 1

    @classmethod
    def read(cls, text: str) -> Self:
        """Read `K/N`."""
        found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise MobiusError(f"The shard '{text}' is not K/N with K from 1 to N. Give one such as 2/3.")
        return cls(int(found[1]), int(found[2]))

    def holds(self, host: str) -> bool:
        """Whether the host is this machine's to crawl. Every machine reaches the same answer."""
        if self.total == 1:
            return True
        return int.from_bytes(hashlib.sha256(host.encode()).digest()[:8]) % self.total == self.number - 1


def read_age(text: str) -> timedelta:
    """Read an age such as `6d` or `90 minutes`. Zero needs no unit."""
    units = r"s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?"
    found = re.fullmatch(rf"(\d{{1,7}}(?:\.\d+)?) *({units})?", text.strip().lower())
    if not found or (not found[2] and float(found[1])):
        raise MobiusError(f"The age '{text}' is not a number with a unit (s, m, h, d or w). Give one such as 6d, or 0.")
    return timedelta(seconds=min(float(found[1]) * UNITS[(found[2] or "s")[0]], 10_000 * UNITS["d"]))


@dataclass(frozen=True)
class Seeds:
    """Where a crawl starts. `exempt` holds the hosts and ports that may have a private address."""

    urls: tuple[str, ...] = ()
    exempt: frozenset[tuple[str, int]] = frozenset()
    malformed: int = 0

    @classmethod
    def read(cls, typed: Iterable[str], listed: Iterable[tuple[int, str]] | None = None, file: str = "") -> Self:
        """Check the seeds typed on the command line, and those listed in a file, by row number."""
        urls, exempt, bad_rows = [], set(), []
        for text in typed:
            if "://" not in text and text.lower().endswith(LIST_ENDINGS):
                raise MobiusError(f"The seed '{text}' looks like a file. Give a list with `mobius crawl --seeds FILE`.")
            if not (url := web_address(text)):
                shown = re.sub(r"[^/]*@", "…@", text)[:100]
                raise MobiusError(
                    f"The seed '{shown}' is not an http or https address of at most {LONGEST_URL:,} characters "
                    "without a login. Give one such as https://example.org."
                )
            urls.append(url)
            exempt.add(endpoint_of(url))
        for row, text in listed or ():
            if text.lstrip().startswith("#"):
                continue
            if not (url := web_address(text)):
                bad_rows.append(row)
                continue
            urls.append(url)
            if (endpoint := endpoint_of(url)) not in exempt and is_literal(endpoint[0]):
                exempt.add(endpoint)
        if listed is not None and not urls:
            raise MobiusError(f"{file} lists no web address. Put one on each line, such as https://example.org.")
        if bad_rows:
            rows = ", ".join(map(str, bad_rows[:10])) + (", …" if len(bad_rows) > 10 else "")
            log.warning(f"{file}: left out what is no web address, in row {rows}.")
        return cls(tuple(urls), frozenset(exempt), len(bad_rows))


@dataclass(frozen=True)
class Options:
    """The choices behind one crawl. A `delay` of None means the source's own."""

    database: str = field(repr=False)
    contact: str
    seeds: Seeds = field(default_factory=Seeds)
    limit: int | None = None
    delay: float | None = None
    max_age: timedelta = timedelta(days=6)
    shard: Shard = field(default_factory=Shard)
    selectors: str | None = None

    def __post_init__(self) -> None:
        if not self.contact.strip():
            raise MobiusError(
                "A crawl tells each site whom to contact, and no contact is set. "
                "Give an e-mail address or a URL with --contact or MOBIUS_CONTACT."
            )
        if not self.contact.isprintable() or len(self.contact) > 200:
            raise MobiusError("The contact is not one line of at most 200 characters. Give an e-mail address or a URL.")
        if self.limit is not None and self.limit < 1:
            raise MobiusError(f"A limit of {self.limit} allows no page. Give 1 or more.")
        if self.delay is not None and not 0 <= self.delay <= LONGEST_DELAY:
            raise MobiusError(f"The delay {self.delay:g} is out of range. Give 0 to {LONGEST_DELAY} seconds.")

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, str]) -> Self:
        """Read the `-a NAME=VALUE` arguments of `scrapy crawl`. Seeds are separated by spaces or commas."""
        given = {name.replace("-", "_"): value for name, value in arguments.items()}
        if unknown := sorted(set(given) - set(ARGUMENTS)):
            raise MobiusError(f"The spiders take no argument '{unknown[0]}'. Choose from {', '.join(ARGUMENTS)}.")
        try:
            limit = int(given["limit"]) if "limit" in given else None
            delay = float(given["delay"]) if "delay" in given else None
        except ValueError:
            raise MobiusError("The limit or the delay is not a number. Give, say, -a limit=100 -a delay=1.5.") from None
        return cls(
            database=given.get("db") or os.environ.get("MOBIUS_DB") or DEFAULT,
            contact=given.get("contact") or os.environ.get("MOBIUS_CONTACT", ""),
            seeds=Seeds.read(given.get("seeds", "").replace(",", " ").split()),
            limit=limit,
            delay=delay,
            max_age=read_age(given["max_age"]) if "max_age" in given else cls.max_age,
            shard=Shard.read(given.get("shard", "1/1")),
            selectors=given.get("selectors"),
        )
