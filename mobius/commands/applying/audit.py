"""The audit command."""

from dataclasses import asdict
from typing import Annotated

import typer

from labeling.counts import counted
from mobius.commands.options import Json, ModelChoice, database_url
from mobius.terminal import say, say_json, say_table

app = typer.Typer()
CROWDS = {"thousand": 1_000, "million": 1_000_000}
CAVEAT = (
    "These are a model's estimates from spelling alone, and nothing was looked up.",
    "A name that it misses can still be linked by a person, a picture, a bio or a friend.",
)


@app.command()
def audit(
    context: typer.Context,
    usernames: Annotated[list[str], typer.Argument(metavar="USERNAME...", help="Your own usernames, or profile URLs.")],
    model: ModelChoice = None,
    json: Json = False,
) -> None:
    """See how far your own usernames give you away.

    Shows how rare each is, whether someone who knows the others would pick it out of a thousand or a million
    strangers, and which pairs are alike and why. It looks nothing up and stores nothing.

    \b
    Examples:
      mobius audit isears ivan.sears84 sraesnavi
    """
    from training.scoring import linkability
    from training.store.model_choice import choose

    chosen = choose(database_url(context), model)
    exposures, pairs = linkability.audit(chosen.model, usernames)

    def picked(weight: float) -> dict[str, bool]:
        return {f"picked_out_of_a_{name}": linkability.is_picked_out(weight, size) for name, size in CROWDS.items()}

    def crowd(weight: float) -> str:
        sizes = [f"a {name}" for name, size in CROWDS.items() if linkability.is_picked_out(weight, size)]
        return f"out of {sizes[-1]}" if sizes else "not by this model"

    if json:
        names = [asdict(each) | picked(each.weight) for each in exposures]
        ends = [{"first": usernames[pair.first], "second": usernames[pair.second]} for pair in pairs]
        weighed = [asdict(pair) | named | picked(pair.weight) for pair, named in zip(pairs, ends, strict=True)]
        say_json({"usernames": names, "pairs": weighed, "model": chosen.name})
        return
    columns = ["Username", "Strangers who have it", "Picked out if reused", "Picked out from your others"]
    rows = [
        [each.username, _rarity(each.one_in), crowd(each.weight_if_reused), crowd(each.weight)] for each in exposures
    ]
    shown = len(columns) if pairs else -1
    say_table(columns[:shown], [row[:shown] for row in rows])
    alike = [pair for pair in pairs if pair.weight >= linkability.NOTABLE_BITS]
    for pair in alike:
        is_enough = linkability.is_picked_out(pair.weight, CROWDS["thousand"])
        verdict = "give each other away" if is_enough else "hint at each other"
        say()
        say(f"{usernames[pair.first]} and {usernames[pair.second]} {verdict} ({pair.weight:+.0f} bits)")
        say(f"  {pair.why}")
    say()
    if len(pairs) > len(alike):
        rest = counted(len(pairs) - len(alike), "other pair" if alike else "pair")
        say(f"The model finds little or no likeness in {rest}.")
    for line in (*CAVEAT, f"Model: {chosen.name}"):
        say(line)


def _rarity(one_in: int | None) -> str:
    if one_in is None:
        return "many: a role or a number"
    return f"about one in {one_in // 10**6:,} million" if one_in >= 10**6 else f"about one in {one_in:,}"
