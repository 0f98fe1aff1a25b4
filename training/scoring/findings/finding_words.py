"""Saying in words what the parts of two values show."""

import re
import unicodedata
from difflib import SequenceMatcher

from training.scoring.findings.value_rules import Finding, digits_of
from training.text.parts import Value
from training.text.scripts import is_syllabic, words_of

# `{names}` is what the model says of the two names.
_TEMPLATES = {
    "same identifier": "the same identifier, too long to recur by chance",
    "same mailbox": "the same address; against: it is a role's mailbox, which several people may share",
    "mailboxes": "`{a.text}` and `{b.text}` are different mailboxes, named for a role and not for a person",
    "mailbox": "`{marked.text}` is a role's mailbox, so its domain was compared: {names}",
    "tags": "{names}; against: different tags, `#{a.tag}` and `#{b.tag}`",
    "labels": "both have `{a.name}`; against: one has `{a.label}`, the other `{b.label}`",
    "domains": "{names}; against: different domains, `{a.domain}` and `{b.domain}`",
    "common at domains": "the same common or short name; against: different domains, `{a.domain}` and `{b.domain}`",
    "shared numbering": "the same numbered name, and the lists share their numbering",
    "same serial": "the same numbered name; against: another system may give that number to someone else",
    "same number": "shares only the number `{numbers}`, which another system may give to someone else",
    "numbers": "{names}; against: different {numbers}",
    "frames": "`{a.name}` and `{b.name}` share little but their frame",
    "namesakes": "{names}; against: they read as the names of two people",
    "transliterated": "with `{marked.name}` transliterated: {names}",
}


def in_words(found: Finding | None, a: Value, b: Value, names: str) -> str:
    """The evidence of two values, given their finding and what the model says of their names."""
    names = _sameness(a, b, names)
    if found is None:
        return names
    if found.kind == "generic":
        value = a if a.generic else b
        return f"`{value.text}` identifies nobody ({value.reason or 'a role or default name'})"
    if found.kind == "native":
        return _native(a.name, b.name)
    if found.kind == "serials":
        if digits_of(a.name) and digits_of(b.name):
            return f"`{a.name}` and `{b.name}` are differently numbered, and a near miss is no evidence"
        return f"`{(a if a.serial else b).name}` is a serial number, which says nothing of its owner"
    if found.kind == "same address":
        return "the same username and tag" if a.tag else "the same address"
    marked = a if (a.mailbox if found.kind == "mailbox" else a.native) else b
    numbers = _numbers(a.name, b.name) if found.kind == "numbers" else digits_of(a.name)
    if found.kind == "namesakes" and not names.startswith("shares"):
        return names
    template = _TEMPLATES[found.kind]
    if "; against: " in names:
        template = template.replace("{names}; against:", "{names}, and")
    return template.format(a=a, b=b, names=names, marked=marked, numbers=numbers)


def _sameness(a: Value, b: Value, names: str) -> str:
    """A model sees names only, and perhaps only their letters, so its "the same" may claim too much."""
    claim, semicolon, rest = names.partition(";")
    if claim == "the same username" and (a.text != b.text or " " in a.name):
        is_decorated = a.text != b.text and any(value.name != re.split("[@#]", value.text)[0] for value in (a, b))
        claim = "the same name but for decoration" if is_decorated and not (a.domain or b.domain) else "the same name"
    elif claim.startswith("the same but") and _unaccented(a.name) != _unaccented(b.name):
        claim = "the same in Latin letters" if not (a.name + b.name).isascii() else "the same beginning"
    return claim + semicolon + rest


def _unaccented(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name)))


def _numbers(name: str, other: str) -> str:
    first, second = (" ".join(re.findall("[0-9]+", text)) for text in (name, other))
    are_years = re.fullmatch(r"(?:(?:19|20)\d\d ?){2}", f"{first} {second}")
    return f"{'years' if are_years else 'numbers'}, `{first}` and `{second}`"


def _native(name: str, other: str) -> str:
    if name == other:
        return "the same name"
    words, others = words_of(name), words_of(other)
    numbers = digits_of(name), digits_of(other)
    against = [f"different {_numbers(name, other)}"] if all(numbers) and numbers[0] != numbers[1] else []
    if sorted(words) == sorted(others) or "".join(words) == "".join(others):
        line = "the same words in another order" if "".join(words) != "".join(others) else "the same letters"
    elif not (found := _shared(name, other)):
        line = "no part in common"
    else:
        shared, rest, other_rest = found
        line = f"shares `{shared}`" + (f"; one adds `{rest or other_rest}`" if bool(rest) != bool(other_rest) else "")
        against += [f"one has `{rest}`, the other `{other_rest}`"] if rest and other_rest else []
    return f"{line}; against: {', and '.join(against)}" if against else line


def _shared(name: str, other: str) -> tuple[str, str, str] | None:
    """The words that two names share, or else their longest common substring, and what is left of each."""
    name, other = (re.sub(r"[\s\d._-]+", " ", text).strip() for text in (name, other))
    words, others = name.split(), other.split()
    if shared := [word for word in words if word in others]:
        rest, other_rest = (" ".join(word for word in found if word not in shared) for found in (words, others))
        return " ".join(shared), rest, other_rest
    start, _, size = SequenceMatcher(None, name, other, autojunk=False).find_longest_match()
    common = name[start : start + size].strip()
    if len(common) < (1 if is_syllabic(common) else 4):
        return None
    return common, name.replace(common, " ", 1).strip(), other.replace(common, " ", 1).strip()
