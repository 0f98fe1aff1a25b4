"""The retrain command."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import typer

from mobius.commands.learning.train import say_test
from mobius.commands.options import Json, database_url
from mobius.commands.suspect_runs import warn_of
from mobius.terminal import say, say_json, say_table, tell

app = typer.Typer()
REFUSED = 3
HOLDOUTS = {"established": "from before", "today": "of today"}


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
    elif result.current is None:
        say(f"{result.reason} The starter stays in use. To use it anyway: mobius models promote {result.model}")
    elif result.figures:
        say(f"{result.outcome.capitalize()} model {result.model}. {result.reason}")
        _say_comparisons(result.figures)
    else:
        say(f"Nothing to do. {result.reason} Model {result.current} stays current.")
    warn_of(result.suspect_runs)
    if result.outcome == "refused":
        tell(
            f"Model {result.model} was refused, and model {result.current} stays current. Find the bad run in "
            f"`mobius stats` and `mobius exclude` it, or overrule with `mobius models promote {result.model}`."
        )
        raise typer.Exit(REFUSED)


def _say_comparisons(figures: Mapping[str, Any]) -> None:
    if not (comparisons := figures["comparisons"]):
        say_test(figures["test"], figures.get("starter"))
    rows = [
        [f"model {comparison['model']}", f"{holdout['identities']:,} {words}"]
        + [f"{change['old']:.3f} -> {change['new']:.3f}" for change in holdout["changes"].values()]
        for comparison in comparisons
        for name, words in HOLDOUTS.items()
        if (holdout := comparison[name])
    ]
    if rows:
        say_table(["beside", "unseen identities", "log loss", "average precision"], rows)
    for comparison in comparisons:
        if not (newcomers := comparison["newcomers"])["vote"]:
            say(
                f"{newcomers['identities']:,} new identities were left out: model {comparison['model']} tells "
                f"their true pairs from false ones with an AUC of {newcomers['auc']:.2f}; chance gives 0.5."
            )
        if not comparison["overlap_known"]:
            say(f"Model {comparison['model']} was imported, so it may have been trained on some of these identities.")
