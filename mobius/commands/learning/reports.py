"""The evaluate and reproduce commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mobius.commands.options import Encoding, Json, Seed, database_url
from mobius.terminal import say, say_json, say_table, tell

if TYPE_CHECKING:
    from training.evaluation.findings import Results

app = typer.Typer()
OUT_HELP = "The folder for the report: an HTML page, its numbers as JSON, CSV and LaTeX, and its plots as SVG and PDF."
SHOWN = {
    "summary": ("Balanced pairs", ["method", "accuracy", "precision", "recall", "roc_auc"]),
    "linking": ("Linking two lists", ["method", "recall_at_99", "recall_at_95", "average_precision"]),
    "ranking": ("Ranking the partner", ["method", "hit_at_1", "hit_at_5", "hit_at_10", "mrr"]),
    "learners": ("Learners", ["learner", "accuracy"]),
}
HEADINGS = {
    "roc_auc": "ROC area",
    "recall_at_99": "recall at 99% precision",
    "recall_at_95": "at 95%",
    "mrr": "MRR",
}


@app.command()
def evaluate(
    context: typer.Context,
    dataset: Annotated[
        str | None,
        typer.Argument(
            metavar="[DATASET]", help="The dataset to test on. [default: the model's own, or else the newest]"
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help=OUT_HELP)] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            metavar="ID|FILE",
            help="A stored model, a model file or starter. May be repeated. [default: the current model]",
        ),
    ] = None,
    recipe: Annotated[
        list[str] | None,
        typer.Option(metavar="default|paper", help="A recipe to fit to each training side. May be repeated."),
    ] = None,
    scores: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Another method's scores: a table of candidate, priors and score, or of left_id, right_id and score. "
            "May be repeated.",
        ),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(metavar="N", help="Cross-validate by identity, in place of the dataset's split.")
    ] = None,
    sites: Annotated[
        str | None, typer.Option(metavar="FROM,TO", help="Know the username on one site, and find it on the other.")
    ] = None,
    mistakes: Annotated[
        int, typer.Option(metavar="N", min=0, max=1000, help="List the N worst mistakes of each kind, with usernames.")
    ] = 0,
    encoding: Encoding = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Test models and other methods beside simple baselines.

    Each is tested on balanced pairs, on rare true pairs, and at linking two lists. Identities that a model was trained
    on are left out. The report lists no username unless you ask with --mistakes.

    \b
    Examples:
      mobius evaluate --out report
      mobius evaluate people --model starter --model 1 --scores mine.csv --out report
      mobius evaluate people --recipe default --recipe paper --folds 5 --sites github,twitter
    """
    from mobius.api.evaluation_result import Evaluation
    from mobius.api.outside_scores import read_scores
    from training.evaluation.stored import evaluate_stored
    from training.store.model_choice import choose

    if out:
        from mobius.api.report_folder import check_folder

        check_folder(out)
    elif mistakes and not as_json:
        context.fail("--mistakes lists them in the report. Give --out DIR or --json as well.")
    url, outside = database_url(context), read_scores(list(dict.fromkeys(scores or [])), encoding)
    models = [choose(url, choice) for choice in dict.fromkeys(model or [])]
    results = evaluate_stored(
        url, dataset, models, recipe or [], {}, outside, sites=sites, folds=folds, seed=seed, mistakes=mistakes
    )
    _print(results, Evaluation(results.about, results.tables).save(out) if out else None, as_json)


@app.command()
def reproduce(
    context: typer.Context,
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="The dataset to learn from and test on.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help=OUT_HELP)],
    shuffle_labels: Annotated[
        bool, typer.Option("--shuffle-labels", help="Run a control, in which every method should fall to chance.")
    ] = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Run the paper's experiments on a dataset.

    They compare baselines and seven learners, rank the 414 features, and vary the number of priors, of features and of
    training identities. No model is stored.

    \b
    Example:
      mobius reproduce people --out report
    """
    from db.engine import open_database
    from labeling.datasets import frozen
    from mobius.api.report_folder import check_folder, write_report
    from training.evaluation.experiments import reproduce as experiments
    from training.reports.experiments_report import report

    check_folder(out)
    with open_database(database_url(context)) as engine:
        loaded = frozen.load(engine, dataset)
    results = experiments.reproduce(loaded, seed=seed, shuffle_labels=shuffle_labels)
    _print(results, write_report(report(results), out), as_json)


def _print(results: "Results", page: Path | None, as_json: bool) -> None:
    about = results.about
    for note in about["notes"]:
        tell(note)
    if as_json:
        say_json({**results.document(), "report": page})
        return
    for name, model in about.get("models", {}).items():
        say(f"{name}: {model}")
    say("Dataset {name}: {pairs:,} test pairs of {identities:,} identities".format(**about["dataset"], **about["test"]))
    if about["sites"]:
        say("From {} to {}".format(*about["sites"]))
    if about["folds"]:
        say(f"Mean ± standard deviation over {about['folds']} folds")
    for name, (title, columns) in SHOWN.items():
        if name in results.tables:
            say()
            header = [
                title,
                *(HEADINGS.get(column, column.replace("_at_", "@").replace("_", " ")) for column in columns[1:]),
            ]
            rows = results.tables[name].to_dict("records")
            say_table(header, ([_shown(row, column) for column in columns] for row in rows))
    say()
    say(f"Report: {page}" if page else "For intervals, paired differences, calibration and plots, add --out DIR.")


def _shown(row: dict[Any, Any], column: str) -> object:
    return f"{row[column]:.3f} ± {row[f'{column}_sd']:.3f}" if f"{column}_sd" in row else row[column]
