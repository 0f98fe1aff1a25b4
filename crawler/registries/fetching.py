"""Getting a registry's entries from its pinned address, a mirror or a copy on disk."""

import csv
import gzip
import hashlib
import io
import logging
import time
import zlib
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import requests
import yaml
from urllib3.exceptions import InvalidHeader, MaxRetryError
from urllib3.util import Retry

from crawler.registries.releases import Entry, Registry
from db.errors import MobiusError

log = logging.getLogger(__name__)

LARGEST_FILE = 100 << 20
SECONDS_OF_SILENCE = 30
SECONDS_TO_DOWNLOAD = 600
RETRY = Retry(
    3, backoff_factor=1, status_forcelist=(408, 429, 500, 502, 503, 504), retry_after_max=60, allowed_methods=["GET"]
)


def entries(registry: Registry, place: str | None = None) -> list[Entry]:
    """The registry's entries. `place` is a copy, a folder that holds one, or a mirror's URL; gzipped or not.

    A download must have the pinned checksum. A copy on disk may be another release.
    """
    place = place or registry.url
    if place.lower().startswith(("http://", "https://")):
        content = _download(registry, place + registry.file_name if place.endswith("/") else place)
    else:
        content = _copy(registry, Path(place))
    try:
        found = [{site: str(value) for site, value in entry.items()} for entry in registry.entries(content)]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, csv.Error, yaml.YAMLError):
        found = []
    if not any(found):
        raise MobiusError(f"{place} is not the {registry.name} registry. Give a copy of {registry.file_name}.")
    if not _is_pinned(registry, content):
        log.warning("%s is not the pinned release of %s, so results may differ from others'.", place, registry.name)
    return found


def _is_pinned(registry: Registry, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == registry.sha256


def _copy(registry: Registry, path: Path) -> bytes:
    if path.is_dir():
        packed = path / f"{registry.file_name}.gz"
        path = packed if packed.exists() else path / registry.file_name
    try:
        with path.open("rb") as file:
            return _unpacked(file.read(LARGEST_FILE + 1), str(path))
    except OSError as error:
        raise MobiusError(f"{path} cannot be read ({error.strerror}). Check its name and folder.") from error


def _unpacked(content: bytes, name: str) -> bytes:
    if content.startswith(b"\x1f\x8b") and len(content) <= LARGEST_FILE:
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LARGEST_FILE + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise MobiusError(f"{name} is a damaged gzip file. Fetch it again.") from error
    if len(content) > LARGEST_FILE:
        raise MobiusError(f"{name} holds more than {LARGEST_FILE >> 20} MB, which no registry does. Check the file.")
    return content


def _download(registry: Registry, url: str) -> bytes:
    """`RETRY` is applied here and not by an adapter, which would see neither a broken body nor a wrong checksum."""
    retry = RETRY
    while True:
        reply = None
        try:
            content = _unpacked(_body(registry, url), f"The download of {registry.name}")
            if _is_pinned(registry, content):
                return content
            fault = "its checksum is wrong"
        except requests.HTTPError as error:
            fault, reply = f"the server answered {error.response.status_code}", error.response.raw
            if not retry.is_retry("GET", reply.status):
                break
        except requests.Timeout:
            fault = "the server is too slow"
        except requests.exceptions.SSLError:
            fault = "the server's certificate cannot be verified"
        except requests.RequestException:
            fault = "the connection failed"
        try:
            retry = retry.increment("GET", url)
            log.warning("Downloading %s: %s. Trying again.", registry.name, fault)
            retry.sleep(reply)
        except (InvalidHeader, MaxRetryError):
            break
    raise MobiusError(
        f"{registry.name} could not be downloaded from {urlsplit(url).hostname}: {fault}. "
        f"Try later, or give a copy of {registry.file_name} after --registry {registry.name}."
    )


def _body(registry: Registry, url: str) -> bytes:
    body, deadline = bytearray(), time.monotonic() + SECONDS_TO_DOWNLOAD
    headers = {"User-Agent": f"mobius/{version('mobius')}"}
    with requests.get(url, headers=headers, stream=True, timeout=SECONDS_OF_SILENCE) as response:
        response.raise_for_status()
        for block in response.iter_content(1 << 16):
            body += block
            log.info("Downloading %s: %.1f MB", registry.name, len(body) / 1e6)
            if len(body) > LARGEST_FILE:
                break
            if time.monotonic() > deadline:
                raise requests.Timeout
    return bytes(body)
