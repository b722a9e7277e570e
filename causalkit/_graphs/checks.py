"""Checks on a graph and on the names in a question about it."""

from collections.abc import Hashable, Iterable, Set
from itertools import combinations, pairwise
from numbers import Integral

import networkx as nx

from causalkit._names import Names, as_names, unknown


def check_dag(g: nx.DiGraph) -> list[str]:
    """Refuse anything but a directed graph without cycles. Returns its nodes, causes first."""
    if not isinstance(g, nx.DiGraph):
        raise ValueError(
            f"The graph must be a networkx DiGraph, not a {type(g).__name__}; "
            "build one with make_dag or from_dagitty."
        )
    try:
        return list(nx.topological_sort(g))
    except nx.NetworkXUnfeasible:
        loop = [arrow[0] for arrow in find_cycle(g)]
    first = loop.index(min(loop, key=str))
    raise ValueError(
        f"The graph has a cycle, {' -> '.join(map(str, loop[first:] + loop[: first + 1]))}; "
        "remove one of these arrows, or split a node into an earlier and a later one."
    )


def find_cycle(g: nx.DiGraph) -> list[tuple[str, str]]:
    """The arrows of one cycle. networkx takes most of a minute on 3,000 nodes if given no start."""
    components = nx.strongly_connected_components(g)
    on_cycles = (node for nodes in components for node in nodes if not nodes.isdisjoint(g[node]))
    return list(nx.find_cycle(g, source=min(on_cycles, key=str)))


def in_reading_order(g: nx.DiGraph) -> nx.DiGraph:
    """A checked copy that lists causes before their effects, and otherwise as they were typed.

    That is for people who print its nodes or arrows. No algorithm relies on it.
    """
    check_dag(g)
    copy = nx.DiGraph(**g.graph)
    order = nx.dfs_postorder_nodes(g.reverse(copy=False))
    copy.add_nodes_from((node, g.nodes[node]) for node in order)
    copy.add_edges_from(g.edges)
    return copy


def check_names(names: Names | None) -> list[str]:
    try:
        return as_names(names)
    except TypeError:
        raise ValueError(
            "Expected names, not a collection of collections; flatten it, or pick one."
        ) from None


def check_nodes(g: nx.DiGraph, names: Names | None) -> list[str]:
    """The names as a list, once each is known to be a node."""
    nodes = check_names(names)
    for node in nodes:
        if node not in g:
            raise unknown("node", node, g)
    return nodes


def check_question(
    g: nx.DiGraph, treatment: str, outcome: str, z: Names | None = None, *, latent_ok: bool = False
) -> set[str]:
    """Check the graph and names in "what does treatment do to outcome, given z?". Returns z."""
    check_dag(g)
    given = set(check_nodes(g, z))
    for role, node in ("treatment", treatment), ("outcome", outcome):
        if not isinstance(node, Hashable):
            raise ValueError(f"The {role} must be one node; pass its name, not a collection.")
        check_nodes(g, [node])
        if node in given:
            raise ValueError(f"The {role} {node!r} cannot be adjusted for; take it out of the set.")
        if g.nodes[node].get("latent") and not latent_ok:
            raise ValueError(
                f"The {role} {node!r} is latent, so it has no adjustment set or instrument; "
                f"choose an observed {role}, or mark it as observed."
            )
    if treatment == outcome:
        raise ValueError(f"{treatment!r} is both treatment and outcome; name two different nodes.")
    return given


def check_path(g: nx.DiGraph, path: Names) -> list[str]:
    """The path as a list, once it is known to follow arrows and visit no node twice."""
    steps = list(path) if isinstance(path, Iterable) and not isinstance(path, str) else []
    if len(check_nodes(g, steps)) < len(steps):
        again = next(node for node in steps if steps.count(node) > 1)
        raise ValueError(f"A path visits each node once, but {again!r} repeats; drop the loop.")
    if len(steps) < 2:
        raise ValueError("A path needs at least two nodes; list them from one end to the other.")
    for a, b in pairwise(steps):
        if not (g.has_edge(a, b) or g.has_edge(b, a)):
            raise ValueError(f"No arrow joins {a!r} and {b!r}; list every node along the path.")
    return steps


def by_name(nodes: Iterable[str]) -> list[str]:
    """The nodes in order of name, so that no answer depends on how the graph was typed."""
    try:
        return sorted(nodes)
    except TypeError:
        raise ValueError("The node names mix text with other types; make them all text.") from None


def check_edges(edges: Iterable[tuple[str, str]]) -> list[tuple[str, ...]]:
    """The edges as a list, once each is known to be a pair of names."""
    if isinstance(edges, dict):
        raise ValueError("make_dag takes (cause, effect) pairs; for a dict, call build_dag.")
    if isinstance(edges, str) or not isinstance(edges, Iterable):
        raise ValueError("make_dag takes (cause, effect) pairs; for text, call from_dagitty.")
    pairs: list[tuple[str, ...]] = []
    for edge in edges:
        # A set has no first and second, and text would be split into letters.
        ordered = isinstance(edge, Iterable) and not isinstance(edge, str | Set)
        ends = tuple(edge) if ordered else ()
        if len(ends) != 2 or not all(isinstance(end, str | Integral) for end in ends):
            raise ValueError(
                f"The edge {edge!r} is not a pair of names; write each as ('cause', 'effect')."
            )
        pairs.append(ends)
    return pairs


def check_apart(**groups: set[str]) -> None:
    """Refuse a node that is in two of the named groups."""
    for first, second in combinations(groups, 2):
        if shared := groups[first] & groups[second]:
            node = min(shared, key=str)
            raise ValueError(f"{node!r} is in both {first} and {second}; take it out of {second}.")
