"""The train and retrain commands."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any, Literal

import typer

from mobius.commands.options import Json, database_url
from mobius.terminal import say, say_json, say_table, tell

app = typer.Typer()
REFUSED = 3
PANELS = {"established": "from before", "today": "of today"}


@app.command()
def train(
    context: typer.Context,
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="A dataset from `mobius dataset build`.")],
    recipe: Annotated[
        Literal["default", "paper"], typer.Option(help="The most accurate recipe, or the paper's.")
    ] = "default",
    as_json: Json = False,
) -> None:
    """Fit, test and store a model.

    The first model becomes the current one, and so does the first of the default recipe, unless you have promoted
    another.

    \b
    Example:
      mobius train members --recipe paper
    """
    from db.engine import open_database
    from training import trainer
    from training.store import model_upkeep

    with open_database(database_url(context)) as engine:
        model, current = trainer.train(engine, dataset, recipe)
    if as_json:
        say_json(model_upkeep.summary(model, current))
        return
    identities = model.card["trained_on"]["identities"]
    say(f"Stored model {model.id}: the {recipe} recipe, fitted to {identities:,} identities of {model.dataset}.")
    _say_test(model.card.get("test"))
    say_whether_current(model.id, current)


@app.command()
def retrain(context: typer.Context, as_json: Json = False) -> None:
    """Refit on today's links, and promote unless worse.

    Made for cron. The dataset is drawn like the current model's, with the same recipe. With no new links it does
    nothing. A worse model is refused with exit status 3, on every run until the cause is cleared.

    \b
    Example:
      mobius retrain
    """
    from db.engine import open_database
    from training.retraining.job import retrain

    with open_database(database_url(context)) as engine:
        result = retrain(engine)
    if as_json:
        say_json(asdict(result))
    elif result.figures:
        say(f"{result.outcome.capitalize()} model {result.model}. {result.reason}")
        _say_comparisons(result.figures)
    else:
        say(f"Nothing to do. {result.reason} Model {result.current} stays current.")
    if result.outcome == "refused":
        tell(
            f"Model {result.model} was refused, and model {result.current} stays current. Find the bad run in "
            f"`mobius stats` and `mobius exclude` it, or overrule with `mobius models promote {result.model}`."
        )
        raise typer.Exit(REFUSED)


def say_whether_current(model_id: int, current_id: int) -> None:
    """Say whether a new model is in use, and if not, how to use it."""
    if model_id == current_id:
        say("It is the current model.")
    else:
        say(f"Model {current_id} stays current. To use this one instead: mobius models promote {model_id}")


def _say_test(test: Mapping[str, float] | None) -> None:
    if not test:
        say("The dataset has no test side, so the model is untested.")
        return
    say(f"On {test['identities']:,} unseen identities ({test['pairs']:,} pairs, half of them true):")
    say(f"  accuracy           {test['accuracy']:.1%}, beside {test['exact_reuse_accuracy']:.1%} for exact reuse")
    say(f"  average precision  {test['average_precision']:.3f}")
    say(f"  log loss           {test['log_loss']:.3f}")


def _say_comparisons(figures: Mapping[str, Any]) -> None:
    if not (comparisons := figures["comparisons"]):
        _say_test(figures["test"])
    rows = [
        [f"model {comparison['model']}", f"{panel['identities']:,} {words}"]
        + [f"{change['old']:.3f} -> {change['new']:.3f}" for change in panel["changes"].values()]
        for comparison in comparisons
        for name, words in PANELS.items()
        if (panel := comparison[name])
    ]
    if rows:
        say_table(["beside", "unseen identities", "log loss", "average precision"], rows)
    for comparison in comparisons:
        if not (newcomers := comparison["newcomers"])["vote"]:
            say(
                f"{newcomers['identities']:,} new identities had no vote: model {comparison['model']} tells "
                f"their true pairs from false ones with an AUC of {newcomers['auc']:.2f}; chance gives 0.5."
            )
        if not comparison["overlap_known"]:
            say(f"Model {comparison['model']} was imported, so it may have been trained on some of these identities.")
