"""A smallest separator for every pair of observed nodes that a few nodes can separate."""

from collections.abc import Iterator

from causalkit._graphs.bitsets import members, moral_neighbours
from causalkit._graphs.cuts import smallest_cut
from causalkit._graphs.independencies import minimal_separators
from causalkit._graphs.numbered import Numbered


def small_separators(dag: Numbered, most: int) -> Iterator[tuple[int, int, int]]:
    """`(earlier, later, separator)` for each pair that `most` nodes or fewer separate."""
    size = len(dag.names)
    seen = sorted(members(((1 << size) - 1) & ~dag.latent), key=dag.names.__getitem__)
    unsettled = {later: ((1 << later) - 1) & ~dag.latent for later in seen}

    # Sets of no node or one are few enough to try in turn, on all pairs at once.
    for given in [0, *(1 << node for node in seen if most > 0)]:
        connected = _connected(dag, given)
        for later, pending in unsettled.items():
            if apart := pending & ~(connected[later] | given):
                unsettled[later] ^= apart
                yield from ((earlier, later, given) for earlier in members(apart))
    if most < 2:
        return
    for earlier, later, separator in minimal_separators(dag):
        if unsettled[later] >> earlier & 1:
            to_beat = min(separator.bit_count(), most + 1)
            if to_beat > 2:  # no single node separates this pair
                separator = _smallest_separator(dag, earlier, later, to_beat - 1) or separator
            if separator.bit_count() <= most:
                yield earlier, later, separator


def _connected(dag: Numbered, given: int) -> list[int]:
    """For each node, the nodes d-connected to it when `given`, no node or one, is held fixed."""
    size = len(dag.names)
    fixed = given.bit_length() - 1
    connected = [0] * size
    for node in reversed(range(size)):  # first its descendants
        if node != fixed:
            connected[node] = 1 << node
            for child in dag.children[node]:
                connected[node] |= connected[child]
    inside = dag.ancestors[fixed] if given else 0
    # Fixing a node connects all its ancestors, and so whatever descends from them.
    above = members(inside & ~given)
    joined = 0
    for node in above:
        joined |= connected[node]
    for node in above:
        connected[node] = joined
    for node in range(size):  # then whatever its parents are connected to
        if node != fixed:
            for parent in dag.parents[node]:
                connected[node] |= connected[parent]
    if given:
        connected[fixed] = -1  # no claim is about the node that is held fixed
    return connected


def _smallest_separator(dag: Numbered, a: int, b: int, most: int) -> int | None:
    within = members(dag.ancestors[a] | dag.ancestors[b])
    neighbours = moral_neighbours(([node, *dag.parents[node]] for node in within), len(dag.names))
    return smallest_cut(neighbours, a, b, most, uncuttable=dag.latent)
