"""A page's own wish not to be collected."""

import re

from scrapy.http import Response

from crawler.politeness import AGENT

_ADDRESSEE = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")


def says_noindex(response: Response, meta: list[tuple[str, str]]) -> bool:
    """Whether a meta tag or `X-Robots-Tag` holds `noindex` or `none`, for all robots or for us."""
    rules = [content for name, content in meta if name in ("robots", AGENT)]
    for header in response.headers.getlist("X-Robots-Tag"):
        addressee = AGENT
        for rule in header.decode("latin-1").lower().split(","):
            if named := _ADDRESSEE.match(rule):
                addressee, rule = named[1], rule[named.end() :]
            if addressee == AGENT:
                rules.append(rule)
    return any(word in ("noindex", "none") for rule in rules for word in re.split(r"(?<!:)[\s,;]+", rule.lower()))
