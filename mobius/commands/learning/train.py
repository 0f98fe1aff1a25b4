"""The train command."""

from collections.abc import Mapping
from typing import Annotated, Literal

import typer

from mobius.commands.options import Json, database_url
from mobius.terminal import say, say_json, say_table

app = typer.Typer()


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

    The starter is tested beside it. The first model becomes the current one, and so does the first of the default
    recipe, unless you have promoted another or it is worse than the starter.

    \b
    Example:
      mobius train members --recipe paper
    """
    from db.engine import open_database
    from db.stores.promotions import worse_than_starter
    from training import trainer
    from training.store import model_upkeep

    with open_database(database_url(context)) as engine:
        model, current = trainer.train(engine, dataset, recipe)
    if as_json:
        say_json(model_upkeep.summary(model, current))
        return
    identities = model.card["trained_on"]["identities"]
    say(f"Stored model {model.id}: the {recipe} recipe, fitted to {identities:,} identities of {model.dataset}.")
    say_test(model.card.get("test"), model.card.get("starter"))
    if worse_than_starter(model):
        say("It is worse than the starter on this test. More identities, or fewer wrong links, may help.")
    say_whether_current(model.id, current)


def say_whether_current(model_id: int, current_id: int | None) -> None:
    """Say whether a new model is in use, and if not, how to use it."""
    if model_id == current_id:
        say("It is the current model.")
    else:
        kept = "The starter stays in use" if current_id is None else f"Model {current_id} stays current"
        say(f"{kept}. To use this one instead: mobius models promote {model_id}")


def say_test(test: Mapping[str, float] | None, starter: Mapping[str, float] | None = None) -> None:
    """Print a model's results on its test side, beside the starter's."""
    if not test:
        say("The dataset has no test side, so the model is untested.")
        return
    say(f"On {test['identities']:,} unseen identities ({test['pairs']:,} pairs, half of them true):")
    rows = [
        [name, f"{found['accuracy']:.1%}", f"{found['average_precision']:.3f}", f"{found['log_loss']:.3f}"]
        for name, found in (("this model", test), ("the starter", starter))
        if found
    ]
    exact_reuse = ["exact reuse", f"{test['exact_reuse_accuracy']:.1%}", "", ""]
    say_table(["", "accuracy", "average precision", "log loss"], [*rows, exact_reuse])
