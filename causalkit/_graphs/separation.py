"""d-separation without listing paths: one walk, and the questions that it answers.

The walk is ours because `networkx.is_d_separator` can take minutes on a deep graph of a few
hundred nodes, and says only yes or no. An explanation needs the open path, and an adjustment set
needs the nodes at which the walk stopped.
"""

from collections.abc import Container, Iterable, Iterator, Set

import networkx as nx

from causalkit._graphs.checks import by_name

Arrow = tuple[str, str]

# A node, whether the walk came into it by an arrowhead, and the step before.
Step = tuple[str, bool, "Step | None"]


def descendants(g: nx.DiGraph, nodes: Iterable[str]) -> set[str]:
    """The nodes themselves, and everything that they cause."""
    return {node for layer in nx.bfs_layers(g, list(nodes)) for node in layer}


def ancestors(g: nx.DiGraph, nodes: Iterable[str]) -> set[str]:
    """The nodes themselves, and everything that causes them."""
    return descendants(g.reverse(copy=False), nodes)


def arrows_from(g: nx.DiGraph, *nodes: str) -> set[Arrow]:
    """The arrows out of these nodes. With the treatment's cut, only backdoor paths leave it."""
    return set(g.out_edges(nodes))


def without(g: nx.DiGraph, cut: Container[Arrow]) -> nx.DiGraph:
    """A copy of the graph's nodes and arrows, less the arrows in `cut`."""
    copy = nx.DiGraph()
    copy.add_nodes_from(g)
    copy.add_edges_from(arrow for arrow in g.edges() if arrow not in cut)
    return copy


def walk(
    g: nx.DiGraph,
    start: Set[str],
    z: Set[str],
    cut: Container[Arrow] = (),
    towards: str | None = None,
) -> Iterator[Step]:
    """Follow every path from `start` until z blocks it, using no arrow in `cut`.

    The rules are those of `dags.path_is_blocked`. Whether a path may go on from a node depends
    only on whether it came in by an arrowhead, so no node needs more than two visits, however many
    paths there are (Shachter 1998, "Bayes-Ball"). Steps come nearest first, and then by name.
    A walk `towards` one node spares itself the children that lead neither to that node nor to z.
    """
    open_colliders = ancestors(g, z)  # each is in z, or has a descendant in z
    useful = g if towards is None else open_colliders | ancestors(g, [towards])
    queue: list[Step] = [(node, False, None) for node in start]
    seen = {(node, by_arrowhead) for node in start for by_arrowhead in (False, True)}
    for step in queue:
        yield step
        node, by_arrowhead, _ = step
        # Going on to a child makes the node a chain or a fork. Going on to a parent makes it a
        # collider if the walk came in by an arrowhead, and otherwise a chain.
        may_go_to_child = node not in z
        may_go_to_parent = node in open_colliders if by_arrowhead else node not in z
        onward = []
        if may_go_to_child:
            children = (child for child in g.successors(node) if child in useful)
            onward += [(child, True) for child in children if (node, child) not in cut]
        if may_go_to_parent:
            onward += [(cause, False) for cause in g.predecessors(node) if (cause, node) not in cut]
        for visit in by_name(onward):
            if visit not in seen:
                seen.add(visit)
                queue.append((*visit, step))


def separates(
    g: nx.DiGraph, x: Set[str], y: Set[str], z: Set[str], cut: Container[Arrow] = ()
) -> bool:
    """Whether z blocks every path between x and y that uses no arrow in `cut`.

    A walk from either end would tell. One side of z is often far smaller than the other, so walk
    from both in step, and stop as soon as either walk arrives or has nowhere left to go.
    """
    in_step = zip(walk(g, x, z, cut), walk(g, y, z, cut), strict=False)
    return not any(from_x in y or from_y in x for (from_x, _, _), (from_y, _, _) in in_step)


def reachable(
    g: nx.DiGraph,
    start: Set[str],
    z: Set[str],
    cut: Container[Arrow] = (),
    towards: str | None = None,
) -> set[str]:
    """The nodes that the `walk` arrives at. Those that are not in z are d-connected to `start`.

    >>> g = nx.DiGraph([("a", "b"), ("b", "c"), ("c", "d")])
    >>> sorted(reachable(g, {"a"}, z={"c"}))
    ['a', 'b', 'c']
    """
    return {node for node, _, _ in walk(g, start, z, cut, towards)}


def open_path(
    g: nx.DiGraph, start: str, end: str, z: Set[str], cut: Container[Arrow] = ()
) -> list[str] | None:
    """The shortest path that z leaves open, and of those the first by name; None if none is."""
    step = next((step for step in walk(g, {start}, z, cut) if step[0] == end), None)
    backwards = []
    while step:
        node, _, step = step
        backwards.append(node)
    return backwards[::-1] or None


def open_backdoor_path(
    g: nx.DiGraph, treatment: str, outcome: str, z: Iterable[str]
) -> list[str] | None:
    """The first of `dags.backdoor_paths` that z leaves open, or None.

    >>> g = nx.DiGraph([("c", "t"), ("c", "y"), ("t", "y")])
    >>> open_backdoor_path(g, "t", "y", []), open_backdoor_path(g, "t", "y", ["c"])
    (['t', 'c', 'y'], None)
    """
    return open_path(g, treatment, outcome, set(z), cut=arrows_from(g, treatment))


def nearest_separator(
    g: nx.DiGraph, a: str, b: str, allowed: Set[str], cut: Container[Arrow] = ()
) -> set[str] | None:
    """The allowed nodes nearest to a that d-separate it from b, or None if no allowed nodes do.

    `allowed` holds only ancestors of a, of b or of nodes that must be held fixed. If some of those
    separate the two, then all of them together do (Tian, Paz and Pearl 1998). So hold them all
    fixed, and keep the ones that the walk from a arrives at.
    """
    reached = reachable(g, {a}, allowed, cut, towards=b)
    return None if b in reached else reached & allowed


def minimal_separator(
    g: nx.DiGraph,
    a: str,
    b: str,
    allowed: Set[str],
    cut: Container[Arrow] = (),
    kept: Set[str] = frozenset(),
) -> set[str] | None:
    """The part of `nearest_separator` that is needed on top of `kept`, a part of `allowed`.

    A node is needed if the walk from b arrives at it too (van der Zander and Liskiewicz 2020).
    """
    z = nearest_separator(g, a, b, allowed, cut)
    return None if z is None else (z - kept) & reachable(g, {b}, z | kept, cut, towards=a)
