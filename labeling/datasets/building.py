"""From today's links to a dataset: select, split, draw pairs, freeze."""

import logging
from collections import Counter

import pandas as pd
import sqlalchemy as sa

from db.engine import reading, writing
from db.errors import MobiusError
from db.tables.schema import Ledger
from labeling.datasets import frozen
from labeling.datasets.frozen import TEST_SHARE, Dataset
from labeling.datasets.pairing import draw_pairs
from labeling.datasets.selection import EVERYTHING, Selection, check_names, select_accounts
from labeling.identities import settling, tombstones

log = logging.getLogger(__name__)


def build(
    engine: sa.Engine, name: str, selection: Selection = EVERYTHING, seed: int = 0, test_share: float = TEST_SHARE
) -> Dataset:
    """Draw a dataset and store it. Building the same one again changes nothing."""
    frozen.check_name(name)
    with reading(engine) as connection:
        check_names(connection, selection)
    while True:
        with reading(engine) as connection:
            forgotten, version = tombstones.count(connection), links_version(connection)
        dataset = draw(engine, name, selection, seed, test_share)
        with writing(engine) as connection:
            if tombstones.count(connection) == forgotten:  # or else it may hold someone who was forgotten meanwhile
                frozen.save(connection, dataset, links_version=version)
                return dataset


def draw(
    engine: sa.Engine, name: str, selection: Selection = EVERYTHING, seed: int = 0, test_share: float = TEST_SHARE
) -> Dataset:
    """The dataset that today's links give, not yet stored."""
    if not 0 < test_share < 1:
        raise MobiusError(f"The test share is {test_share:g}. Give a number between 0 and 1, such as 0.3.")
    if selection.sample is not None and selection.sample < 1:
        raise MobiusError(f"The sample is {selection.sample}. Give a number of identities, such as 100000.")
    log.info("Reading links")
    accounts, dropped = _settled_accounts(engine, selection)
    count = accounts["identity"].nunique()
    log.info(f"Drawing pairs for {count:,} identities")
    pairs = draw_pairs(accounts, seed, test_share) if count else None
    if pairs is None or pairs["side"].nunique() < 2:
        remedy = "Import or crawl more links" + ("" if selection == EVERYTHING else ", or select more of them")
        remedy += "" if test_share == TEST_SHARE else ", or bring --test-share nearer to 0.5"
        raise MobiusError(
            f"Too few identities for a dataset: {count:,} with two or more accounts, "
            f"and the training and test sides each need two that share a site. {remedy}."
        )
    dropped["no eligible negative"] = len(accounts) - len(pairs) // 2
    return Dataset(name, frozen.digest_of(pairs), seed, selection, pairs, test_share, dict(sorted((+dropped).items())))


def links_version(connection: sa.Connection) -> int:
    """A number that grows whenever the links that count may have changed."""
    return connection.execute(sa.select(Ledger.links_version)).scalar_one()


def _settled_accounts(engine: sa.Engine, selection: Selection) -> tuple[pd.DataFrame, Counter[str]]:
    with reading(engine) as connection:
        if settling.is_settled(connection):
            return select_accounts(connection, selection)
    with writing(engine) as connection:
        settling.settle(connection)
        return select_accounts(connection, selection)
