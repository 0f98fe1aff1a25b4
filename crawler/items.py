"""What spiders find, and what they hand to the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from scrapy import Request

from db.stores.crawl_state import Pass
from labeling.intake.crawled import Profile
from labeling.sites import Account, Dropped


class Value(NamedTuple):
    """Something that an owner lists, as typed: a URL, or a handle under the name of its site."""

    label: str
    text: str
    verified: bool = False


@dataclass(frozen=True)
class Member:
    """What a listing says of one member.

    With an `opt_out`, the reason, their links are retracted. `profile` asks for the page that holds their values,
    where the listing does not.
    """

    account: Account | Dropped
    address: str
    values: Sequence[Value] = ()
    opt_out: str | None = None
    profile: Request | None = None


@dataclass(frozen=True)
class Page:
    """One page of a listing, and the cursor of the next.

    `records` are for `read_member`. `cut_off` says that the listing ends here although the service has more members.
    `size` is the number of entries on the page, where that is not the number of records.
    """

    next: str | None
    records: Sequence[Any] = ()
    cut_off: bool = False
    size: int | None = None


class Doubt(Enum):
    """When a visit to a page retracts nothing until a second visit confirms it."""

    NEVER = auto()
    IF_ALL_LOST = auto()
    IF_ANY_LOST = auto()


@dataclass(frozen=True, slots=True)
class Visit:
    """The profiles on one page, and the progress that must be stored with them or not at all.

    A profile without values retracts what its owner listed before. `page` is an address to note as visited, and
    `progress` the state of the pass over `listing`. Members last seen there before `absent_before` are retracted. An
    `urgent` visit is stored at once, with all before it.
    """

    profiles: Sequence[Profile] = ()
    page: str | None = None
    read: bool = True
    listing: str | None = None
    progress: Pass | None = None
    doubt: Doubt = Doubt.NEVER
    absent_before: datetime | None = None
    urgent: bool = False
