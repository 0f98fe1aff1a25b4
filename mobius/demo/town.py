"""Settling invented people on the stand-ins."""

from collections import defaultdict
from random import Random

from labeling.sites import profile_url
from mobius.demo.stand_ins import Discourse, HomePages, Markup, Mastodon, Resident, home_page
from training.synthetic import people

HANDLE_DOMAIN = "social.example"
FORUM_SIZE = 300
MARKUP_SHARES: dict[Markup, int] = {"rel-me": 16, "json-ld": 3, "h-card": 1}
MARKUPS = [markup for markup, share in MARKUP_SHARES.items() for _ in range(share)]
THEME_AUTHOR = "https://github.com/quillon-themes"

Row = tuple[int, str, str, str]


def settle(count: int, seed: int, homes: HomePages, server: Mastodon, forum: Discourse) -> list[Row]:
    """Give everyone a home page, and some a profile. Returns their accounts as `people` gave them.

    As on the real web, a few opt out, and many leave their theme's own link in place.
    """
    rows: list[Row] = list(people(count, seed)[["identity", "name", "site", "username"]].itertuples(index=False))
    accounts: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)
    for identity, name, site, username in rows:
        accounts[identity, name][site] = username
    rng, server.domain = Random(seed), HANDLE_DOMAIN
    for (identity, name), usernames in accounts.items():
        path = f"/home/{identity}"
        opts_out = rng.random() < 0.02
        on_mastodon = usernames.pop("mastodon", None)
        on_forum = usernames.pop("reddit", None) if len(forum.residents) < FORUM_SIZE else None
        urls = {site: str(profile_url(site, username)) for site, username in usernames.items()}
        claimed = list(urls.values())
        if on_mastodon:
            links = {"Home": homes.url + path} | dict(list(urls.items())[:2])
            server.residents.append(Resident(on_mastodon, links, {"noindex": opts_out}))
            claimed.append(f"{server.url}/@{on_mastodon}")
        if on_forum:
            handles = {label: usernames.get(label.lower(), "") for label in forum.custom_fields}
            links = {"website": homes.url + path} | handles
            forum.residents.append(Resident(on_forum, links, {"profile_hidden": opts_out}))
            claimed.append(f"{forum.url}/u/{on_forum}")
        if "github" not in usernames and rng.random() < 0.1:
            claimed.append(THEME_AUTHOR)
        head = '<meta name="robots" content="noindex">' if opts_out else ""
        homes.pages[path] = home_page(name, claimed, rng.choice(MARKUPS), head)
    return rows
