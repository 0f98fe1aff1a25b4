"""What spiders hand to the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from db.crawl_state import Pass
from labeling.profiles import Profile


class Value(NamedTuple):
    """Something that an owner lists, as typed: a URL, or a handle under the name of its site."""

    label: str
    text: str
    verified: bool = False


@dataclass(frozen=True, slots=True)
class Visit:
    """The profiles on one page, and the progress that must be stored with them or not at all.

    A profile without values retracts what its owner listed before. `page` is an address to note as visited, and
    `progress` the state of the pass over `listing`.
    """

    profiles: Sequence[Profile] = ()
    page: str | None = None
    read: bool = True
    listing: str | None = None
    progress: Pass | None = None
