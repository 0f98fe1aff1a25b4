"""The names of the 414 features in column order, each with the behaviour that it captures."""

from training.features.behaviours import (
    alphabet,
    dictionary,
    keyboard,
    language,
    likelihood,
    memory,
    modification,
    similarity,
)
from training.features.prior_statistics import STATISTICS

OF_NAME = memory.OF_NAME | dictionary.OF_NAME | keyboard.OF_NAME | language.OF_NAME | alphabet.OF_NAME
SUMMARISED = {f"priors_{value}": behaviour for value, behaviour in OF_NAME.items()} | modification.OF_COMPARISON

BEHAVIOURS: dict[str, str] = {
    **{f"candidate_{value}": behaviour for value, behaviour in OF_NAME.items()},
    **{f"{value}_{statistic}": behaviour for statistic in STATISTICS for value, behaviour in SUMMARISED.items()},
    **memory.OF_PAIR,
    **similarity.OF_PAIR,
    **likelihood.OF_PAIR,
}
NAMES = tuple(BEHAVIOURS)
COLUMNS = {name: column for column, name in enumerate(NAMES)}
