"""Names that nobody chose: roles, and what software assigns."""

import re
import tomllib
from pathlib import Path

from labeling.sites.table import WORDS

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
ROLES = frozenset(_DATA["roles"].split())
ROLE_PHRASE = re.compile(_DATA["role_phrases"])
MAILBOXES = ROLES | frozenset(_DATA["mailboxes"].split())
_STEMS = "|".join(map(re.escape, _DATA["stems"].split()))
SERIAL = re.compile("|".join([f"(?:{_STEMS})[ ._#-]?[0-9](?:[._-]?[0-9])*", *_DATA["identifiers"]]))
PROVIDER = re.compile("|".join([*map(re.escape, WORDS["mail_hosts"].split()), *_DATA["providers"]]))


def is_role(name: str) -> bool:
    """Whether a name stands for a role, which is another person's on the next system."""
    return name in ROLES or bool(ROLE_PHRASE.fullmatch(name))
