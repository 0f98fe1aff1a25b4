"""The train command."""

from collections.abc import Mapping
from typing import Annotated, Literal

import typer

from mobius.commands.options import Json, database_url
from mobius.terminal import say, say_json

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
    say_test(model.card.get("test"))
    say_whether_current(model.id, current)


def say_whether_current(model_id: int, current_id: int) -> None:
    """Say whether a new model is in use, and if not, how to use it."""
    if model_id == current_id:
        say("It is the current model.")
    else:
        say(f"Model {current_id} stays current. To use this one instead: mobius models promote {model_id}")


def say_test(test: Mapping[str, float] | None) -> None:
    """Print a model's results on its test side."""
    if not test:
        say("The dataset has no test side, so the model is untested.")
        return
    say(f"On {test['identities']:,} unseen identities ({test['pairs']:,} pairs, half of them true):")
    say(f"  accuracy           {test['accuracy']:.1%}, beside {test['exact_reuse_accuracy']:.1%} for exact reuse")
    say(f"  average precision  {test['average_precision']:.3f}")
    say(f"  log loss           {test['log_loss']:.3f}")
