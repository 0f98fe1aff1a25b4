"""The evaluate and reproduce commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mobius.commands.options import Json, ModelChoice, Seed, database_url
from mobius.terminal import say, say_json, say_table, tell

if TYPE_CHECKING:
    from training.evaluation.results import Results

app = typer.Typer()
OUT_HELP = "The folder for the report: an HTML page, its numbers as JSON and CSV, and its plots as SVG."
SHOWN = {
    "summary": ("Balanced pairs", ["method", "accuracy", "precision", "recall", "roc_auc"]),
    "linking": ("Linking two lists", ["method", "recall_at_99", "recall_at_95", "average_precision"]),
    "learners": ("Learners", ["learner", "accuracy"]),
}
HEADINGS = {
    "roc_auc": "ROC area",
    "recall_at_99": "recall at 99% precision",
    "recall_at_95": "at 95%",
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
    model: ModelChoice = None,
    scores: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Another method's scores: a table of candidate, priors and score, or of left_id, right_id and score. "
            "May be repeated.",
        ),
    ] = None,
    mistakes: Annotated[
        int, typer.Option(metavar="N", min=0, max=1000, help="List the N worst mistakes of each kind, with usernames.")
    ] = 0,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Test a model beside simple baselines.

    It is tested on balanced pairs, on rare true pairs, and at linking two lists. Identities that it was trained on are
    left out. The report lists no username unless you ask with --mistakes.

    \b
    Examples:
      mobius evaluate --out report
      mobius evaluate people --model starter --scores mine.csv --out report
    """
    from mobius.api.outside_scores import read_scores
    from mobius.api.report_folder import check_folder, write_report
    from training.evaluation.stored import evaluate_stored

    if out:
        check_folder(out)
    elif mistakes and not as_json:
        context.fail("--mistakes lists them in the report. Give --out DIR or --json as well.")
    others = read_scores(scores or [])
    results = evaluate_stored(database_url(context), model, dataset, seed, others, mistakes)
    page = None
    if out:
        from training.reports.evaluation import report

        page = write_report(report(results), out)
    _print(results, page, as_json)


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
    from training.reports.experiments import report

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
    if "model" in about:
        say(f"Model: {about['model']}")
    say("Dataset {name}: {pairs:,} test pairs of {identities:,} identities".format(**about["dataset"], **about["test"]))
    for name, (title, columns) in SHOWN.items():
        if name in results.tables:
            say()
            header = [title, *(HEADINGS.get(column, column.replace("_", " ")) for column in columns[1:])]
            say_table(header, results.tables[name][columns].itertuples(index=False))
    say()
    say(f"Report: {page}" if page else "For intervals, base rates, calibration and plots, add --out DIR.")
