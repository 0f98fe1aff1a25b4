"""The `sameAs` links of the person whom a page's JSON-LD is about."""

import json
from collections.abc import Iterable
from typing import Any

Node = dict[str, Any]
SITE = {"WebSite", "Blog"}


def read_nodes(scripts: Iterable[str]) -> tuple[list[Node], int]:
    """The top-level objects of the scripts, and how many scripts are broken."""
    nodes, broken = [], 0
    for script in scripts:
        try:
            tops = _objects(json.loads(script, strict=False))
        except (ValueError, RecursionError):
            broken += 1
            continue
        nodes += [node for top in tops for node in (top, *_objects(top.get("@graph")))]
    return nodes, broken


def owner_same_as(nodes: list[Node]) -> list[str]:
    """`sameAs` of the one person whom the page is about. The author of an article need not own the site."""
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}

    def named_by(kinds: set[str], *keys: str) -> list[Node]:
        holders = [node for node in nodes if not kinds or kinds & _types(node)]
        named = [target for node in holders for key in keys for target in _objects(node.get(key))]
        return [by_id.get(str(target.get("@id")), {}) | target for target in named]

    authors = {str(author["@id"]) for author in named_by(set(), "author") if "@id" in author}
    sites = [node for node in nodes if SITE & _types(node)]
    of_site = texts(sites[0].get("sameAs")) if len(sites) == 1 else []  # where jekyll-seo-tag puts the owner's
    for candidates in (
        named_by({"ProfilePage", "AboutPage"}, "mainEntity"),
        named_by(SITE, "publisher", "author", "creator"),
        named_by({"WebPage", "CollectionPage", "ProfilePage", "AboutPage"}, "mainEntity", "about"),
        [node for node in nodes if str(node.get("@id")) not in authors],
    ):
        if people := [node for node in candidates if "Person" in _types(node)]:
            return _same_as(people, nodes) or of_site
    return of_site


def _same_as(people: list[Node], nodes: list[Node]) -> list[str]:
    """The links of one person, who may be mentioned by name in one place and described in another."""
    name = people[0].get("name")
    if name and all(person.get("name") == name for person in people):
        described = [node for node in nodes if "Person" in _types(node) and node.get("name") == name]
        people = [person for person in people if "sameAs" in person] or described or people
    same = all(person.get(key) == people[0].get(key) for person in people for key in ("name", "sameAs"))
    return texts(people[0].get("sameAs")) if same else []


def _types(node: Node) -> set[str]:
    return {kind.rpartition("/")[2] for kind in texts(node.get("@type"))}


def _objects(value: object) -> list[Node]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def texts(value: object) -> list[str]:
    """The strings of a property that may hold one value or several."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
