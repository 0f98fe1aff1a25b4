"""The import command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from labeling.counts import counted
from mobius import terminal
from mobius.commands.options import Encoding, Json, database_url
from mobius.commands.suspect_runs import warn_of

app = typer.Typer()


@app.command("import")
def import_links(
    context: typer.Context,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="Tables of links; with --registry, a copy, a folder or a mirror."),
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="The source to file the links under. [default: import]")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Retract what --source no longer lists.")] = False,
    site: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN[=SITE]", help="A column of a wide table that holds handles. May be repeated."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    encoding: Encoding = None,
    registry: Annotated[
        str | None, typer.Option(metavar="NAME|all", help="A public registry: congress, dboes or brands.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Take in links from tables or a public registry.

    A long table has the columns identity, site and value. A wide one has a row per owner and a column per site.
    Tables are CSV, TSV, xlsx, JSON or Parquet. Importing the same links again changes nothing. Of a result of `match`
    or `resolve`, only the accepted links are taken.

    \b
    Examples:
      mobius import links.csv
      mobius import members.xlsx --site Forum --source club --replace
      mobius import --registry all
    """
    files = files or []
    if source is not None and not (source.strip() and source.isprintable()):
        context.fail("--source is blank or not printable. Give a short name.")
    if replace and not source:
        context.fail("--replace needs --source, so that it retracts only that source's links.")
    if not files and not registry:
        context.fail("There is nothing to import. Give a FILE or --registry.")
    if registry and (len(files) > 1 or site or sheet or encoding):
        context.fail("--registry takes at most one FILE, and no --site, --sheet or --encoding.")

    from mobius.imports.taking import import_registries, import_tables

    url = database_url(context)
    if registry:
        reports = import_registries(url, registry.lower(), *files, source=source, replace=replace)
    else:
        paths = [Path(file) for file in files]
        reports = [
            import_tables(url, paths, source=source, replace=replace, sites=site or (), sheet=sheet, encoding=encoding)
        ]
    if as_json:
        terminal.say_json({"runs": reports} if registry else reports[0])
    else:
        for report in reports:
            _say_report(report)
    warn_of(reports[-1]["suspect_runs"])


def _say_report(report: dict[str, Any]) -> None:
    terminal.say(
        f"Run {report['run']}, source {report['source']}. Values read: {report['values']:,}. "
        f"Links: {report['links']:,} ({report['new_links']:,} new). Leads: {report['leads']:,}."
        + (f" Retracted: {report['retracted']:,}." if report["retracted"] else "")
    )
    for old in report["excluded_runs"]:
        links = counted(old["links"], "link")
        terminal.say(
            f"{links} of excluded run {old['run']} count again. Its other links stay excluded."
            if old["corrected"]
            else f"{links} stay excluded: nothing of run {old['run']} was corrected. "
            f"To trust them: mobius exclude --run {old['run']} --undo"
        )
    if "credit" in report:
        terminal.say(f"Credit: {report['credit']} ({report['terms']}).")
    files = report.get("files", [])
    for file in files:
        if file["site_columns"]:
            terminal.say(f"Site columns of {file['file']}: {', '.join(file['site_columns'])}")
        if file["skipped_columns"]:
            hint = " (name a site of your own with --site)" if file["shape"] == "wide" else ""
            terminal.say(f"Skipped columns of {file['file']}: {', '.join(file['skipped_columns'])}{hint}")
    if dropped := sorted(report["dropped"].items(), key=lambda item: -item[1]):
        columns = ["Dropped", "Values", "First rows"] if files else ["Dropped", "Values"]
        terminal.say_table(columns, [(why, count, _first_rows(files, why))[: len(columns)] for why, count in dropped])


def _first_rows(files: list[dict[str, Any]], reason: str) -> str:
    for file in files:
        if rows := file["first_dropped_rows"].get(reason):
            return ", ".join(map(str, rows)) + (f" in {file['file']}" if len(files) > 1 else "")
    return ""
