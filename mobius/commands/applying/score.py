"""The score command."""

from pathlib import Path
from typing import Annotated

import typer

from labeling.counts import counted
from labeling.datasets import SEPARATOR
from mobius.commands.options import Cluster, Encoding, Json, ModelChoice, database_url
from mobius.terminal import say, say_json

app = typer.Typer()
CAUTION = "A score is evidence, never proof."


@app.command()
def score(
    context: typer.Context,
    candidate: Annotated[str | None, typer.Argument(metavar="CANDIDATE", help="The username in question.")] = None,
    priors: Annotated[
        list[str] | None, typer.Argument(metavar="PRIOR", help="Usernames that one owner is known to have.")
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table with the columns candidate and priors (joined by |).")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to write the scored table.")] = None,
    prior: Annotated[
        float, typer.Option(metavar="CHANCE", help="The chance of one owner before the usernames are seen.")
    ] = 0.5,
    model: ModelChoice = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Weigh whether usernames have one owner.

    One pair is explained. A table keeps its rows and columns, and gains weight and probability; your own columns of
    those names become input_weight and input_probability. A value may also be a profile's URL or an address. The weight
    is in bits: 0 is no evidence, and each bit doubles the odds. A score is evidence, never proof.

    \b
    Examples:
      mobius score isears ivan.sears
      mobius score isears ivan.sears ivansears84 --prior 0.001
      mobius score --pairs pairs.csv --out scored.csv
    """
    if candidate is not None and priors and not (pairs or out or cluster):
        _score_pair(database_url(context), model, candidate, priors, prior, json)
    elif pairs and out and candidate is None:
        _score_table(database_url(context), model, pairs, out, prior, cluster, encoding, json)
    else:
        context.fail("Give a candidate and at least one prior, or else --pairs FILE --out FILE.")


def _score_pair(url: str, choice: str | None, candidate: str, priors: list[str], prior: float, json: bool) -> None:
    from training.recipes.model import probability
    from training.scoring.typed_pairs import TypedPairs
    from training.store.model_choice import choose

    pair = TypedPairs.from_lists([candidate], [SEPARATOR.join(priors)])
    chosen = choose(url, choice)
    weights = pair.weights(chosen.model)
    weight, chance, why = float(weights[0]), float(probability(weights, prior)[0]), pair.explain(chosen.model)[0]
    if json:
        figures = {"weight": weight, "probability": chance, "prior": prior}
        say_json({"candidate": candidate, "priors": priors, **figures, "why": why, "model": chosen.name})
        return
    say(f"Weight:      {weight:+.1f} bits, {_in_words(weight)}")
    say(f"Probability: {_percent(chance)}, assuming a prior of {prior:g} (set another with --prior)")
    say(f"Why:         {why}")
    say(f"Model:       {chosen.name}")
    say(CAUTION)


def _score_table(
    url: str,
    choice: str | None,
    pairs: Path,
    out: Path,
    prior: float,
    cluster: str | None,
    encoding: str | None,
    json: bool,
) -> None:
    from mobius.api.score_file import score_file
    from training.store.model_choice import choose

    chosen = choose(url, choice)
    count = score_file(chosen.model, pairs, out, prior, cluster, encoding)
    if json:
        say_json({"pairs": count, "out": out, "prior": prior, "model": chosen.name})
        return
    say(f"Wrote {counted(count, 'scored pair')} to {out}, assuming a prior of {prior:g}.")
    say(f"Model: {chosen.name}")
    say(CAUTION)


def _in_words(weight: float) -> str:
    if abs(weight) < 1:
        return "hardly any evidence either way"
    times = "over a million" if abs(weight) >= 20 else f"about {float(f'{2 ** abs(weight):.2g}'):,.7g}"
    return f"{times} times likelier from {'one owner than from two' if weight > 0 else 'two owners than from one'}"


def _percent(chance: float) -> str:
    """Never rounded to certainty."""
    return "over 99.99%" if chance > 0.9999 else "under 0.01%" if chance < 0.0001 else f"{chance:.2%}"
