"""One run of retraining. A step writes only at its end, in one transaction, so the run may die at any point."""

import logging
import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import pandas as pd
import sqlalchemy as sa

from db.engine import reading, writing
from db.stores import model_store, promotions
from db.stores.model_store import Stored
from db.stores.promotions import RETRAIN, Decided, decisions
from labeling.datasets import building, frozen
from labeling.datasets.frozen import Dataset
from labeling.datasets.selection import Selection, needs_sample
from labeling.intake.suspects import suspects
from training.retraining.model_comparison import MAX_IDENTITIES, TrainedModel, compare
from training.retraining.snapshot import OvertakenError, Snapshot
from training.store import model_choice, model_upkeep
from training.trainer import MIN_IDENTITIES, Fitted, fit_and_test

log = logging.getLogger(__name__)
SAMPLE = 100_000  # identities, well past the point where the learning curve flattens
NOTHING_NEW = "There are no new links to learn from."


@dataclass(frozen=True)
class Result:
    """`outcome` is promoted, refused or unchanged. `model` was fitted. No `current` one means the starter."""

    outcome: str
    reason: str
    model: int | None
    current: int | None
    figures: dict[str, Any] | None
    suspect_runs: list[dict[str, Any]] = field(default_factory=list)


def retrain(engine: sa.Engine) -> Result:
    """Fit a model to today's links, and make it the current one unless it is worse."""
    while True:
        with reading(engine) as connection:
            start = Snapshot.take(connection)
        try:
            if not (start.current and start.current.awaits_refit):
                result = _repeat(start) or _decide(engine, start)
                with reading(engine) as connection:
                    return replace(result, suspect_runs=suspects(connection))
            _refit(engine, start, start.current)
        except OvertakenError:
            log.warning("Another command changed the models or forgot accounts meanwhile. Starting over.")


def _refit(engine: sa.Engine, start: Snapshot, old: Stored) -> None:
    with reading(engine) as connection:
        start.confirm(connection)
        dataset = frozen.read(connection, old.dataset)
    if dataset.pairs.loc[dataset.pairs["side"] == "train", "identity"].nunique() < MIN_IDENTITIES:
        dataset = _draw(engine, old)  # or the model that must go could never be replaced
    fitted = fit_and_test(dataset, old.recipe)
    with writing(engine) as connection:
        start.confirm(connection)
        _save_if_new(connection, dataset)
        decision = promotions.replace(connection, old, fitted.store(connection, old.origin))
    log.warning("%s It is deleted, and model %s was fitted without them.", decision.reason, decision.model_id)


def _repeat(start: Snapshot) -> Result | None:
    """The last run's answer, if nothing has happened since."""
    last = start.decision
    if not last or last.links_version != start.links_version:
        return None
    if last.outcome == "promoted":
        return Result("unchanged", NOTHING_NEW, None, last.model_id, None)
    return _result(last)


def _decide(engine: sa.Engine, start: Snapshot) -> Result:
    with reading(engine) as connection:
        if start.current and _dataset_of(connection, start.current).get("links_version") == start.links_version:
            return Result("unchanged", NOTHING_NEW, None, start.current.id, None)
    dataset = _draw(engine, start.current)
    about: dict[str, Any] = {"digest": dataset.digest, "links_version": start.links_version}
    with reading(engine) as connection:
        start.confirm(connection)
        settled = _settled(connection, start.current, dataset.digest) if start.current else None
        olds = {} if settled else {model.id: _trained_model(connection, model) for model in start.baselines}
    if settled:
        with writing(engine) as connection:
            start.confirm(connection)
            return _result(promotions.record(connection, RETRAIN, **settled, **about))

    fitted = fit_and_test(dataset, start.current.recipe if start.current else "default")
    objection, figures = _compare(olds, fitted, dataset)
    with writing(engine) as connection:
        start.confirm(connection)
        _save_if_new(connection, dataset)
        details: dict[str, Any] = {"model_id": fitted.store(connection, RETRAIN), "figures": figures, **about}
        if objection:
            details |= {"previous_id": start.baselines[0].id, "reason": objection}
            decision = promotions.record(connection, RETRAIN, "refused", **details)
        elif not start.current and promotions.worse_than_starter(model_store.get(connection, details["model_id"])):
            reason = f"Model {details['model_id']} was fitted, but is no better than the starter."
            decision = promotions.record(connection, RETRAIN, "unchanged", reason=reason, **details)
        else:
            reason = f"It is no worse than model {start.current.id}." if start.current else "It is the first model."
            decision = promotions.promote(connection, by=RETRAIN, reason=reason, **details)
        model_upkeep.prune(connection)
    return _result(decision)


def _dataset_of(connection: sa.Connection, model: Stored | None) -> dict[str, Any]:
    """The summary of a model's dataset. An imported model's is not here."""
    return next((found for found in frozen.summaries(connection) if model and found["name"] == model.dataset), {})


def _draw(engine: sa.Engine, current: Stored | None) -> Dataset:
    """Today's links, selected and split as the current model's dataset was, and sampled if there are many."""
    with reading(engine) as connection:
        like = _dataset_of(connection, current)
        selection = Selection.from_json(like.get("selection") or {})
        if not selection.sample and needs_sample(connection, SAMPLE):
            selection = replace(selection, sample=SAMPLE)
    options = {name: like[name] for name in ("seed", "test_share") if like.get(name)}
    dataset = building.draw(engine, "auto", selection, **options)
    return replace(dataset, name=f"auto-{dataset.digest[:12]}")


def _save_if_new(connection: sa.Connection, dataset: Dataset) -> None:
    if all(stored["name"] != dataset.name for stored in frozen.summaries(connection)):
        frozen.save(connection, dataset, automatic=True)


def _settled(connection: sa.Connection, current: Stored, digest: str) -> dict[str, Any] | None:
    """The decision to record, if this dataset has had its answer already."""
    unchanged = {"outcome": "unchanged", "previous_id": current.id}
    if digest == promotions.dataset_digest(connection, current):
        return unchanged | {"reason": NOTHING_NEW}
    if choice := promotions.set_aside(connection, digest):
        return unchanged | {
            "reason": f"Model {choice.previous_id} was set aside by hand, and the links are as it had them."
        }
    same = (decisions.c.outcome == "refused", decisions.c.digest == digest, decisions.c.previous_id == current.id)
    if refusal := promotions.latest(connection, *same):
        return {name: getattr(refusal, name) for name in ("outcome", "model_id", "previous_id", "reason", "figures")}
    return None


def _trained_model(connection: sa.Connection, row: Stored) -> TrainedModel:
    """The model with its test side, of which a very large one gives only every n-th identity."""
    test = None
    if dataset := _dataset_of(connection, row):
        step = max(math.ceil(dataset["identities"] * dataset["test_share"] / MAX_IDENTITIES), 1)
        parts = (_test_side(part.to_pandas()) for part in frozen.parts(connection, row.dataset))
        test = pd.concat([part[part["identity"] % step == 0] for part in parts], ignore_index=True)
    return TrainedModel(model_choice.stored(connection, row).model, model_store.accounts_of(connection, row.id), test)


def _test_side(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs[pairs["side"] == "test"]


def _compare(olds: dict[int, TrainedModel], fitted: Fitted, dataset: Dataset) -> tuple[str | None, dict[str, Any]]:
    """Why the new model must not be promoted, if it must not, and the metrics to store."""
    log.info("Comparing the new model with the current one")
    new = TrainedModel(fitted.model, fitted.accounts, _test_side(dataset.pairs))
    found = {old_id: compare(old, new, dataset.seed) for old_id, old in olds.items()}
    objections = (f"Beside model {old_id}, {one.objection}." for old_id, one in found.items() if one.objection)
    comparisons = [{"model": old_id, **asdict(one)} for old_id, one in found.items()]
    results = {part: fitted.model.card.get(part) for part in ("test", "starter")}
    return next(objections, None), results | {"comparisons": comparisons}


def _result(decision: Decided) -> Result:
    current = decision.model_id if decision.outcome == "promoted" else decision.previous_id
    return Result(decision.outcome, decision.reason, decision.model_id, current, decision.figures)
