"""What a reader sees of a link: its label, its icon, its sentence and the blocks around it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from lxml import etree

Element = Any  # lxml's

INLINE = frozenset(["a", "abbr", "b", "code", "em", "font", "i", "img", "mark", "small", "span", "strong", "svg", "u"])
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
UNSEEN = frozenset(["script", "style", "svg", "template"])
NEARBY = 40  # how many elements are looked at in any direction, so that a huge page costs no more for each link
_SENTENCE_END = re.compile(r"[.!?。]\s")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


def plain(text: str) -> str:
    """In lower case, with single spaces."""
    return " ".join(text.lower().split())


def text_of(element: Element) -> str:
    """The start of an element's visible text."""
    return plain(" ".join(islice(visible_texts(element), 2 * NEARBY)))


def visible_texts(element: Element) -> Iterator[str]:
    """The start of each piece of text that a browser would show."""
    walk = etree.iterwalk(element, events=("start", "end", "comment", "pi"))
    for event, inner in walk:
        if event != "start":
            yield "" if inner is element else (inner.tail or "")[:2_000]
        elif inner.tag in UNSEEN:
            walk.skip_subtree()
        else:
            yield (inner.text or "")[:2_000]


def hints_of(link: Element) -> str:
    """What the attributes of a link and of its icons say: titles, classes, names of pictures."""
    parts = []
    for element in islice(link.iter("*"), NEARBY):
        parts += [value[:200] for name, value in element.items() if element is not link or name != "href"]
        parts.append(element.text or "" if element.tag == "title" else "")
    return plain(" ".join(parts))


def words_before(link: Element) -> str:
    """The link's sentence or line, up to the link."""
    parts, element = [], link
    while (parent := element.getparent()) is not None:
        for sibling in islice(element.itersiblings(preceding=True), NEARBY):
            parts.append(sibling.tail or "")
            if isinstance(sibling.tag, str) and sibling.tag not in INLINE:
                return _last_sentence(parts)
            parts.append(text_of(sibling) if isinstance(sibling.tag, str) else "")
        parts.append(parent.text or "")
        if parent.tag not in INLINE:
            break
        element = parent
    return _last_sentence(parts)


def _last_sentence(parts: list[str]) -> str:
    return _SENTENCE_END.split(plain(" ".join(part[-300:] for part in reversed(parts)))[-300:])[-1]


def label_beside(link: Element) -> Element | None:
    """The icon, term or table cell just before the link, if that is no link itself."""
    for element in (link, *islice(link.iterancestors(), 2)):
        if (previous := next(element.itersiblings("*", preceding=True), None)) is not None:
            is_label = all(inner.tag != "a" for inner in islice(previous.iter("*"), NEARBY))
            return previous if is_label else None
    return None


def blocks_around(link: Element) -> list[Element]:
    """The link's ancestors within the body, nearest first."""
    return [block for block in islice(link.iterancestors(), NEARBY) if block.tag not in ("body", "html")]


def names_of(block: Element) -> frozenset[str]:
    """A block's tag, and the words of its class and id."""
    return _names(block.tag, f"{block.get('class', '')} {block.get('id', '')}"[:300])


@lru_cache(maxsize=4_096)
def _names(tag: str, names: str) -> frozenset[str]:
    # Classes such as "has-comments" and "tag-people" describe a page, and do not name a block.
    kept = [
        name for name in _CAMEL.sub("-", names).lower().split() if not re.match("(has|no|with|tag|category)-", name)
    ]
    return frozenset([tag, *kept, *re.findall(r"[a-z]+", " ".join(kept))])


def headings_over(elements: list[Element]) -> Iterator[str]:
    """The nearest heading before a link, and before each block around it, up to the page's header or footer."""
    for element in elements:
        if names_of(element) & {"header", "footer"}:
            return
        for sibling in islice(element.itersiblings("*", preceding=True), NEARBY):
            heading = sibling if sibling.tag in HEADINGS else next(sibling.iterchildren(*HEADINGS), None)
            if heading is sibling or (heading is not None and len(sibling) <= 2 and sibling.tag != "section"):
                yield text_of(heading)
                break
