"""The stats, exclude, accept and forget commands."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from labeling.counts import counted
from mobius import MobiusError
from mobius.commands.options import Json, database_url
from mobius.commands.suspect_runs import warn_of
from mobius.terminal import say, say_json, say_table, tell

if TYPE_CHECKING:
    from labeling.forgetting.erasing import Forgotten
    from labeling.forgetting.erasure import Erasure
    from labeling.identities.exclusions import Outcome

app = typer.Typer()

SITES_SHOWN = 20
BEYOND_REACH = "Exports, backups and exported models are beyond reach: delete them, or make them again."


@app.command()
def stats(context: typer.Context, as_json: Json = False) -> None:
    """Count what is stored, and what was dropped and why.

    \b
    Example:
      mobius stats
    """
    from db.engine import open_database, reading
    from labeling.intake.stats import stats

    with open_database(database_url(context)) as engine, reading(engine) as connection:
        found = stats(connection)
    (say_json if as_json else _say_stats)(found)
    warn_of(found["suspect_runs"])


@app.command()
def exclude(
    context: typer.Context,
    run: Annotated[int | None, typer.Option(metavar="ID", help="The links that this run saw first.")] = None,
    host: Annotated[
        str | None, typer.Option("--host", metavar="HOST", help="The links crawled on this host and its subdomains.")
    ] = None,
    link: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="OWNER ACCOUNT", help="OWNER, an account or a home page, wrongly lists ACCOUNT."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Trust it again.")] = False,
    as_json: Json = False,
) -> None:
    """Stop trusting a run, a host or one link.

    Nothing is deleted, and an exclusion outlasts later crawls and imports. Only a corrected file makes a run's links
    count again. `mobius stats` lists the runs. Without options, the exclusions in force are listed.

    \b
    Examples:
      mobius exclude --run 7
      mobius exclude --host forum.example
      mobius exclude --link github:zorblat https://x.com/quenby
      mobius exclude --run 7 --undo
    """
    from db.engine import open_database, reading, writing
    from labeling.identities import exclusions
    from labeling.intake import suspects

    chosen = sum(option is not None for option in (run, host, link))
    if chosen > 1 or (undo and not chosen):
        raise typer.BadParameter("give one of --run, --host and --link.")
    with open_database(database_url(context)) as engine, (writing if chosen else reading)(engine) as connection:
        if link is not None:
            rule = exclusions.of_link(connection, *link)
        elif host is not None:
            rule = exclusions.of_host(host)
        elif run is not None:
            rule = exclusions.of_run(connection, run)
        else:
            (say_json if as_json else _say_exclusions)(exclusions.listed(connection))
            return
        outcome = exclusions.exclude(connection, rule, undo)
        suspects.measure(connection)
    if as_json:
        say_json(asdict(outcome))
    else:
        _say_outcome(outcome, undo)


@app.command()
def accept(
    context: typer.Context,
    run: Annotated[int, typer.Option(metavar="ID", help="A run that was named as suspect.")],
    undo: Annotated[bool, typer.Option("--undo", help="Let it be named again.")] = False,
    as_json: Json = False,
) -> None:
    """Keep a suspect run, and stop the warnings about it.

    \b
    Example:
      mobius accept --run 7
    """
    from db.engine import open_database, writing
    from labeling.intake import suspects

    with open_database(database_url(context)) as engine, writing(engine) as connection:
        suspects.accept(connection, run, undo)
    if as_json:
        say_json({"run": run, "accepted": not undo})
    else:
        say(f"Run {run} is no longer accepted." if undo else f"Accepted run {run}. It will not be named as suspect.")


@app.command()
def forget(
    context: typer.Context,
    accounts: Annotated[
        list[str], typer.Argument(metavar="ACCOUNT...", help="A profile's or home page's URL, or site:handle.")
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    as_json: Json = False,
) -> None:
    """Erase a person for good, and keep them out.

    The whole identity goes from links, crawl state and datasets, and models trained on it are deleted. The current
    model serves until the next retrain. Exports and backups are beyond reach.

    \b
    Example:
      mobius forget github:zorblat https://social.example/@quenby
    """
    from db.engine import open_database, reading
    from labeling.forgetting import erasing, erasure

    with open_database(database_url(context)) as engine:
        if not yes:
            with reading(engine) as connection:
                planned = erasure.plan(connection, accounts)
            _confirm(planned)
        forgotten = erasing.forget(engine, accounts)
    if as_json:
        say_json(asdict(forgotten) | {"note": BEYOND_REACH})
    else:
        _say_forgotten(forgotten)


def _say_stats(found: dict[str, Any]) -> None:
    say(
        f"{counted(found['identities'], 'identity', 'identities')} "
        f"({found['identities_with_several_accounts']:,} with two or more accounts), "
        + ", ".join(counted(found[f"{kind}s"], kind) for kind in ("account", "link", "lead", "dataset"))
    )
    sites = [[row["site"], row["accounts"]] for row in found["sites"]]
    if len(rest := sites[SITES_SHOWN:]) > 1:
        sites[SITES_SHOWN:] = [[f"({len(rest)} more; see --json)", sum(accounts for _, accounts in rest)]]
    runs = [
        [
            *(run["id"], run["source"], f"{run['started_at']:%F %R}", "excluded" if run["excluded"] else run["status"]),
            *(run["new_links_and_leads"], run["dropped"], run["input"]),
        ]
        for run in found["runs"]
    ]
    for columns, rows in (
        (["source", "identities", "links", "leads"], [list(row.values()) for row in found["sources"]]),
        (["site", "accounts"], sites),
        (["dropped as", "values"], found["dropped"].items()),
        (["stored but not counted", "links"], found["not_counted"].items()),
        (["run", "source", "started (UTC)", "status", "new", "dropped", "input"], runs),
    ):
        if rows:
            say()
            say_table(columns, rows)


def _say_exclusions(found: list[dict[str, Any]]) -> None:
    if found:
        say_table(["excluded", "since (UTC)"], ([row["description"], f"{row['created_at']:%F %R}"] for row in found))
    else:
        say("Nothing is excluded. See how to exclude a run, a host or a link with: mobius exclude --help")


def _say_outcome(outcome: "Outcome", undo: bool) -> None:
    links = counted(outcome.links, "link")
    if not outcome.changed:
        say(f"Nothing changed: {outcome.description} was {'not' if undo else 'already'} excluded.")
    elif undo:
        say(f"Trusting {outcome.description} again: {links}.")
    else:
        say(f"Excluded {outcome.description}: {links}. Datasets already built stay as they are. --undo reverses this.")
    if outcome.changed and not outcome.links and not undo:
        tell(
            "No link that counted was affected. The view `links` shows each one's host, and the run that saw it first."
        )
    if outcome.still_joined:
        tell("The two are still one identity, through other links. The view `links` shows which.")


def _confirm(planned: "Erasure") -> None:
    for key in sorted(planned.keys.values()):
        tell(f"  {key}")
    for name in planned.unknown:
        tell(f"  {name} (nothing stored; it will be kept out)")
    if planned.datasets:
        tell(f"Datasets to amend: {', '.join(planned.datasets)}. Models trained on these accounts will be deleted.")
    try:
        typer.confirm("Erase these for good?", abort=True, err=True)
    except typer.Abort:
        tell("")
        raise MobiusError("Nothing was erased. To go ahead without being asked, add --yes.") from None


def _say_forgotten(forgotten: "Forgotten") -> None:
    for name in forgotten.unknown:
        say(f"Nothing was stored for {name}. It will be kept out.")
    if forgotten.accounts or forgotten.pages:
        accounts, pages = counted(forgotten.accounts, "account"), counted(forgotten.pages, "home page")
        say(f"Erased {accounts}, {pages} and {counted(forgotten.links, 'link')}. Keyed hashes keep them out.")
    for name, digest in forgotten.datasets.items():
        say(f"Amended dataset {name}. Its digest is now {digest}")
    for model in forgotten.models.deleted:
        say(f"Deleted model {model}, which was trained on them.")
    if model := forgotten.models.awaiting_refit or 0:
        say(f"The current model, {model}, was trained on them. Refit it with: mobius retrain")
    for model in forgotten.models.imported:
        say(f"Model {model} was imported, so whom it was trained on is unknown.")
    say(BEYOND_REACH)
