"""d-separation without listing paths: one walk, and the questions that it answers.

`dags.is_valid_adjustment` and `dags.d_separated` both ask `separates`, which asks `walk`. The
rules for chains, forks and colliders are the two `may_go_to` lines there.

The walk is ours because `networkx.is_d_separator` can take minutes on a deep graph of a few
hundred nodes, and says only yes or no. An explanation needs the open path, and an adjustment set
needs the nodes at which the walk stopped.
"""

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Set

import networkx as nx

from causalkit._graphs.checks import by_name

Arrow = tuple[str, str]  # (cause, effect)


def walk(
    g: nx.DiGraph, start: Set[str], z: Set[str], cut: Container[Arrow] = ()
) -> Iterator[list[str]]:
    """Set out from `start`, and lengthen each path by one node at a time until z blocks it.

    The rules are those of `dags.path_is_blocked`, and the arrows in `cut` are never used. Paths
    come shortest first, and then by name. Where a path may go next depends only on its last node,
    and on whether its last arrow points into that node. So each node is visited at most once in
    each of those two ways, however many paths there are (Shachter 1998, "Bayes-Ball").

    It hands out (`yield`s) one path at a time, so a caller can stop once it has its answer. Below,
    the walk arrives at m and no further, since holding m fixed blocks the chain c -> m -> y.

    >>> g = nx.DiGraph([("c", "t"), ("c", "m"), ("m", "y")])
    >>> list(walk(g, {"t"}, z={"m"}))
    [['t'], ['t', 'c'], ['t', 'c', 'm']]
    """
    open_colliders = ancestors(g, z)  # each is in z, or has a descendant in z
    visited_from_parent, visited_from_child = set(start), set(start)  # no path returns to its start
    # The paths still to lengthen, each with whether it came to its last node from a parent.
    queue = deque(([node], False) for node in start)
    while queue:
        path, came_from_parent = queue.popleft()
        yield path
        node = path[-1]
        # A path that came from a parent and leaves to a parent makes this node a collider, which
        # has to be open. Any other way through is a chain or a fork, which z must not hold.
        may_go_to_parent = (node in open_colliders) if came_from_parent else (node not in z)
        may_go_to_child = node not in z
        # To step to a parent is to visit it from its child, and the other way round.
        parents = set(g.predecessors(node)) - visited_from_child if may_go_to_parent else set()
        children = set(g.successors(node)) - visited_from_parent if may_go_to_child else set()
        for neighbour in by_name(parents | children):
            if neighbour in children and (node, neighbour) not in cut:
                visited_from_parent.add(neighbour)
                queue.append(([*path, neighbour], True))
            if neighbour in parents and (neighbour, node) not in cut:
                visited_from_child.add(neighbour)
                queue.append(([*path, neighbour], False))


def separates(
    g: nx.DiGraph, x: Set[str], y: Set[str], z: Set[str], cut: Container[Arrow] = ()
) -> bool:
    """Whether z blocks every path between x and y that uses no arrow in `cut`.

    A walk from either end would tell. One side of z is often far smaller than the other, so the
    two walks take turns, until either arrives at the other end or has nowhere left to go.
    """
    paths_from_x, paths_from_y = walk(g, x, z, cut), walk(g, y, z, cut)
    for from_x, from_y in zip(paths_from_x, paths_from_y, strict=False):  # ends when either does
        if from_x[-1] in y or from_y[-1] in x:
            return False  # that path is open from one end to the other
    return True


def reachable(g: nx.DiGraph, start: str, z: Set[str], cut: Container[Arrow] = ()) -> set[str]:
    """The nodes that the `walk` arrives at. Those that are not in z are d-connected to `start`."""
    return {path[-1] for path in walk(g, {start}, z, cut)}


def open_path(
    g: nx.DiGraph, start: str, end: str, z: Set[str], cut: Container[Arrow] = ()
) -> list[str] | None:
    """The shortest path that z leaves open, and of those the first by name; None if none is."""
    return next((path for path in walk(g, {start}, z, cut) if path[-1] == end), None)


def open_backdoor_path(
    g: nx.DiGraph, treatment: str, outcome: str, z: Iterable[str]
) -> list[str] | None:
    """The first of `dags.backdoor_paths` that z leaves open, or None.

    >>> g = nx.DiGraph([("c", "t"), ("c", "y"), ("t", "y")])
    >>> open_backdoor_path(g, "t", "y", []), open_backdoor_path(g, "t", "y", ["c"])
    (['t', 'c', 'y'], None)
    """
    return open_path(g, treatment, outcome, set(z), cut=set(g.out_edges(treatment)))


def ancestors(g: nx.DiGraph, nodes: Iterable[str], avoiding: Set[str] = frozenset()) -> set[str]:
    """The nodes themselves, and all that causes them by a route with no node of `avoiding`."""
    return _spread(g.predecessors, nodes, avoiding)


def descendants(g: nx.DiGraph, nodes: Iterable[str], avoiding: Set[str] = frozenset()) -> set[str]:
    """The nodes themselves, and all that they cause by a route with no node of `avoiding`."""
    return _spread(g.successors, nodes, avoiding)


def _spread(
    neighbours: Callable[[str], Iterable[str]], nodes: Iterable[str], avoiding: Set[str]
) -> set[str]:
    """The nodes, their neighbours, the neighbours of those, and so on."""
    found = set(nodes)
    todo = list(found)
    while todo:
        new = set(neighbours(todo.pop())) - found - avoiding
        found |= new
        todo += new
    return found
