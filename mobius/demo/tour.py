"""The demo's steps, each a real command."""

import shlex
import textwrap
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import pandas as pd

from mobius import terminal
from mobius.demo.exports import write_contributors, write_exports
from mobius.demo.serving import serving
from mobius.demo.stand_ins import Discourse, HomePages, Mastodon
from mobius.demo.town import settle
from mobius.tables import write_table

SEED = 2013
PORTS = (20131, 20132, 20133)  # a forum's accounts are named after its host and port, so fixed ports repeat the figures
CRAWL = ("--delay", "0", "--contact", "demo@example.org")
CAUTION = (
    "All these people are invented, and so is every figure: real people are harder. A score is evidence, never proof."
)


def tour(folder: Path, count: int, execute: Callable[[list[str]], None]) -> None:
    """Run the chain in the folder. `execute` runs one command line of `mobius`."""

    def run(*arguments: str) -> None:
        command = ["--db", "mobius.db", *arguments]
        terminal.say(f"$ mobius {shlex.join(command)}")
        execute(command)
        terminal.say()

    explain(f"This demo invents {count:,} people, serves their pages on this machine, and runs the real commands.")
    terminal.say(f"$ cd {shlex.quote(str(folder))}")
    terminal.say()
    with chdir(folder):
        with (
            serving(HomePages(), PORTS[0]) as homes,
            serving(Mastodon(), PORTS[1]) as server,
            serving(Discourse(), PORTS[2]) as forum,
        ):
            rows = settle(count, SEED, homes, server, forum)
            links = pd.DataFrame(rows, columns=["identity", "name", "site", "value"]).drop(columns="name")
            links.loc[links["site"] == "mastodon", "value"] += f"@{server.domain}"
            write_table(links, Path("links.csv"))
            Path("home-pages.txt").write_text("".join(f"{homes.url}{path}\n" for path in homes.pages))

            explain("1. Collect the links that people publish: on a Mastodon server, a forum and their home pages.")
            run("crawl", "mastodon", server.url, *CRAWL)
            run("crawl", "discourse", forum.url, *CRAWL)
            run("crawl", "websites", "--seeds", "home-pages.txt", *CRAWL)
        run("stats")

        explain("2. Label pairs of usernames, learn from some people, and test on the others.")
        run("dataset", "build", "demo")
        run("train", "demo")
        run("evaluate", "demo", "--out", "report")

        explain("3. Ask whether a username belongs to the owner of some others.")
        run("score", "isears", "ivan.sears", "ivansears87")

        explain("4. Find who is who in two exports of a community's members.")
        old, new = write_exports(Path(), count, SEED + 1)
        run("match", old.name, new.name, "--out", "matches.xlsx")

        explain("5. Add the project's git authors, and get one row per person.")
        run("resolve", old.name, new.name, write_contributors(Path(), count, SEED + 1).name, "--out", "people.xlsx")
    explain(f"{CAUTION} Look at {folder / 'people.xlsx'} and {folder / 'report'}, or try a model of real accounts:")
    terminal.say("  mobius import --registry all && mobius dataset build real && mobius train real")


def explain(text: str) -> None:
    """Print a paragraph."""
    for line in textwrap.wrap(text, 80, break_on_hyphens=False, break_long_words=False):
        terminal.say(line)
    terminal.say()
