"""Taking off what people put around a name: emoji, ornaments, pronouns, and notes in brackets or after a bar."""

import re
import unicodedata

# Fillers that count as letters or symbols but show as blank, variation selectors, and the joiner of emoji.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180e\u2800\u3164\uffa0\ufe00-\ufe0f\U000e0000-\U000e01ef]|(?<!\\w)[\u200c\u200d]"
)
_PRONOUNS = re.compile(
    r"\b(?:she|he|they|ze|xe|sie|er|ella|ela|ele|él|elle|il|any)(?: ?/ ?(?:her|hers|him|his|they|them|theirs|she|he|zir"
    r"|xem|ihr|ihm|dela|dele|lui|all))+\b"
)
_BRACKETED = re.compile(
    r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>|【[^【】]*】|『[^『』]*』|「[^「」]*」|〔[^〔〕]*〕|《[^《》]*》"
)
_NOTES = re.compile(r":[a-z][a-z0-9_+-]+:|^(?:dr|prof|mrs?|ms)\. |,? (?:ph\.?d|mba)\.?$")  # emoji codes, titles
# A frame is part of a plain username, so it is not taken off. It is only ignored where two names both have one.
FRAMED = re.compile(r"_*(?:xx+[._-]*(.{3,}?)[._-]*xx+|x[._-]+(.{3,}?)[._-]+x)_*")
_DIVIDER = re.compile(r"[|¦│┃•]|\s(?:[-–—/·~:]+\s|@)")
_SIGNS = re.compile("[™℠®©℗№ℹ〽㊗㊙Ⓜ]")  # which NFKC would turn into letters
# Letters that serve as ornaments beside a Latin name.
_ORNAMENTS = re.compile("[彡ミツシッヅ乂亗々〆メ丶丨卍么气ღʚɞෆᰔᥫఌꨄ\U00013000-\U0001342f]")
_KEPT = frozenset("._-'@$&")


def visible(text: str) -> str:
    """The text without characters that show as nothing, and with single spaces."""
    return " ".join((text if text.isascii() else _BLANK.sub("", text)).split())


def segments(text: str) -> list[str]:
    """The pieces of lower-case text between its dividers, each undecorated. Those with no letter or digit are left out.

    Notes in brackets are dropped, unless they are all there is.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _SIGNS.sub(" ", text)).lower()
        if re.search("[a-z]{2}", text) and (plain := _ORNAMENTS.sub(" ", text)) != text and not _foreign(plain):
            text = plain
    for rest in (_BRACKETED.sub(" ", _PRONOUNS.sub(" ", _NOTES.sub(" ", text))), text):
        if found := [name for piece in _DIVIDER.split(rest) if (name := _bare(piece))]:
            return found
    return []


def _foreign(text: str) -> bool:
    return any(letter > "\u036f" and letter.isalpha() for letter in text)


def _bare(text: str) -> str:
    """Letters and digits with their marks, and the punctuation of usernames where it touches them."""
    kept = [" "]
    for character in text:
        is_mark = unicodedata.category(character) in ("Mn", "Mc") and kept[-1] != " "
        # Latin letters are composed by now, so a mark after one is a strike-through or a flourish.
        if character.isalnum() or character in _KEPT or (is_mark and not kept[-1].isascii()):
            kept.append(character)
        elif not is_mark:
            kept.append(" ")
    return " ".join(word for word in "".join(kept).split() if any(map(str.isalnum, word)))
