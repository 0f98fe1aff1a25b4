"""The ids of accounts, leads and owners. They are hashes of what they stand for, and so the same in every database."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from labeling.sites import page_key

LEAD_SITE = "website"

Ids = NDArray[np.int64]


def hashed(texts: Iterable[str]) -> Ids:
    """A 64-bit hash of each text. Stored ids and digests rest on it, so it never changes."""
    digests = b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts])
    return np.frombuffer(digests, "<i8").astype(np.int64)


def target_key(site: str, handle: str) -> str:
    """The text that stands for an account, or for a lead however its URL is spelled."""
    return f"{site}:{page_key(handle).lower() if site == LEAD_SITE else handle}"


def target_id(site: str, handle: str) -> int:
    """The id of one account or lead."""
    return int(hashed([target_key(site, handle)])[0])
