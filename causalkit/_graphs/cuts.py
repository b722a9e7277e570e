"""The fewest nodes whose removal parts two others in an undirected graph.

By Menger's theorem, that is as many as there are routes between the two that share no node.
Routes are added one at a time, rerouting earlier ones where that helps (Ford and Fulkerson 1956).
So that only one route passes through node i, it has a way in, step 2i, and a way out, 2i + 1.
"""

from collections.abc import Sequence

from causalkit._graphs.bitsets import as_bits, members


def smallest_cut(
    neighbours: Sequence[int], source: int, target: int, most: int, uncuttable: int = 0
) -> int | None:
    """A smallest cut, as bits, or None if it needs more than `most` nodes."""
    feeders: dict[int, list[int]] = {}  # for each node, the nodes from which routes enter it
    for _ in range(most + 1):
        came_from = _search(neighbours, feeders, source, target, uncuttable)
        if 2 * target not in came_from:
            return as_bits(i for i in feeders if 2 * i in came_from and 2 * i + 1 not in came_from)
        step = 2 * target
        while step != 2 * source + 1:
            here, (there, was_leaving) = step // 2, divmod(came_from[step], 2)
            if here != there and was_leaving:
                feeders.setdefault(here, []).append(there)
            elif here != there:
                feeders[there].remove(here)
            step = came_from[step]
    return None


def _search(
    neighbours: Sequence[int],
    feeders: dict[int, list[int]],
    source: int,
    target: int,
    uncuttable: int,
) -> dict[int, int]:
    """Where one more route could go, each step with the step before it."""
    came_from = {2 * source + 1: -1}
    entered = 1 << source
    todo = [2 * source + 1]
    for step in todo:
        node, leaving = divmod(step, 2)
        if leaving:
            new = neighbours[node] & ~entered & ~(1 << node)
            entered |= new
            onward = [2 * other for other in members(new)]
            if feeders.get(node):
                onward.append(step - 1)  # back against a route, to send it another way
        else:
            onward = [2 * other + 1 for other in feeders.get(node, ())]
            if not onward or uncuttable >> node & 1:
                onward.append(step + 1)
        for other in onward:
            if other not in came_from:
                came_from[other] = step
                todo.append(other)
        if 2 * target in came_from:
            break
    return came_from
