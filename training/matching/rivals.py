"""From likelihood ratios to the odds of each link, when a member seldom has two partners in one list.

Belief propagation lowers a link that has close rivals. Each round also estimates again how many links there are
between each two lists, and within each, which sets the odds of a link before its values are seen.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.runtime.compiled import kernel

UNSEEN = 0.05  # of the true links, those whose values are too unlike to be found
SUREST = 30.0  # the greatest log ratio from which a rival's can still be subtracted in floating point
# However few members are left without a partner, some have none. So the odds of a link before its values are seen
# stay under this many in the longer list's length, and leftovers are not paired off.
HIGHEST_PRIOR = 8.0
ONE_TO_ONE, MANY_TO_ONE, WITHIN = range(3)


class Graph(NamedTuple):
    """Possible links. Those that share a slot are rivals.

    slots      two rows: the slot at each end of each link
    kinds      each link's row in `lists`
    lists      for each two lists: their lengths, the links already settled, and ONE_TO_ONE, MANY_TO_ONE or WITHIN
    triangles  rows of a link, one of its ends, a rival there, that rival's end, and the link between their other ends.
               As far as that third link holds, the two are not rivals
    """

    slots: NDArray[np.int32]
    kinds: NDArray[np.int32]
    lists: NDArray[np.int64]
    triangles: NDArray[np.int32]

    @classmethod
    def between(
        cls, first: NDArray[np.int32], second: NDArray[np.int32], sizes: NDArray[np.int64], settled: int, many: bool
    ) -> "Graph":
        """Between two lists. With `many`, several members of the first may have one partner."""
        other_end = first.max(initial=0) + 1 + np.arange(len(second), dtype=np.int32) if many else second
        lists = np.array([[*sizes, settled, MANY_TO_ONE if many else ONE_TO_ONE]], np.int64)
        return cls(np.stack([first, other_end]), np.zeros(len(first), np.int32), lists, np.zeros((0, 5), np.int32))


def link_odds(
    graph: Graph, log_ratios: NDArray[np.float64], rounds: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The odds of each link, and the estimated number of links of each kind."""
    ratios, (first, second, settled, mode) = np.exp(log_ratios.clip(-SUREST, SUREST)), graph.lists.T
    most = np.where(mode == MANY_TO_ONE, first, np.minimum(first, second))
    found = np.maximum(settled, np.where(mode == WITHIN, 0.01, 0.3) * most)
    free, odds = np.ones((2, len(ratios))), np.empty_like(ratios)
    room = np.empty(graph.slots.max(initial=0) + 1), np.zeros_like(ratios), np.empty(len(found))
    for _ in range(rounds):
        # Half a link and half a lone member are assumed, which is all that a list of one row has to go on.
        links = (found + 0.5) / (1 - UNSEEN)
        others = np.select([mode == WITHIN, mode == MANY_TO_ONE], [second / 2, second], second - found + 0.5)
        priors = links / np.where(mode == WITHIN, first, first - found + 0.5).clip(0.5) / others.clip(0.5)
        priors = np.minimum(
            priors, HIGHEST_PRIOR / np.where(mode == MANY_TO_ONE, second, np.maximum(first, second)).clip(1)
        )
        _propagate(graph, ratios, priors, free, odds, *room)
        found = np.minimum(settled + room[2], most)
    return odds, links


@kernel
def _propagate(
    graph: Graph,
    ratios: NDArray[np.float64],
    priors: NDArray[np.float64],
    free: NDArray[np.float64],
    odds: NDArray[np.float64],
    totals: NDArray[np.float64],
    allies: NDArray[np.float64],
    found: NDArray[np.float64],
) -> None:
    """One round. `free[end, k]` is the chance that no rival takes that end of link `k`."""
    slots, kinds, _, triangles = graph
    at = np.uint32  # a signed index is tested for being negative
    for k in range(len(ratios)):
        odds[k] = ratios[k] * priors[at(kinds[k])]
    for end in range(2):
        for slot in range(len(totals)):
            totals[slot] = 0
        for k in range(len(ratios)):
            totals[at(slots[0, k])] += odds[k] * free[1, k]
            totals[at(slots[1, k])] += odds[k] * free[0, k]
        own, far, ends = free[end], free[1 - end], slots[end]
        for t in range(len(triangles)):
            if triangles[t, 1] == end:
                rival, third = triangles[t, 2], odds[triangles[t, 4]]
                allies[triangles[t, 0]] += odds[rival] * free[1 - triangles[t, 3], rival] * third / (1 + third)
        for k in range(len(ratios)):
            own[k] = 1 / (1 + max(totals[at(ends[k])] - odds[k] * far[k] - allies[k], 0.0))
            allies[k] = 0
    for kind in range(len(found)):
        found[kind] = 0
    for k in range(len(ratios)):
        odds[k] *= free[0, k] * free[1, k]
        found[at(kinds[k])] += odds[k] / (1 + odds[k])
