"""Short ways for tests to declare links and to look at what became of them."""

import pandas as pd
import sqlalchemy as sa

from db.engine import reading, writing
from labeling.intake import crawled, declarations, runs
from labeling.sites import read_value, read_values


def take(engine, *owners, source="import", kind="import", replace=False):
    """Import owners, each written as "site:value site:value"."""
    rows = [(number, *cell.split(":", 1)) for number, owner in enumerate(owners) for cell in owner.split()]
    table = pd.DataFrame(rows, columns=["owner", "site", "value"])
    values = read_values(table["value"], table["site"], own_sites=True).assign(owner=table["owner"], address="a.csv")
    with writing(engine) as connection:
        run = runs.start(connection, source, kind, "a.csv")
        taken = declarations.take_table(connection, run, values, replace)
        runs.finish(connection, run)
    return taken


def crawl(engine, *seen, source="spider", finish=True):
    with writing(engine) as connection:
        run = runs.start(connection, source, "crawl")
        taken = crawled.take_profiles(connection, run, seen)
        if finish:
            runs.finish(connection, run)
    return taken


def page(url, *hrefs):
    return crawled.Profile(url, [("", href, False) for href in hrefs])


def member(name, *hrefs, host="social.example", server=None, verified=False):
    account = read_value(f"@{name}@{server or host}", "mastodon")
    return crawled.Profile(f"https://{host}/@{name}", [("", href, verified) for href in hrefs], account, host)


def rows(engine, sql):
    with reading(engine) as connection:
        return [tuple(row) for row in connection.execute(sa.text(sql))]


def numbers(engine):
    """The identity of each usable account."""
    return dict(rows(engine, "SELECT site || ':' || handle, identity FROM targets WHERE identity IS NOT NULL"))


def people(engine):
    """The identities, each written as its sorted accounts."""
    grouped = {}
    for account, identity in sorted(numbers(engine).items()):
        grouped.setdefault(identity, []).append(account)
    return {" ".join(accounts) for accounts in grouped.values()}


def crowd(count, start=0, sites=("github", "twitter", "reddit")):
    """Owners who have nothing in common. Each reuses a name on the first two sites."""
    return [
        " ".join(f"{site}:zq{n}{'ab'[k > 1]}x" for k, site in enumerate(sites)) for n in range(start, start + count)
    ]
