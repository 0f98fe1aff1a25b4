"""The match command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mobius import terminal
from mobius.commands.applying.list_summaries import UsernamesOnly, expected_wrong, say_lists, say_questions
from mobius.commands.options import Cluster, Encoding, Json, ModelChoice, database_url

app = typer.Typer()

Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="That list's sheet, if its workbook has several.")]
IdColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="That list's ids. [default: an obvious column, or the row number]")
]
Usernames, Names, Emails = (
    typer.Option(metavar="COLUMN", help=f"That list's {what}. May be repeated; '' means none. [default: detected]")
    for what in ("usernames", "names", "e-mail addresses")
)


@app.command()
def match(
    context: typer.Context,
    left: Annotated[Path, typer.Argument(metavar="LEFT", help="A list of members.")],
    right: Annotated[Path, typer.Argument(metavar="RIGHT", help="Another list, in which to find them.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the links.")],
    precision: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of accepted links that should be right.")
    ] = 0.99,
    unmatched: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the rows without an accepted link, with reasons.")
    ] = None,
    decided: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="An earlier result, with yes or no in its verdict column.")
    ] = None,
    same_if: Annotated[
        list[str] | None,
        typer.Option(metavar="LEFT=RIGHT", help="Equal values in these two columns settle a link. May be repeated."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Copy this column of either list into the results. May be repeated."),
    ] = None,
    many_to_one: Annotated[
        bool, typer.Option("--many-to-one", help="Let several members of LEFT link to one member of RIGHT.")
    ] = False,
    usernames_only: UsernamesOnly = False,
    left_sheet: Sheet = None,
    left_id: IdColumn = None,
    left_username: Annotated[list[str] | None, Usernames] = None,
    left_name: Annotated[list[str] | None, Names] = None,
    left_email: Annotated[list[str] | None, Emails] = None,
    right_sheet: Sheet = None,
    right_id: IdColumn = None,
    right_username: Annotated[list[str] | None, Usernames] = None,
    right_name: Annotated[list[str] | None, Names] = None,
    right_email: Annotated[list[str] | None, Emails] = None,
    encoding: Encoding = None,
    model: ModelChoice = None,
    cluster: Cluster = None,
    as_json: Json = False,
) -> None:
    """Find who is who in two member lists, by usernames, names and addresses.

    Links that are likely enough are marked "match", and the doubtful ones "review". Write yes or no beside those
    and run it again with --decided. It needs no training, and stores nothing from either list.

    \b
    Examples:
      mobius match old.xlsx new.xlsx --out round1.xlsx
      mobius match old.xlsx new.xlsx --decided round1.xlsx --out round2.xlsx
    """
    if decided and len(decided) > 1:
        context.fail(
            "--decided takes one file. The latest result holds all earlier verdicts; paste any others under them."
        )

    from mobius.lists.match_job import Options, match_files
    from mobius.lists.members.sources import ListFile, hints_of
    from training.runtime.cluster import workers
    from training.store.model_choice import choose

    options = Options(precision, many_to_one, same_if or (), keep or ())
    lefts = hints_of("--left-{}", left_id, left_username, left_name, left_email, usernames_only, not many_to_one)
    rights = hints_of("--right-{}", right_id, right_username, right_name, right_email, usernames_only)
    lists = ListFile("left", left, lefts, left_sheet, encoding), ListFile("right", right, rights, right_sheet, encoding)
    earlier = decided[0] if decided else None
    chosen = choose(database_url(context), model)
    with workers(cluster) as pool:
        summary = match_files(chosen.model, *lists, out, options, unmatched=unmatched, decided=earlier, workers=pool)
    summary = {"model": chosen.name, "precision": precision, **summary, "out": out, "unmatched": unmatched}
    if as_json:
        terminal.say_json(summary)
    else:
        _say_summary(summary)


def _say_summary(summary: dict[str, Any]) -> None:
    sides = summary["left"], summary["right"]
    say_lists(summary, sides)
    counts = ("members", "matched", "review", "no_partner", "no_username")
    terminal.say_table(
        ["List", "Members", "Matched", "To review", "No partner", "Nothing usable"],
        [[name, *(side[count] for count in counts)] for name, side in zip(("left", "right"), sides, strict=True)],
    )
    terminal.say()
    settled = [
        f"{summary[key]:,} {how}" for key, how in (("confirmed", "by you"), ("by_key", "by key")) if summary[key]
    ]
    terminal.say(
        f"Accepted links: {summary['matches']:,}"
        + (f" ({', '.join(settled)})." if settled else ".")
        + (f" Expected to be wrong: {expected_wrong(summary)}." if summary["matches"] else "")
    )
    terminal.say(f"Wrote {summary['out']}" + (f" and {summary['unmatched']}." if summary["unmatched"] else "."))
    say_questions(summary, "--decided")
