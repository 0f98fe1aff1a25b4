"""Choosing which links to accept, so that together they meet a precision."""

import numpy as np
from numpy.typing import NDArray

from db.errors import MobiusError

PLAUSIBLE = 0.03  # the least probability worth a person's glance
LIKELY = 0.8  # the least at which a link is accepted, however sure the others are


def check_precision(precision: float) -> None:
    """Refuse a precision that no result could be held to."""
    if not 0 < precision < 1:
        raise MobiusError(f"The precision {precision:g} is not a share between 0 and 1. Give one such as 0.99.")


def accepted_count(
    chances: NDArray[np.float64], precision: float, pairs: NDArray[np.int64] | int = 1, margin: float = 0.0
) -> int:
    """The length of the longest run of falling chances whose mean meets the precision.

    A link counts as the `pairs` of members that it joins. `margin` is how many mistakes earlier links left room for.
    """
    meets = (margin + np.cumsum((chances - precision) * pairs) >= 0) & (chances >= LIKELY)
    meets &= np.diff(chances, append=0) != 0  # equal links stand or fall together
    return int(np.flatnonzero(meets).max(initial=-1)) + 1
