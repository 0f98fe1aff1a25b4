"""Every model that was ever stored, with its test results and what was decided about it, as rows and as a plot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from db.engine import exists, open_database, reading
from db.stores import model_store, promotions
from db.tables.model_schema import ModelHistory

if TYPE_CHECKING:
    from matplotlib.figure import Figure

METRICS = ("log_loss", "average_precision", "accuracy")
MARKERS = {"promoted": ("o", "#1f5fa8"), "refused": ("X", "#c0392b"), "rolled back": ("v", "#b9770e")}


def history(database: str) -> list[dict[str, Any]]:
    """Oldest first. `outcome` is the latest decision on the model, or `stored`.

    `log_loss_change` compares it with the model that was current when retraining made it, on the same identities.
    """
    if not exists(database):
        return []
    with open_database(database) as engine, reading(engine) as connection:
        models = connection.execute(sa.select(ModelHistory).order_by(ModelHistory.model_id)).all()
        decisions, current = promotions.history(connection), model_store.current(connection)
        stored = {model.id for model in model_store.every(connection)}
    outcomes, changes = {}, {}
    for decision in decisions:
        if decision.outcome == "rolled back":
            outcomes[decision.previous_id] = decision.outcome
        elif decision.outcome != "unchanged":
            outcomes[decision.model_id] = decision.outcome
        if decision.figures and (comparisons := decision.figures.get("comparisons")):
            holdout = comparisons[0]["established"] or comparisons[0]["today"]
            loss = holdout and holdout["changes"]["log_loss"]
            changes[decision.model_id] = loss and loss["new"] - loss["old"]
    return [
        {
            "model": model.model_id,
            "created_at": model.created_at,
            "origin": model.origin,
            "recipe": model.recipe,
            "outcome": outcomes.get(model.model_id, "stored"),
            "current": bool(current and current.id == model.model_id),
            "deleted": model.model_id not in stored,
            "training_identities": (model.trained_on or {}).get("identities"),
            **{metric: (model.test or {}).get(metric) for metric in METRICS},
            "log_loss_change": changes.get(model.model_id),
        }
        for model in models
    ]


def plot(models: Sequence[dict[str, Any]]) -> "Figure":
    """The trend of the rows of `history`. A line joins the models that served."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    titles = {
        "log_loss": "Log loss on its own test side (lower is better)",
        "log_loss_change": "Change in log loss from the model before, on the same identities",
        "training_identities": "Training identities",
    }
    figure = Figure(figsize=(7, 7), layout="constrained")
    for axes, (column, title) in zip(figure.subplots(len(titles), sharex=True), titles.items(), strict=True):
        known = [model for model in models if model[column] is not None]
        served = [model for model in known if model["outcome"] in ("promoted", "refitted")]
        axes.plot([model["model"] for model in served], [model[column] for model in served], color="#1f5fa8")
        for outcome in dict.fromkeys(model["outcome"] for model in known):
            points = [(model["model"], model[column]) for model in known if model["outcome"] == outcome]
            marker, colour = MARKERS.get(outcome, ("s", "#777777"))
            axes.scatter(*zip(*points, strict=True), marker=marker, color=colour, label=outcome, zorder=3)
        axes.axhline(0, color="#999999", linewidth=0.8)
        axes.set_title(title, loc="left", fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
    made = {model["model"]: f"{model['model']}\n{model['created_at']:%F}" for model in models}
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(lambda number, _: made.get(number, ""))
    axes.set_xlabel("Model, and the day it was made")
    if figure.axes[0].collections:
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=5, frameon=False)
    return figure
