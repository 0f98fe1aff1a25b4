"""The models commands."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from mobius.commands.learning.train import say_whether_current
from mobius.commands.options import Json, database_url
from mobius.commands.suspect_runs import tell_suspects
from mobius.terminal import say, say_json, say_table

app = typer.Typer(help="List, choose, move and delete stored models.")
BAR = 12
METRICS = ("accuracy", "log_loss")  # as many as fit 80 columns


@app.command("list")
def list_models(context: typer.Context, as_json: Json = False) -> None:
    """List the stored models.

    Each has the metrics of its own dataset's test side, so only those of one dataset compare. --json gives more.

    \b
    Example:
      mobius models list
    """
    from training.store.model_upkeep import summaries

    models = summaries(database_url(context))
    if as_json:
        say_json(models)
    elif models:
        columns = ["id", "state", "recipe", "dataset", "made (UTC)", *(name.replace("_", " ") for name in METRICS)]
        say_table(columns, map(_cells, models))
    else:
        say("There are no stored models, so commands use the starter. Fit one with: mobius train DATASET")


@app.command()
def history(
    context: typer.Context,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw it, as .png, .svg or .pdf.")] = None,
    as_json: Json = False,
) -> None:
    """Show how the models have fared over time.

    It includes those that were pruned or deleted by `forget`. Log loss is on a model's own test side, so it also rises
    when the links get worse. Its change is from the model before, on the same identities: below 0 is better.

    \b
    Example:
      mobius models history --plot history.png
    """
    from mobius.api.model_export import export_plot
    from training.store.model_history import history

    url = database_url(context)
    models = history(url)
    if plot:
        export_plot(models, plot)
    if as_json:
        say_json(models)
    elif models:
        say_table(["model", "made (UTC)", "outcome", "identities", "log loss", "change", ""], _trend(models))
        say(f"Wrote the plot to {plot}." if plot else "Draw this with: mobius models history --plot history.png")
    else:
        say("No model was ever stored. Fit one with: mobius train DATASET")
    if models:
        tell_suspects(url)


@app.command()
def promote(
    context: typer.Context,
    model: Annotated[int, typer.Argument(metavar="ID", help="A model from `mobius models list`.")],
    as_json: Json = False,
) -> None:
    """Make a stored model the current one.

    \b
    Example:
      mobius models promote 3
    """
    from db.engine import open_database, writing
    from db.stores import promotions

    with open_database(database_url(context)) as engine, writing(engine) as connection:
        decision = promotions.promote(connection, model, promotions.USER)
    _say_change(decision.model_id, decision.previous_id, as_json)


@app.command()
def rollback(context: typer.Context, as_json: Json = False) -> None:
    """Go back to the model that was current before.

    `retrain` does not undo this until the links change.

    \b
    Example:
      mobius models rollback
    """
    from db.engine import open_database, writing
    from db.stores import promotions

    with open_database(database_url(context)) as engine, writing(engine) as connection:
        decision = promotions.roll_back(connection)
    _say_change(decision.model_id, decision.previous_id, as_json)


@app.command()
def export(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the model.")],
    model: Annotated[
        str | None, typer.Argument(metavar="ID", help="A stored model, or `starter`. [default: the current model]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a model to a file.

    The file works with --model, and needs no database.

    \b
    Example:
      mobius models export --out members.mobius
    """
    from mobius.api.model_export import export_model

    name = export_model(database_url(context), model, out)
    if as_json:
        say_json({"model": name, "out": out})
    else:
        say(f"Wrote {name} to {out}.")


@app.command("import")
def import_model(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file from `mobius models export`.")],
    as_json: Json = False,
) -> None:
    """Store a model from a file.

    \b
    Example:
      mobius models import members.mobius
    """
    from training.store.model_upkeep import import_file, summary

    model, is_new, current = import_file(database_url(context), file)
    if as_json:
        say_json(summary(model, current))
        return
    say(f"{file} is {'now' if is_new else 'already'} stored as model {model.id} ({model.recipe} recipe).")
    say_whether_current(model.id, current)


@app.command()
def prune(
    context: typer.Context,
    keep: Annotated[
        int, typer.Option(min=0, metavar="N", help="Keep N models to roll back to, and the N newest of the rest.")
    ] = 5,
    everything: Annotated[bool, typer.Option("--all", help="Also delete models that you trained or imported.")] = False,
    as_json: Json = False,
) -> None:
    """Delete old models that retrain made, and their datasets.

    The current model always stays, and so does the last one that you chose, which `retrain` compares with.

    \b
    Example:
      mobius models prune --keep 2
    """
    from db.engine import open_database, writing
    from training.store import model_upkeep

    with open_database(database_url(context)) as engine, writing(engine) as connection:
        pruned = model_upkeep.prune(connection, keep, everything=everything)
    if as_json:
        say_json(asdict(pruned))
        return
    say(f"Deleted models: {_listed(pruned.models)}. Deleted datasets: {_listed(pruned.datasets)}.")
    if pruned.spared:
        say(f"Spared, because you trained or imported them: {_listed(pruned.spared)}. Add --all to delete those too.")


def _cells(model: dict[str, Any]) -> list[object]:
    dataset = "(imported)" if model["origin"] == "import" else model["dataset"].get("name")
    made = f"{model['created_at']:%F}"
    return [model["id"], model["state"], model["recipe"], dataset, made, *map(model["test"].get, METRICS)]


def _trend(models: list[dict[str, Any]]) -> Iterator[list[object]]:
    worst = max(model["log_loss"] or 0 for model in models) or 1
    for model in models:
        outcome = "current" if model["current"] else model["outcome"] + " (gone)" * model["deleted"]
        yield [
            *(model["model"], f"{model['created_at']:%F}", outcome, model["training_identities"]),
            *(model["log_loss"], model["log_loss_change"], "#" * round(BAR * (model["log_loss"] or 0) / worst)),
        ]


def _say_change(current: int, previous: int | None, as_json: bool) -> None:
    if as_json:
        say_json({"current": current, "previous": previous})
    else:
        say(f"Model {current} is the current model{f', in place of model {previous}' if previous else ''}.")


def _listed(items: list[Any]) -> str:
    return ", ".join(map(str, items)) or "none"
