"""A rule in words, with the separators, numbers and fixed text that its logins show around the pieces."""

import re
from collections import Counter

from training.matching.rules.rule_grammar import ALL, Part, Piece, Rule

NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
PARTS: dict[Part, str] = {
    "given": "the given name",
    "middle": "the middle name",
    "surname": "the surname",
    "username": "the other username",
}
USUAL = 0.6  # of the logins, those that must agree on a text for it to be quoted


def described(rule: Rule, examples: list[tuple[list[str], str]]) -> tuple[str, float]:
    """The rule in words, and the share of the examples (its pieces, and the login) that are punctuated alike."""
    gaps = [found for pieces, login in examples if (found := _gaps(pieces, login))] or [[""] * (len(rule.pieces) + 1)]
    whole = [found for pieces, login in examples if all(pieces) and (found := _gaps(pieces, login))] or gaps
    around = [_gap_words([some[at] for some in whole]) for at in range(len(rule.pieces) + 1)]
    words, added = around[0], Counter(len("".join(some[1:-1])) for some in gaps).most_common(1)[0][0]
    for piece, after in zip(rule.pieces, around[1:], strict=True):
        words += [_piece_words(piece), *after]
    text = f"{', '.join(words[:-1])}, then {words[-1]}" if len(words) > 1 else words[0]
    if rule.cut < ALL:
        text += f", with the name cut to {rule.cut + added} characters"
    forms = Counter(re.sub("[0-9]+", "#", re.sub("[a-z]+", "a", "|".join(some).rstrip("0123456789"))) for some in gaps)
    return text, max(forms.values()) / max(len(examples), 1)


def _gaps(pieces: list[str], login: str) -> list[str]:
    """The login's text before, between and after the pieces. The gap before an empty piece is empty."""
    gaps, at = [], 0
    for piece in pieces:
        found = re.compile("[^a-z]*?".join(piece)).search(login, at)
        if not found:
            return []
        gaps.append(login[at : found.start()])
        at = found.end()
    return [*gaps, login[at:]]


def _gap_words(texts: list[str]) -> list[str]:
    text, count = Counter(texts).most_common(1)[0]
    if count >= USUAL * len(texts):
        return [f'"{text}"'] * bool(text)
    shape = Counter(re.sub("[0-9]+", "0", text) for text in texts).most_common(1)[0]
    if shape[1] < USUAL * len(texts):
        shape = Counter(re.sub("[0-9]+", "0", re.sub("[a-z]+", "?", text)) for text in texts).most_common(1)[0]
    letters = "any letter" if all(len(re.findall("[a-z]", text)) < 2 for text in texts[::2]) else "any letters"
    return [{"0": "a number", "?": letters}.get(run, f'"{run}"') for run in re.findall(r"[0?]|[^0?]+", shape[0])]


def _piece_words(piece: Piece) -> str:
    part, size = PARTS[piece.part], abs(piece.length)
    if size == ALL:
        return part
    if size == 1:
        return f"the {'initial' if piece.length > 0 else 'last letter'} of {part}"
    count = NUMBERS[size - 1] if size <= len(NUMBERS) else size
    unit = "characters" if piece.part == "username" else "letters"
    return f"{'the last ' * (piece.length < 0)}{count} {unit} of {part}"
