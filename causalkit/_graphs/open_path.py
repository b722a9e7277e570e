"""One open path, found without listing the others."""

from collections.abc import Iterable, Set

import networkx as nx

from causalkit._graphs.ancestry import ancestors
from causalkit._graphs.checks import by_name
from causalkit._graphs.paths import Trail, unwind


def open_backdoor_path(
    g: nx.DiGraph, treatment: str, outcome: str, z: Iterable[str]
) -> list[str] | None:
    """The first of `backdoor_paths` that z leaves open, or None. The caller checks the input.

    >>> g = nx.DiGraph([("c", "t"), ("c", "y"), ("t", "y")])
    >>> open_backdoor_path(g, "t", "y", []), open_backdoor_path(g, "t", "y", ["c"])
    (['t', 'c', 'y'], None)
    """
    return open_path(g, treatment, g._pred[treatment], outcome, set(z))


def open_path(
    g: nx.DiGraph, start: str, first_steps: Iterable[str], end: str, z: Set[str]
) -> list[str] | None:
    """A shortest open path from start to end whose second node is one of `first_steps`.

    Whether a path may go on from a node depends only on whether it came in by an arrowhead
    (Shachter 1998), so a breadth-first search visits each node at most twice.
    """
    opened = ancestors(g, z)
    queue: list[tuple[Trail, bool]] = []
    seen = {(start, True), (start, False)}

    def extend(trail: Trail, steps: Iterable[str]) -> None:
        for step in by_name(steps):
            by_arrowhead = step in g._succ[trail[0]]
            if (step, by_arrowhead) not in seen:
                seen.add((step, by_arrowhead))
                queue.append(((step, trail), by_arrowhead))

    extend((start, None), first_steps)
    for trail, by_arrowhead in queue:
        node = trail[0]
        if node == end:
            return unwind(trail)
        may_descend = node not in z
        may_climb = node in opened if by_arrowhead else node not in z
        extend(
            trail, [*(g._succ[node] if may_descend else ()), *(g._pred[node] if may_climb else ())]
        )
    return None
