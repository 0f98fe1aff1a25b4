"""Fixtures for crawling stand-ins on loopback."""

import json
from collections import defaultdict
from contextlib import ExitStack

import aiohttp
import pytest
import sqlalchemy as sa

from db.engine import open_database, reading
from mobius.demo.serving import serving
from tests.crawler.stand_ins import TOKEN, Gate, seeds_of


@pytest.fixture(autouse=True)
def only_loopback(own_folder, monkeypatch):
    """A crawl that strays to a host that the test did not start fails before any look-up."""
    resolve = aiohttp.TCPConnector._resolve_host

    async def resolve_loopback(self, host, *arguments, **options):
        assert host in ("127.0.0.1", "localhost"), f"the crawl strayed to {host}"
        return await resolve(self, host, *arguments, **options)

    monkeypatch.setattr(aiohttp.TCPConnector, "_resolve_host", resolve_loopback)
    monkeypatch.setenv("MOBIUS_CONTACT", "tests@example.org")
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)


@pytest.fixture
def serve():
    """Starts a stand-in behind a gate, which is `site.gate`."""
    with ExitStack() as servers:
        yield lambda site, **options: servers.enter_context(serving(Gate(site).site, **options))


@pytest.fixture
def crawl(mobius):
    """Runs `mobius crawl` with no delay on a stand-in or on seeds, and returns the summary."""

    def run(source, *arguments, db="mobius.db", check=True):
        words = [word for given in arguments for word in (seeds_of(given) if hasattr(given, "gate") else [given])]
        selectors = ["--selectors", "phpbb"] if source == "directory" else []
        result = mobius("--db", db, "crawl", source, "--delay", 0, "--json", *selectors, *words, check=check)
        return json.loads(result.stdout) if check else result

    return run


@pytest.fixture
def query():
    def rows(sql, db="mobius.db"):
        with open_database(db) as engine, reading(engine) as connection:
            return [tuple(row) for row in connection.execute(sa.text(sql))]

    return rows


@pytest.fixture
def identities(query):
    """The usernames of each identity, sorted."""

    def read(db="mobius.db"):
        usernames = defaultdict(list)
        for identity, username in query("SELECT identity, username FROM accounts", db):
            usernames[identity].append(username)
        return sorted(sorted(names) for names in usernames.values())

    return read
