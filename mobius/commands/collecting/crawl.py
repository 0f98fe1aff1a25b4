"""The sources and crawl commands."""

from pathlib import Path
from typing import Annotated

import typer

from mobius import terminal
from mobius.commands.options import Encoding, Json, database_url
from mobius.commands.suspect_runs import tell_suspects

app = typer.Typer()
SEED_COLUMNS = ("url", "seed", "website", "host", "server", "address")


def _spider_names() -> list[str]:
    """A spider is named after its file, so completion need not wait for Scrapy to load."""
    from pkgutil import iter_modules

    from crawler import spiders

    return [module.name for module in iter_modules(spiders.__path__)]


@app.command()
def sources(as_json: Json = False) -> None:
    """List the spiders and registries, with their needs and terms.

    \b
    Example:
      mobius sources
    """
    import textwrap

    from crawler.registries import REGISTRIES
    from crawler.run import spiders

    listed: dict[str, list[dict[str, object]]] = {
        "spiders": [
            {"name": name, "about": spider.__doc__, "needs": spider.needs, "terms": spider.terms}
            for name, spider in spiders().items()
        ],
        "registries": [
            {
                "name": name,
                "about": entry.about,
                "needs": "the network, or a copy",
                "credit": entry.credit,
                "terms": entry.terms,
            }
            for name, entry in REGISTRIES.items()
        ],
    }
    if as_json:
        terminal.say_json(listed)
        return
    for kind, command in (("spiders", "crawl NAME SEED... --contact TEXT"), ("registries", "import --registry NAME")):
        terminal.say(f"{kind.title()}: mobius {command}")
        for entry in listed[kind]:
            name, about = entry.pop("name"), entry.pop("about")
            terminal.say()
            for k, text in enumerate([about, *(f"{key.title()}: {value}" for key, value in entry.items())]):
                margin = f"  {'' if k else name:<11}"
                for line in textwrap.wrap(str(text), 80, initial_indent=margin, subsequent_indent=" " * 15):
                    terminal.say(line)
        terminal.say()
    terminal.say("A host's own robots.txt and terms outrank these notes.")


@app.command()
def crawl(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A spider that `mobius sources` lists.", autocompletion=_spider_names)],
    seed: Annotated[list[str] | None, typer.Argument(help="Home pages, or the base URLs of servers.")] = None,
    seeds: Annotated[Path | None, typer.Option(metavar="FILE", help="More seeds, one on each line.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Stop after this many pages of profiles.")] = None,
    contact: Annotated[
        str,
        typer.Option(metavar="TEXT", envvar="MOBIUS_CONTACT", help="Your e-mail address or URL, sent to each site."),
    ] = "",
    delay: Annotated[
        float | None, typer.Option(metavar="S", help="Seconds between requests to a host. [default: 1; forem 2]")
    ] = None,
    max_age: Annotated[str, typer.Option(metavar="AGE", help="Fetch older pages again: 0, 12h, 6d, 2w.")] = "6d",
    shard: Annotated[str, typer.Option(metavar="K/N", help="Crawl only the Kth of N parts of the hosts.")] = "1/1",
    selectors: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="For directory: phpbb, or a TOML file.")
    ] = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Collect the links that people publish about themselves.

    The same command resumes a crawl that was stopped, and later refreshes it. With no seed, `websites` follows the
    stored leads.

    \b
    Example:
      mobius crawl mastodon https://social.example --contact you@example.org
    """
    from crawler import run
    from crawler.crawl_options import Options, Seeds, Shard, read_age

    listed = None
    if seeds:
        from mobius.tables import read_list

        column = read_list(seeds, SEED_COLUMNS, encoding=encoding)
        listed = zip(column.index, column, strict=True)
    options = Options(
        database=database_url(context),
        contact=contact,
        seeds=Seeds.read(seed or (), listed, str(seeds)),
        limit=limit,
        delay=delay,
        max_age=read_age(max_age),
        shard=Shard.read(shard),
        selectors=selectors,
    )
    summary = run.crawl(source, options)
    if as_json:
        terminal.say_json(summary.as_json() | {"suspect_runs": tell_suspects(options.database)})
    else:
        for line in summary.lines():
            terminal.say(line)
        tell_suspects(options.database)
    if summary.status == "interrupted":
        raise typer.Exit(130)
