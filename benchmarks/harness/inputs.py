"""Invented inputs, made once and kept in the user's cache folder. No model was trained or tuned on their seed."""

import hashlib
import os
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

import training

SEED = int(os.environ.get("MOBIUS_BENCHMARK_SEED", 27_182))
MOST_PAIRS_INVENTED = 1_000_000
Maker = Callable[[int], pd.DataFrame]


@cache
def _folder() -> Path:
    """Named after the seed and the generator's source, so that a change in either makes new inputs."""
    sources = [Path(__file__), *sorted(Path(training.__file__).with_name("synthetic").glob("*.*"))]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    return user_cache_path("mobius") / "benchmarks" / f"{SEED}-{digest}"


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """The file of that name, which `write` makes if it is not there yet. Copy it before changing it."""
    path = _folder() / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{os.getpid()}-{name}")
        write(partial)
        partial.replace(path)
    return path


def file(maker: Maker, count: int, suffix: str) -> Path:
    """A table as a `.csv` or `.parquet` file."""
    write = {".csv": pd.DataFrame.to_csv, ".parquet": pd.DataFrame.to_parquet}[suffix]
    return cached(f"{maker.__name__}-{count}{suffix}", lambda path: write(maker(count), path, index=False))


def _kept(maker: Maker) -> Maker:
    return wraps(maker)(lambda count: pd.read_parquet(file(maker, count, ".parquet")))


@_kept
def people(count: int) -> pd.DataFrame:
    """Columns identity, name, site and username, with two rows or more for each of `count` people."""
    from training import synthetic

    return synthetic.people(count, SEED)


@_kept
def links(count: int) -> pd.DataFrame:
    """A long table of `count` rows: identity, site and value."""
    accounts = people(-(-count // 2)).head(count)
    return accounts[["identity", "site", "username"]].rename(columns={"username": "value"})


@_kept
def pairs(count: int) -> pd.DataFrame:
    """Columns candidate, priors and label, half of them true. Each person gives the priors of one pair."""
    if count > MOST_PAIRS_INVENTED:  # further laps over the same people, with a letter that keeps the names distinct
        lap = pairs(MOST_PAIRS_INVENTED)
        laps = [
            lap.assign(candidate=lap.candidate + mark, priors=lap.priors.str.replace("|", f"{mark}|") + mark)
            for mark in (chr(ord("a") + k) for k in range(-(-count // len(lap))))
        ]
        return pd.concat(laps, ignore_index=True).head(count)
    accounts = people(count)
    first = ~accounts.identity.duplicated()
    candidates = accounts.username[first].to_numpy(copy=True)
    priors = (accounts.username[~first] + "|").groupby(accounts.identity, sort=False).sum().str[:-1]
    label = np.arange(count) % 2 == 0
    candidates[~label] = np.roll(candidates[~label], 1)
    return pd.DataFrame({"candidate": candidates, "priors": priors.to_numpy(), "label": label.astype(int)})


@_kept
def left(count: int) -> pd.DataFrame:
    """A list of `count` names: id and username. Two thirds have a partner in `right`, under the same id."""
    return _list(count, account=0, first_person=0)


@_kept
def right(count: int) -> pd.DataFrame:
    """The list that `left` is matched with."""
    return _list(count, account=1, first_person=count // 3)


def _list(count: int, account: int, first_person: int) -> pd.DataFrame:
    accounts = people(count + count // 3).groupby("identity").nth(account).iloc[first_person : first_person + count]
    names = pd.DataFrame({"id": accounts.identity.astype(str), "username": accounts.username})
    return names.sample(frac=1, random_state=SEED + account)
