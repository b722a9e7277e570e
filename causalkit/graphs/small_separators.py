"""A smallest separator for every pair of observed nodes that a few nodes can separate."""

from collections.abc import Iterator

from causalkit.graphs.bitsets import members, moral_neighbours
from causalkit.graphs.independencies import minimal_separators
from causalkit.graphs.numbered import Numbered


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
            if separator.bit_count() > 2:
                smaller = _smallest_cut(dag, earlier, later, min(most, separator.bit_count() - 1))
                separator = smaller or separator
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


def _smallest_cut(dag: Numbered, source: int, target: int, most: int) -> int | None:
    """A smallest separator, or None if it needs more than `most` nodes.

    By Menger's theorem its size is the number of routes through the moral graph that share no
    observed node. Each node is split into a way in (2 i) and a way out (2 i + 1), and routes are
    added one at a time, rerouting earlier ones where that helps (Ford and Fulkerson 1956).
    """
    within = members(dag.ancestors[source] | dag.ancestors[target])
    neighbours = moral_neighbours(([node, *dag.parents[node]] for node in within), len(dag.names))
    routes: dict[int, list[int]] = {}  # for each node, the nodes from which routes enter it
    for _ in range(most + 1):
        came_from = _search(neighbours, dag.latent, routes, source, target)
        if 2 * target not in came_from:
            return sum(
                1 << node
                for node in routes
                if 2 * node in came_from and 2 * node + 1 not in came_from
            )
        step = 2 * target
        while step != 2 * source + 1:
            before = came_from[step]
            if before // 2 != step // 2:
                if before % 2:
                    routes.setdefault(step // 2, []).append(before // 2)
                else:
                    routes[before // 2].remove(step // 2)
            step = before
    return None


def _search(
    neighbours: list[int], latent: int, routes: dict[int, list[int]], source: int, target: int
) -> dict[int, int]:
    """Where one more route could go, each step with the step before it."""
    came_from = {2 * source: -1, 2 * source + 1: -1}
    entered = 1 << source
    todo = [2 * source + 1]
    for step in todo:
        node, leaving = divmod(step, 2)
        if leaving:
            new = neighbours[node] & ~entered
            entered |= new
            onward = [2 * other for other in members(new)]
        elif node == target:
            break
        else:
            onward = [2 * other + 1 for other in routes.get(node, ())]
            if not onward or latent >> node & 1:
                onward.append(step + 1)
        for other in onward:
            if other not in came_from:
                came_from[other] = step
                todo.append(other)
    return came_from
