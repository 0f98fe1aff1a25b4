"""Invented links and a fitted model, made once for the tests of models."""

import json
from functools import cache

import numpy as np
import pandas as pd

from db.engine import open_database
from labeling.datasets import frozen
from training import synthetic
from training.recipes import model_file
from training.recipes.model import fit


@cache
def _everyone():
    return synthetic.people(900, 5).rename(columns={"username": "value"})[["identity", "site", "value"]]


def links(start, stop):
    """The long table of those people."""
    return _everyone().query("@start <= identity < @stop")


def shuffled(table):
    """The same accounts, dealt out to the wrong owners."""
    return table.assign(identity=np.random.default_rng(0).permutation(table.identity))


def take(mobius, table, source="import"):
    """Import a long table through the command line."""
    table.to_csv("links.csv", index=False)
    mobius("import", "links.csv", "--source", source)


def reply(mobius, *arguments):
    """A command's JSON document."""
    return json.loads(mobius(*arguments, "--json").stdout)


def start_store(mobius, people=200):
    """Leaves the dataset `d`, and its paper model as model 1."""
    take(mobius, links(0, people))
    mobius("dataset", "build", "d")
    return reply(mobius, "train", "d", "--recipe", "paper")


def trained_account(url="mobius.db"):
    """An account on the training side of the dataset `d`."""
    with open_database(url) as engine:
        return frozen.load(engine, "d").pairs.query("side == 'train' and site == 'github'")["account"].iloc[0]


def pairs(start, stop):
    """A true pair and a false one for each of those people."""
    names = links(start, stop).groupby("identity").value.agg(list)
    true = pd.DataFrame({"candidate": names.str[0], "priors": names.str[1:].str.join("|"), "label": 1}).reset_index()
    false = true.assign(candidate=np.roll(true.candidate, 1), label=0)
    return pd.concat([true, false], ignore_index=True)


@cache
def model():
    """A small model of the paper's recipe."""
    return fit("paper", pairs(0, 150), seed=0)


@cache
def model_bytes():
    return model_file.write(model())
