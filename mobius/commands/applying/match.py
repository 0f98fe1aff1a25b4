"""The match command."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from mobius import terminal
from mobius.commands.options import Cluster, Json, ModelChoice, database_url

app = typer.Typer()

Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="That list's sheet, if its workbook has several.")]
IdColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="That list's ids. [default: an obvious column, or the row number]")
]
UsernameColumns = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="That list's usernames. May be repeated. [default: an obvious column]"),
]


@app.command()
def match(
    context: typer.Context,
    left: Annotated[Path, typer.Argument(metavar="LEFT", help="A list of members.")],
    right: Annotated[Path, typer.Argument(metavar="RIGHT", help="Another list, in which to find them.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the links, best first.")],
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
    left_sheet: Sheet = None,
    left_id: IdColumn = None,
    left_username: UsernameColumns = None,
    right_sheet: Sheet = None,
    right_id: IdColumn = None,
    right_username: UsernameColumns = None,
    model: ModelChoice = None,
    cluster: Cluster = None,
    as_json: Json = False,
) -> None:
    """Find who is who in two member lists.

    Links that are likely enough are marked "match", and the doubtful ones "review". Write yes or no beside those
    and run it again with --decided. It needs no training, and stores nothing from either list.

    \b
    Examples:
      mobius match old.xlsx new.xlsx --out round1.xlsx --keep Name
      mobius match old.xlsx new.xlsx --decided round1.xlsx --out round2.xlsx
    """
    if decided and len(decided) > 1:
        context.fail(
            "--decided takes one file. The latest result holds all earlier verdicts; paste any others under them."
        )

    from mobius.lists.jobs import ListFile, Options, match_files
    from training.runtime.cluster import workers
    from training.store.model_choice import choose

    options = Options(precision, many_to_one, same_if or (), keep or ())
    lists = (
        ListFile(left, left_sheet, left_id, left_username or ()),
        ListFile(right, right_sheet, right_id, right_username or ()),
    )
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
    terminal.say(f"Model: {summary['model']}")
    for side in sides:
        ids = f"ids in {side['id_column']!r}" if side["id_column"] else "row numbers as ids"
        terminal.say(f"{side['file']}: usernames in {', '.join(map(repr, side['username_columns']))}, {ids}")
        if side["rows"] > side["members"]:
            terminal.say(f"  It has {side['rows']:,} rows. Those that share an id count as one member.")
    terminal.say()
    counts = ("members", "matched", "review", "no_partner", "no_username")
    terminal.say_table(
        ["List", "Members", "Matched", "To review", "No partner", "No username"],
        [[name, *(side[count] for count in counts)] for name, side in zip(("left", "right"), sides, strict=True)],
    )
    terminal.say()
    settled = [
        f"{summary[key]:,} {how}" for key, how in (("confirmed", "by you"), ("by_key", "by key")) if summary[key]
    ]
    wrong = f"about {summary['expected_wrong']:,.0f}" if summary["expected_wrong"] >= 1 else "less than 1"
    terminal.say(
        f"Accepted links: {summary['matches']:,}"
        + (f" ({', '.join(settled)})." if settled else ".")
        + (f" Expected to be wrong: {wrong}." if summary["matches"] else "")
    )
    terminal.say(f"Wrote {summary['out']}" + (f" and {summary['unmatched']}." if summary["unmatched"] else "."))
    if summary["review"]:
        long_shots = f" ({summary['long_shots']:,} are long shots, which can wait)" if summary["long_shots"] else ""
        terminal.say(f"Links to review: {summary['review']:,}{long_shots}.")
        terminal.say("Write yes or no in the verdict column, save, and run the same command")
        terminal.say(f"with --decided {shlex.quote(str(summary['out']))}")
    terminal.say("A similar username is evidence, never proof.")
