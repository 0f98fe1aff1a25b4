"""Replies that break their service's contract in ways that no one has thought of."""

import json
from random import Random

import pytest
from aiohttp import web

from tests.crawler.stand_ins import residents, stand_in

ODD = [
    None,
    True,
    -1,
    1e999,
    "",
    " ",
    "\0",
    "\ud800",
    "a" * 3_000,
    "http://[1:2]/",
    "<a href='\0'>",
    [],
    [None],
    {},
    {"": 1},
]


def spoiled(value, rng, in_entry=False):
    """Spoils what lies within the entries of a list, and within a profile."""
    if in_entry and rng.random() < 0.03:
        return rng.choice(ODD)
    if isinstance(value, dict):
        return {key: spoiled(inner, rng, in_entry or key == "user") for key, inner in value.items()}
    return [spoiled(inner, rng, True) for inner in value] if isinstance(value, list) else value


def spoil(site, seed):
    behind, rng = site.gate.behind, Random(seed)

    async def answer(request):
        response = await behind(request)
        if response.content_type != "application/json" or response.status != 200:
            return response
        return web.json_response(
            spoiled(json.loads(response.body), rng), headers={"Link": response.headers.get("Link", "")}
        )

    site.gate.behind = answer


@pytest.mark.parametrize("source", ["mastodon", "forem", "github", "discourse"])
def test_odd_values_cost_only_their_own_entry(source, serve, crawl, identities, database_url):
    site = serve(stand_in(source, residents(90)))
    spoil(site, seed=1)
    assert crawl(source, site, db=database_url)["status"] == "finished"
    assert len(identities(database_url)) >= 45
