import io
import json
import pickle
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.errors import MobiusError
from tests.training import stock
from training.recipes import model_file
from training.recipes.model import probability
from training.text.pairs import Pairs

PAIRS = Pairs.from_lists(["isears", "zorblat"], ["ivan.sears", "quimby|q77"])


def changed(name, content):
    """The stock model's file with one member replaced, or left out."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(stock.model_bytes())) as old, zipfile.ZipFile(file, "w") as new:
        for member, data in ({member: old.read(member) for member in old.namelist()} | {name: content}).items():
            if data is not None:
                new.writestr(member, data)
    return file.getvalue()


def with_header(**changes):
    header = json.loads(zipfile.ZipFile(io.BytesIO(stock.model_bytes())).read("model.json"))
    return changed("model.json", json.dumps(header | changes))


def with_intercept(array):
    packed = io.BytesIO()
    np.save(packed, array)
    return changed("intercept.npy", packed.getvalue())


def test_a_model_comes_back_as_it_was_written():
    read = model_file.read(stock.model_bytes(), "m")
    assert (read.recipe, read.card) == ("paper", stock.model().card)
    assert read.weights(PAIRS).tolist() == stock.model().weights(PAIRS).tolist()


def test_the_bytes_depend_on_neither_the_clock_nor_the_order_of_arrays(monkeypatch):
    expected = stock.model_bytes()
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert model_file.write(replace(stock.model(), arrays=dict(reversed(stock.model().arrays.items())))) == expected


def test_numpy_reads_the_file_by_itself():
    assert np.load(io.BytesIO(stock.model_bytes()))["intercept"] == stock.model().arrays["intercept"]


def test_a_file_from_a_big_endian_machine_gives_the_same_weights():
    read = model_file.read(with_intercept(stock.model().arrays["intercept"].astype(">f8")), "m")
    assert read.weights(PAIRS).tolist() == stock.model().weights(PAIRS).tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "is damaged"),
        (lambda: pickle.dumps({"format": 1}), "is damaged"),
        (lambda: stock.model_bytes()[:-100], "is damaged"),
        (lambda: changed("intercept.npy", None), "is damaged"),
        (lambda: changed("intercept.npy", b"\x93NUMPY\x01\x00\x03\x00{(\n"), "is damaged"),
        (lambda: changed("model.json", "[" * 100_000), "is damaged"),
        (lambda: with_intercept(np.array([print], object)), "is damaged"),
        (lambda: with_header(card={"test": [1]}), "is damaged"),
        (lambda: with_header(card={"test": {"accuracy": float("nan")}}), "is damaged"),
        (lambda: with_header(format=2), "has model format 2, and this MOBIUS reads 1. Upgrade"),
        (lambda: with_header(recipe="os"), "needs the recipe 'os'"),
        (lambda: with_intercept(np.array([np.nan])), "is not a usable paper model"),
        (lambda: with_intercept(np.zeros(2)), "is not a usable paper model"),
    ],
)
def test_an_unusable_file_is_refused_by_name(content, message):
    with pytest.raises(MobiusError, match=f"^m.mobius {message}"):
        model_file.read(content(), "m.mobius")


@given(st.integers(-700, 500), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(position, flip):
    content = bytearray(stock.model_bytes())
    content[position] ^= flip
    try:
        read = model_file.read(bytes(content), "m")
    except MobiusError:
        return
    assert read.weights(PAIRS).tolist() == stock.model().weights(PAIRS).tolist()


def test_the_limit_holds_for_the_unpacked_size(monkeypatch):
    content = stock.model_bytes()
    unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
    monkeypatch.setattr(model_file, "MAX_BYTES", unpacked)
    assert model_file.read(content, "m").recipe == "paper"
    monkeypatch.setattr(model_file, "MAX_BYTES", unpacked - 1)
    with pytest.raises(MobiusError, match="m is larger than"):
        model_file.read(content, "m")


@pytest.mark.parametrize(("extra", "message"), [(0, "is damaged"), (1, "is larger than the 256 MB")])
def test_the_limit_holds_for_the_file(extra, message):
    with Path("big.mobius").open("wb") as file:
        file.truncate(model_file.MAX_BYTES + extra)
    with pytest.raises(MobiusError, match=message):
        model_file.load(Path("big.mobius"))


def test_each_bit_doubles_the_odds():
    assert probability(np.array([0, 1, 2, -5000, 5000]), 0.2) == pytest.approx([0.2, 1 / 3, 0.5, 0, 1])
