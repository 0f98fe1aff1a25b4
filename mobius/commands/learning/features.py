"""The features command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from labeling.counts import counted
from mobius.commands.options import Cluster, Encoding, Json, ModelChoice, database_url
from mobius.terminal import say, say_json

app = typer.Typer()


@app.command()
def features(
    context: typer.Context,
    pairs: Annotated[
        Path, typer.Argument(metavar="PAIRS", help="A table with the columns candidate and priors (joined by |).")
    ],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to write the features. Parquet is by far the quickest.")
    ],
    set_name: Annotated[
        Literal["paper", "all"],
        typer.Option("--set", help="The paper's 414 features, or the default recipe's as well."),
    ] = "paper",
    model: ModelChoice = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Compute the features of pairs of usernames.

    The output has a row for each pair, in order, and a column for each feature. The paper's features need no model.
    The default recipe's come from the chosen model if it is of that recipe, and otherwise from the starter.

    \b
    Examples:
      mobius features pairs.csv --out features.parquet
      mobius features pairs.csv --out features.csv --set all
    """
    from mobius.api.feature_tables import featurize_file
    from mobius.tables import check_output
    from training.scoring.feature_sets import feature_set
    from training.store.model_choice import STARTER, choose

    check_output(out, [pairs])
    used = [choose(database_url(context), model)] if model or set_name == "all" else []
    chosen = feature_set(set_name, used[0].model if used else None)
    if set_name == "all" and used[0].model.recipe != "default":
        used.append(choose(None, STARTER))
    count = featurize_file(chosen, pairs, out, cluster, encoding)
    models = " and ".join(each.name for each in used) or None
    if json:
        say_json({"pairs": count, "features": len(chosen.names), "set": set_name, "out": out, "model": models})
        return
    say(f"Wrote {len(chosen.names)} features of {counted(count, 'pair')} to {out}.")
    if models:
        say(f"Model: {models}")
