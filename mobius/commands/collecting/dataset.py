"""The dataset commands."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mobius.commands.options import Encoding, Json, Seed, database_url
from mobius.terminal import say, say_json, say_table

app = typer.Typer(help="Label, split and freeze pairs.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The dataset's name.")]
Names = list[str] | None


@app.command()
def build(
    context: typer.Context,
    name: Name,
    test_share: Annotated[float, typer.Option(help="The share of identities kept for testing.")] = 0.3,
    seed: Seed = 0,
    trust: Annotated[
        Names, typer.Option(metavar="KIND", help="Take only verified, declared, inferred or curated links. Repeatable.")
    ] = None,
    source: Annotated[Names, typer.Option(metavar="NAME", help="Take only this source's links. Repeatable.")] = None,
    site: Annotated[Names, typer.Option(metavar="NAME", help="Take only accounts on this site. Repeatable.")] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Take a stable random sample of at most N identities.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Freeze today's identities as pairs to train and test on.

    Identities are split first. Each account is then in turn the candidate, and is paired once with its owner's other
    usernames, and once swapped for a stranger's from the same site.

    \b
    Examples:
      mobius dataset build spring
      mobius dataset build checked --trust verified --site github,mastodon
    """
    from db.engine import open_database
    from labeling.datasets import building, data_card
    from labeling.datasets.selection import Selection

    selection = Selection.typed(trust or (), source or (), site or (), sample)
    with open_database(database_url(context)) as engine:
        sizes = data_card.sizes(building.build(engine, name, selection, seed, test_share))
    if as_json:
        return say_json(sizes)
    _say_sizes(sizes)
    return say(f"See what is in it with `mobius dataset show {name}`, or fit a model with `mobius train {name}`.")


@app.command("list")
def list_datasets(context: typer.Context, as_json: Json = False) -> None:
    """List the stored datasets.

    \b
    Example:
      mobius dataset list
    """
    from db.engine import open_database, reading
    from labeling.datasets.frozen import summaries

    with open_database(database_url(context)) as engine, reading(engine) as connection:
        found = summaries(connection)
    if as_json:
        return say_json(found)
    if not found:
        return say("There are no datasets yet. Build one with: mobius dataset build NAME")
    return say_table(
        ["name", "identities", "pairs", "digest", "built (UTC)", "notes"],
        (
            [
                row["name"],
                row["identities"],
                row["pairs"],
                row["digest"][:12],
                f"{row['created_at']:%F %R}",
                _notes(row),
            ]
            for row in found
        ),
    )


@app.command()
def show(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """Print a dataset's data card.

    \b
    Example:
      mobius dataset show spring
    """
    from db.engine import open_database
    from labeling.datasets import data_card, frozen

    with open_database(database_url(context)) as engine:
        card = data_card.card(frozen.load(engine, name))
    if as_json:
        return say_json(card)
    _say_sizes(card)
    say(f"Recipe: {_recipe(card)}")
    if card["plain_reuse"] is not None:
        say(f"Plain reuse: in {card['plain_reuse']:.1%} of positive pairs, the candidate is one of the priors.")
    if card["amended"]:
        say("Amended: someone was forgotten, so the digest is not the one it was built with.")
    for kind in ("source", "site"):
        say()
        rows = ([r[kind], r["identities"], r["positives"], r["plain_reuse"]] for r in card[f"{kind}s"])
        say_table([kind, "identities", "positive pairs", "plain reuse"], rows)
    if card["dropped"]:
        say()
        say_table(["left out", "count"], card["dropped"].items())
    return None


@app.command()
def export(
    context: typer.Context,
    name: Name,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .tsv, .xlsx, .jsonl or .parquet file.")],
    tasks: Annotated[
        bool,
        typer.Option(
            "--tasks", help="Also write, beside FILE, the lists, candidates, answer key and negatives for `evaluate`."
        ),
    ] = False,
    sites: Annotated[
        str | None, typer.Option(metavar="FROM,TO", help="With --tasks, link from one site to another.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a dataset's pairs to a file.

    The file holds people's usernames, so it is no more open than the database. `mobius forget` cannot reach it.

    \b
    Example:
      mobius dataset export spring --out spring.parquet
    """
    if sites and not tasks:
        context.fail("--sites needs --tasks.")

    from db.backup import no_more_open_than
    from db.engine import open_database
    from labeling.datasets import exchange, frozen
    from mobius.tables import check_output, write_table

    check_output(out)
    with open_database(database_url(context)) as engine:
        dataset = frozen.load(engine, name)
    tables = {out: exchange.exported(dataset)}
    if tasks:
        from training.evaluation.tasks import export_tables

        tables |= {out.with_stem(f"{out.stem}-{part}"): table for part, table in export_tables(dataset, sites).items()}
    with no_more_open_than(engine, tables):
        for path, table in tables.items():
            write_table(table, path)
    if as_json:
        files = [{"file": path, "rows": len(table)} for path, table in tables.items()]
        return say_json({"name": name, "digest": dataset.digest, "files": files})
    for path, table in tables.items():
        say(f"Wrote {len(table):,} rows to {path}")
    return say(f"Digest: {dataset.digest}")


@app.command("import")
def import_dataset(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file written by `mobius dataset export`.")],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Store it under another name.")] = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Take in an exported dataset.

    \b
    Example:
      mobius dataset import spring.parquet
    """
    from db.engine import open_database, writing
    from labeling.datasets import data_card, exchange
    from mobius.tables import read_table

    dataset = exchange.imported(
        read_table(file, exchange.REQUIRED, optional=["digest"], encoding=encoding), str(file), name
    )
    with open_database(database_url(context), create=True) as engine, writing(engine) as connection:
        dataset = exchange.take_in(connection, dataset)
    if as_json:
        return say_json(data_card.sizes(dataset))
    if dataset.amended:
        say("People whom this database has forgotten were left out, so the digest is not the file's.")
    return _say_sizes(data_card.sizes(dataset))


def _say_sizes(sizes: dict[str, Any]) -> None:
    def both(part: dict[str, int]) -> str:
        return f"{part['identities']:,} identities, {part['pairs']:,} pairs"

    say(f"Dataset {sizes['name']}: {both(sizes)}, half of them positive")
    say(f"Training side: {both(sizes['train'])}")
    say(f"Test side: {both(sizes['test'])}")
    say(f"Digest: {sizes['digest']}")


def _recipe(card: dict[str, Any]) -> str:
    if card["selection"] is None:
        return f"imported from a file; seed {card['seed']}"
    chosen = "; ".join(
        f"a sample of {names:,}" if field == "sample" else f"{field} {', '.join(names)}"
        for field, names in card["selection"].items()
        if names
    )
    return f"{chosen or 'all links'}; seed {card['seed']}; test share {card['test_share']:g}"


def _notes(summary: dict[str, Any]) -> str:
    notes = {"automatic": summary["automatic"], "imported": summary["selection"] is None, "amended": summary["amended"]}
    return ", ".join(note for note, applies in notes.items() if applies)
