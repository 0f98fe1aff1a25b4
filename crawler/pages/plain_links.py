"""The owner's accounts among a page's unmarked links: rows of icons, and links labelled with a site's name.

Only the layout and the wording of the page decide. How alike the usernames are never does: the model learns from these
links, and would learn our own bias back.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache

from crawler.items import Value
from crawler.pages import surroundings
from crawler.pages.phrases import pattern, words
from crawler.pages.surroundings import Element
from labeling.sites import SITES, Account, home_page_in, read_value, site_named

MOST_PROFILE_LINKS = 200  # a page with more is a directory
ROW_DEPTH = 4  # how many blocks may lie between a link and its row
_CALLS, _OTHERS_RELS = words("links", "calls"), words("links", "others_rels")
_OWN_BLOCKS, _POST_BLOCKS = words("links", "own_blocks"), words("links", "post_blocks")
_TELLING_BLOCKS = _OWN_BLOCKS | _POST_BLOCKS
_OTHERS_BLOCKS = words("links", "others_blocks") | {"blockquote", "template"}
_OTHERS_HEADING, _TEMPLATE_ACCOUNT = pattern("links", "others_heading"), pattern("links", "template_accounts")
_CREDIT, _CREDIT_LABEL = pattern("links", "credit"), pattern("links", "credit_label")
_OWN_LABEL, _INVITATION = pattern("links", "own_labels"), pattern("links", "invitation")
_FIRST_PERSON, _THIRD_PERSON = pattern("links", "first_person"), pattern("links", "third_person")
_WORD = re.compile(r"[^\W_]+")


@dataclass(eq=False)
class ProfileLink:
    """A link to an account, as a reader sees it."""

    value: Value
    account: Account
    text: str
    hints: str
    before: str
    is_labelled: bool  # by the name or the icon of its site, just before it
    blocks: list[Element]

    @property
    def is_icon(self) -> bool:
        """Whether it has no words to read."""
        return not _WORD.search(self.text)

    @property
    def names_site(self) -> bool:
        """Whether its text, its icon or a label before it tells which site it leads to."""
        site = _name_of(self.account.site)
        if self.is_labelled:
            return True
        return bool(
            _is_site_label(self.text)
            or site.search(self.hints)
            or (site.search(self.text) and len(self.text.split()) <= 4)
        )

    def lies_in(self, names: frozenset[str]) -> bool:
        """Whether a block around it has one of the names."""
        return any(names & surroundings.names_of(block) for block in self.blocks)


def is_template_account(account: Account) -> bool:
    """Whether a theme or a site generator put it there."""
    return account.username == account.site or bool(_TEMPLATE_ACCOUNT.fullmatch(account.username))


def owner_links(root: Element, known: Collection[Account]) -> list[Value]:
    """The links that the page presents as its owner's. `known` holds the accounts that are the owner's for certain."""
    outward = root.xpath("//a[contains(@href, '//') or starts-with(@href, 'www.')]")
    anchors = [(anchor, found) for anchor in outward if (found := _profile_at(anchor))]
    if len(anchors) > MOST_PROFILE_LINKS:
        return []
    links = [link for anchor, found in anchors if (link := _unless_anothers(anchor, *found))]
    rows = _rows(links)
    in_rows = {link for row in rows for link in row}
    alone = [link for link in links if link not in in_rows and _stands_alone(link)]

    rows = [row for row in rows if not _contradicts(_accounts(row), known)]
    rivals = [row for row in rows if any(_contradicts(_accounts(row), _accounts(other)) for other in rows)]
    if rivals:  # several people's rows, as on a team's page
        rows, alone = [row for row in rows if _accounts(row) & set(known)], []

    taken: dict[str, Value | None] = {account.site: None for account in known}
    for group in ([link for row in rows for link in row], alone):
        by_site: dict[str, dict[Account, Value]] = defaultdict(dict)
        for link in group:
            by_site[link.account.site][link.account] = link.value
        for site, values in by_site.items():
            taken.setdefault(site, next(iter(values.values())) if len(values) == 1 else None)
    return [value for value in taken.values() if value]


def _profile_at(anchor: Element) -> tuple[Value, Account] | None:
    """A link to NAME.github.io is one to a site or a project, whoever's it is."""
    url = anchor.get("href", "").strip()
    if _OTHERS_RELS.intersection(anchor.get("rel", "").lower().split()):
        return None
    says_mastodon = "/@" in url and "mastodon" in surroundings.hints_of(anchor) + surroundings.text_of(anchor)
    value = Value("mastodon" if says_mastodon else "", url)
    account = read_value(url, value.label)
    if not isinstance(account, Account) or is_template_account(account) or home_page_in(url):
        return None
    return value, account


def _unless_anothers(anchor: Element, value: Value, account: Account) -> ProfileLink | None:
    """The link, unless it is a credit, or stands among friends, colleagues or comments."""
    text, before = surroundings.text_of(anchor), surroundings.words_before(anchor)
    hints, blocks = surroundings.hints_of(anchor), surroundings.blocks_around(anchor)
    link = ProfileLink(value, account, text, hints, before, _is_labelled(anchor, account.site, before), blocks)
    label = surroundings.plain(f"{text} {anchor.get('title', '')} {anchor.get('aria-label', '')}")
    if _CREDIT.search(before) or _CREDIT_LABEL.search(label) or link.lies_in(_OTHERS_BLOCKS):
        return None
    if _THIRD_PERSON.search(before) and not _INVITATION.search(before):
        return None
    headings = (heading.strip(" :#") for heading in surroundings.headings_over([anchor, *blocks]))
    return None if any(map(_OTHERS_HEADING.fullmatch, headings)) else link


def _is_labelled(anchor: Element, site: str, before: str) -> bool:
    if _WORD.search(before):
        label = re.split("[,|·•]", before)[-1]
    elif (beside := surroundings.label_beside(anchor)) is None:
        return False
    elif not (label := surroundings.text_of(beside)):
        return bool(_name_of(site).search(surroundings.hints_of(beside)))
    return bool(_name_of(site).search(label)) and _is_site_label(label)


def _rows(links: list[ProfileLink]) -> list[list[ProfileLink]]:
    """The smallest blocks that hold profile links to several sites and little else, most of them icons or labelled."""
    within: dict[Element, list[ProfileLink]] = defaultdict(list)
    for link in links:
        for block in link.blocks[:ROW_DEPTH] or [None]:
            within[block].append(link)
    rows: dict[Element, list[ProfileLink]] = {}
    for link in links:
        for block in link.blocks[:ROW_DEPTH] or [None]:
            if len({other.account.site for other in within[block]}) > 1:
                rows[block] = within[block]
                break
    return [row for block, row in rows.items() if _is_row(block, row)]


def _is_row(block: Element | None, row: list[ProfileLink]) -> bool:
    if len(_accounts(row)) > len({link.account.site for link in row}) + len(row) // 4:
        return False
    if _is_prose(row[0]) and not _FIRST_PERSON.search(row[0].before):
        return False
    if block is not None and surroundings.names_of(block) & {"social", "socials"}:
        return True
    return 2 * sum(link.is_icon or link.names_site for link in row) > len(row)


def _stands_alone(link: ProfileLink) -> bool:
    """Whether the link shows by itself that it is the owner's."""
    if _INVITATION.search(link.before) or _OWN_LABEL.fullmatch(link.text.strip(" !.→»›>")):
        return True
    if not link.names_site:
        return link.is_icon and link.lies_in(frozenset(["social", "socials"]))
    if _FIRST_PERSON.search(link.text) or re.search(r"\bmy\W*$", link.before):
        return True
    if link.is_labelled:
        return True
    if _is_prose(link):
        return _is_site_label(link.text) and bool(_FIRST_PERSON.search(link.before))
    nearest = next((names for block in link.blocks if (names := surroundings.names_of(block) & _TELLING_BLOCKS)), None)
    if nearest:
        return not nearest & _POST_BLOCKS
    return not link.is_icon and _is_site_label(link.text)


def _is_prose(link: ProfileLink) -> bool:
    """Whether the link stands in a sentence, and not after a caption or a copyright line."""
    if link.is_icon or link.is_labelled or "©" in link.before or len(_WORD.findall(link.before)) <= 2:
        return False
    return link.lies_in(_POST_BLOCKS) or not link.before.endswith((":", "|", "·", "•"))


def _is_site_label(text: str) -> bool:
    """Whether the text is the name of a site, alone or in a call such as "Follow me on GitHub"."""
    return bool(site_named(text) or site_named(" ".join(word for word in _WORD.findall(text) if word not in _CALLS)))


@cache
def _name_of(site: str) -> re.Pattern[str]:
    """Matches the site's names, also within a class such as `fa-linkedin-in`. Short ones must be whole words."""
    entry = SITES[site]
    names = {site, *entry.labels, *entry.hosts[:1]}
    return re.compile("|".join(re.escape(name) if len(name) > 4 else rf"\b{re.escape(name)}\b" for name in names))


def _accounts(links: Iterable[ProfileLink]) -> set[Account]:
    return {link.account for link in links}


def _contradicts(accounts: set[Account], others: Collection[Account]) -> bool:
    """Whether both have accounts on some site, yet no account in common."""
    return accounts.isdisjoint(others) and not {one.site for one in accounts}.isdisjoint(one.site for one in others)
