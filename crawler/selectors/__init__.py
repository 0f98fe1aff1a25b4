"""The TOML files that describe a member list to the `directory` spider."""

import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from cssselect import SelectorError
from parsel import Selector

from db.errors import MobiusError
from labeling.sites import is_website_label, site_named

SHIPPED = {path.stem: path for path in Path(__file__).parent.glob("*.toml")}
LARGEST_FILE = 100_000


@dataclass(frozen=True)
class Selectors:
    """CSS selectors for the parts of a member list. docs/crawling.md describes each."""

    member: str
    username: str
    links: str = ""
    handles: dict[str, str] = field(default_factory=dict)
    profile: str = ""
    skip: str = ""
    next: str = ""
    ignore_parameters: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, name: str) -> Self:
        """Read a shipped file by its name, or the user's own by its path."""
        entries = _entries(name)
        known = [entry.name for entry in fields(cls)]
        if unknown := [key for key in entries if key not in known]:
            raise MobiusError(f"{name} has the unknown key '{unknown[0]}'. The keys are {', '.join(known)}.")
        if not (entries.get("member") and entries.get("username") and (entries.get("links") or entries.get("handles"))):
            raise MobiusError(f"{name} lacks a selector. Give `member`, `username`, and `links` or `[handles]`.")
        handles, ignored = entries.pop("handles", {}), entries.pop("ignore_parameters", [])
        if not isinstance(handles, dict) or not isinstance(ignored, list):
            raise MobiusError(f"In {name}, make `handles` a table and `ignore_parameters` a list.")
        if unknown := [label for label in handles if not site_named(label) and not is_website_label(label)]:
            raise MobiusError(f"In {name}, the handle '{unknown[0]}' is for no known site. Name one such as github.")
        for key, css in (*entries.items(), *handles.items()):
            try:
                Selector("<p/>").css(css)
            except (SelectorError, TypeError, ValueError):
                raise MobiusError(f"In {name}, `{key}` is not a CSS selector. Give one such as 'li a'.") from None
        return cls(**entries, handles=handles, ignore_parameters=list(map(str, ignored)))


def _entries(name: str) -> dict[str, Any]:
    try:
        with SHIPPED.get(name, Path(name)).open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        remedy = f"Name a TOML file, or one of: {', '.join(SHIPPED)}"
        raise MobiusError(f"The selectors {name} cannot be read: {error.strerror}. {remedy}.") from None
    if len(data) > LARGEST_FILE:
        raise MobiusError(f"{name} is over {LARGEST_FILE:,} bytes, too large for selectors. Name the TOML file.")
    try:
        return tomllib.loads(data.decode("utf-8-sig").replace("\N{NO-BREAK SPACE}", " "))  # pasted from a web page
    except UnicodeDecodeError:
        raise MobiusError(f"{name} is not in UTF-8, as TOML must be. Save it again as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MobiusError(f"{name} is not TOML: {error}. Mend that line.") from None


def picked(scope: Selector, css: str, attribute: str | None = None) -> list[str]:
    """For each match: what `::text` or `::attr()` names, else the element's attribute, else its text."""
    found = []
    for match in scope.css(css) if css else ():
        if isinstance(match.root, str):
            found.append(match.root)
        else:
            found.append(match.attrib.get(attribute, "") if attribute else "".join(match.root.itertext()))
    return [text.strip() for text in found if text.strip()]
