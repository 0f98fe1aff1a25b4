"""The free-form fields and the bio of a profile: which fields are the owner's, and whether the owner opts out."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from parsel import Selector

from crawler.items import Value
from crawler.pages.phrases import pattern, words
from labeling.sites import site_named

EVERYDAY_WORD = 3.0  # on wordfreq's Zipf scale: once in a million words
_OWN, _OWN_AFTER_MY, _FILLER = (words("fields", name) for name in ("own", "own_after_my", "filler"))
_OTHERS, _REFUSAL = pattern("fields", "others"), pattern("fields", "refusals")
_CUSTOM_EMOJI = re.compile(r":(\w+):")
_WORD = re.compile(r"[^\W\d_]+(?:\.[a-z]+)?|[🌐🏠🏡🔗💻]")
_OPT_OUT = re.compile(r"#no(bot|index|scrape)s?\b|#no(scrap)ing\b")


def opt_out_tag(*texts: object) -> str | None:
    """`#nobot`, `#noindex` or `#noscrape`, if the HTML or plain texts hold one."""
    found = _OPT_OUT.search(re.sub(r"</?span[^<>]*>", "", " ".join(map(str, texts))).lower())
    return f"#no{found[1] or 'scrape'}" if found else None


def is_refusal(text: str) -> bool:
    """Whether the text says that its owner is not on a site: "RIP", "Nah"."""
    return bool(_REFUSAL.fullmatch(_bare(text)))


def field_values(field: dict[str, Any]) -> list[Value] | None:
    """What a Mastodon field gives, or None if it holds a link that nothing shows to be its owner's."""
    site, is_own = _read_label(str(field.get("name") or "")[:255])
    root = Selector(field.get("value") or "", type="html").root
    text = _CUSTOM_EMOJI.sub("", "".join(root.itertext())).strip()
    links = [a for a in root.iter("a") if a.get("href") and "hashtag" not in a.get("class", "").split()]
    hint = site if site == "mastodon" else ""  # an address tells its own site, unless any host can run that
    if field.get("verified_at") and len(links) == 1:
        return [Value(hint, links[0].get("href"), verified=True)]
    if not is_own:
        return None if links else []
    mentions = [a for a in links if "mention" in a.get("class", "").split()]
    if urls := [a.get("href") for a in links if a not in mentions]:
        return [Value(hint, url) for url in urls]
    if mentions and site in ("", "mastodon"):  # under another site's name, the server took a handle for a mention
        is_alone = text.startswith("@") and " " not in text
        return [Value("mastodon", mentions[0].get("href"))] if is_alone and _names_an_alt(field) else None
    return [Value(site, text)] if site and not is_refusal(text) and not _is_everyday_word(text) else []


def _names_an_alt(field: dict[str, Any]) -> bool:
    return bool(re.search(r"\b(alts?|backup|main|mastodon|pixelfed|also)\b", str(field["name"]).lower()))


@lru_cache(maxsize=4_096)
def _read_label(label: str) -> tuple[str, bool]:
    """The site that a label names, or "", and whether it says that the field is the owner's."""
    label = unicodedata.normalize("NFKC", label).lower()
    main, _, remark = _CUSTOM_EMOJI.sub(" ", label).partition("(")
    said = _WORD.findall(main) or [name.removesuffix("_logo") for name in _CUSTOM_EMOJI.findall(label)]
    site = site_named(" ".join(said)) or next(filter(None, map(site_named, said)), "")
    content = [word for word in said if word not in _FILLER]
    own = _OWN | _OWN_AFTER_MY if "my" in said else _OWN
    is_own = bool(site_named(" ".join(content))) or all(word in own or site_named(word) for word in content)
    return site, is_own and bool(content or {"me", "also"} & set(said)) and not _OTHERS.search(remark)


def _is_everyday_word(text: str) -> bool:
    """With no @ before it, a word such as "sometimes" is more often a remark than a handle."""
    from wordfreq import zipf_frequency  # slow to import, and most crawls never need it

    return _bare(text).isalpha() and zipf_frequency(_bare(text), "en", "small") >= EVERYDAY_WORD


def _bare(text: str) -> str:
    return re.sub(r"[^\w@]", "", text.lower())
