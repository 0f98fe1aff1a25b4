"""A model as bytes: a zip archive of `model.json` and one `.npy` file per array. Nothing in it is ever run."""

import io
import json
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import read_array, write_array
from numpy.typing import NDArray

from db.errors import MobiusError
from training import recipes
from training.recipes.model import Model

FORMAT = 1
MAX_BYTES = 256 * 2**20  # packed or unpacked
MAX_HEADER_BYTES = 2**20
HEADER = "model.json"
STARTER = Path(__file__).with_name("starter.mobius")


def write(model: Model) -> bytes:
    """The model's file. The same model always gives the same bytes."""
    header = {"format": FORMAT, "recipe": model.recipe, "arrays": sorted(model.arrays), "card": dict(model.card)}
    members = {HEADER: json.dumps(header, indent=1, sort_keys=True, allow_nan=False).encode()}
    for name in sorted(model.arrays):
        packed = io.BytesIO()
        write_array(packed, _plain(model.arrays[name]), allow_pickle=False)
        members[f"{name}.npy"] = packed.getvalue()
    _check_size(sum(map(len, members.values())), "The fitted model")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)  # dated 1980, so that the clock leaves no trace
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def read(content: bytes, name: str) -> Model:
    """The model in those bytes, checked before any kernel sees it. `name` says in errors where they came from."""
    _check_size(len(content), name)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()), name)
            header = _header(archive, name)
            arrays = {key: _array(_member(archive, f"{key}.npy")) for key in dict.fromkeys(header["arrays"])}
    except MobiusError:
        raise
    except Exception as error:  # zipfile, json and numpy each have many ways to fail on bytes of the wrong form
        raise MobiusError(f"{name} is damaged, or is not a MOBIUS model. Export or copy it again.") from error
    try:
        recipes.recipe(header["recipe"]).check(arrays)
    except MobiusError as error:
        raise MobiusError(f"{name} is not a usable {header['recipe']} model: {error}") from error
    return Model(header["recipe"], arrays, header["card"])


def load(path: Path) -> Model:
    """The model in a file."""
    try:
        _check_size(path.stat().st_size, str(path))
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)  # a pipe has no size to check first
    except OSError as error:
        raise MobiusError(f"Cannot read the model file {path}: {error.strerror}. Check the path.") from error
    return read(content, str(path))


@cache
def starter() -> Model:
    """The model that ships in the package. Every caller gets the same arrays."""
    return load(STARTER)


def _check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise MobiusError(f"{name} is larger than the {MAX_BYTES >> 20} MB that a model may take, packed or unpacked.")


def _header(archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
    if archive.getinfo(HEADER).file_size > MAX_HEADER_BYTES:
        raise ValueError("the header is too long")
    header = json.loads(_member(archive, HEADER))
    json.dumps(header, allow_nan=False)  # the card is printed as strict JSON later
    match header:
        case {"format": int(version)} if version > FORMAT:
            raise MobiusError(f"{name} has model format {version}, and this MOBIUS reads {FORMAT}. Upgrade MOBIUS.")
        case {"format": 1, "recipe": str(recipe)} if recipe not in recipes.NAMES:
            raise MobiusError(f"{name} needs the recipe {recipe[:40]!r}, which this MOBIUS lacks. Upgrade MOBIUS.")
        case {"format": 1, "recipe": str(), "arrays": list(keys), "card": dict(card)} if all(
            isinstance(key, str) for key in keys
        ) and all(isinstance(card.get(part, {}), dict) for part in ("dataset", "trained_on", "test", "starter")):
            return dict(header)
    raise ValueError("the header has the wrong shape")


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("zipfile cannot bound what other methods unpack to")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _array(content: bytes) -> NDArray[Any]:
    return _plain(read_array(io.BytesIO(content), allow_pickle=False))


def _plain(array: NDArray[Any]) -> NDArray[Any]:
    """The array as kernels expect it: numbers or text, in this machine's byte order, row by row."""
    array = np.asarray(array)
    if array.dtype.kind not in "biufU":
        raise ValueError(f"a model cannot hold an array of {array.dtype}")
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")
