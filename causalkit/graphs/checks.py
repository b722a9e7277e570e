"""Checks on a graph and on the names in a question about it."""

from collections.abc import Iterable, Set
from numbers import Integral

import networkx as nx

from causalkit.names import Names, as_names, unknown


class TooMany(ValueError):
    """A complete list of paths, sets or claims would be longer than its limit."""


class Cycle(ValueError):
    """The graph has a cycle. `nodes` follows its arrows round, back to the first node."""

    nodes: list[str]


def check_dag(g: nx.DiGraph) -> list[str]:
    """Refuse anything but a directed graph without cycles. Returns its nodes, causes first."""
    check_directed(g)
    children = g._succ
    waiting = dict(zip(g._pred, map(len, g._pred.values()), strict=True))
    order = [node for node, parents in waiting.items() if not parents]
    for node in order:
        for child in children[node]:
            if waiting[child] == 1:
                order.append(child)
            else:
                waiting[child] -= 1
    if len(order) < len(waiting):
        raise cycle_error(g, waiting.keys() - order)
    return order


def check_directed(g: nx.DiGraph) -> None:
    if not isinstance(g, nx.DiGraph):
        raise ValueError(
            f"The graph must be a networkx DiGraph, not a {type(g).__name__}; "
            "build one with make_dag or from_dagitty."
        )


def check_nodes(g: nx.DiGraph, names: Names | None) -> list[str]:
    """The names as a list, once each is known to be a node."""
    try:
        nodes = as_names(names)
    except TypeError:
        raise ValueError(
            "Expected names, not a collection of collections; "
            "from a list of adjustment sets, pick one."
        ) from None
    for node in nodes:
        if node not in g._node:
            raise unknown("node", node, g)
    return nodes


def check_question(
    g: nx.DiGraph, treatment: str, outcome: str, z: Names | None = (), *, latent_ok: bool = False
) -> set[str]:
    """Check the names in "what does treatment do to outcome, given z?". Returns z as a set."""
    check_directed(g)
    given = set(check_nodes(g, z))
    for role, node in ("treatment", treatment), ("outcome", outcome):
        if node not in g:
            if isinstance(node, list | set | frozenset | tuple):
                raise ValueError(f"The {role} must be one node; pass its name, not a collection.")
            raise unknown("node", node, g)
        if node in given:
            raise ValueError(f"The {role} {node!r} cannot be adjusted for; take it out of the set.")
        if g._node[node].get("latent") and not latent_ok:
            raise ValueError(
                f"The {role} {node!r} is latent, so it has no adjustment set or instrument; "
                f"choose an observed {role}, or mark it as observed."
            )
    if treatment == outcome:
        raise ValueError(f"{treatment!r} is both treatment and outcome; name two different nodes.")
    return given


def check_path(g: nx.DiGraph, path: Names) -> list[str]:
    """The path as a list, once it is known to follow arrows and visit no node twice."""
    steps = [path] if isinstance(path, str) else list(path)
    if len(check_nodes(g, steps)) < len(steps):
        again = next(node for node in steps if steps.count(node) > 1)
        raise ValueError(f"A path visits each node once, but {again!r} repeats; drop the loop.")
    if len(steps) < 2:
        raise ValueError("A path needs at least two nodes; list them from one end to the other.")
    for a, b in nx.utils.pairwise(steps):
        if not (g.has_edge(a, b) or g.has_edge(b, a)):
            raise ValueError(f"No arrow joins {a!r} and {b!r}; list every node along the path.")
    return steps


def by_name(nodes: Iterable[str]) -> list[str]:
    """The nodes in order of name, so that no answer depends on how the graph was typed."""
    try:
        return sorted(nodes)
    except TypeError:
        raise ValueError("The node names mix text with other types; make them all text.") from None


def cycle_error(g: nx.DiGraph, suspects: Iterable[str]) -> Cycle:
    """The error that spells out a cycle, given nodes that each have a parent among them."""
    stuck = set(suspects)
    trail: dict[str, int] = {}
    node = min(stuck, key=str)
    while node not in trail:
        trail[node] = len(trail)
        node = min(stuck.intersection(g._pred[node]), key=str)
    cycle = [node, *reversed(list(trail)[trail[node] :])]
    error = Cycle(
        f"The graph has a cycle, {' -> '.join(map(str, cycle))}; remove one of these arrows, "
        "or split a node into an earlier and a later one."
    )
    error.nodes = cycle
    return error


def check_edges(edges: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The edges as a list, once each is known to be a pair of names."""
    if isinstance(edges, dict):
        raise ValueError("make_dag takes (cause, effect) pairs; for a dict, call build_dag.")
    if isinstance(edges, str) or not isinstance(edges, Iterable):
        raise ValueError("make_dag takes (cause, effect) pairs; for text, call from_dagitty.")
    pairs = []
    for edge in edges:
        # A set has no first and second, and text would be split into letters.
        ordered = isinstance(edge, Iterable) and not isinstance(edge, str | Set)
        ends = tuple(edge) if ordered else ()
        if len(ends) != 2 or not all(isinstance(end, str | Integral) for end in ends):
            raise ValueError(
                f"The edge {edge!r} is not a pair of names; write each as ('cause', 'effect')."
            )
        pairs.append((ends[0], ends[1]))
    return pairs


def check_apart(**groups: Iterable[str]) -> None:
    """Refuse a node that is in two of the named groups."""
    home: dict[str, str] = {}
    for label, nodes in groups.items():
        for node in nodes:
            if home.setdefault(node, label) != label:
                raise ValueError(
                    f"{node!r} is in both {home[node]} and {label}; take it out of {label}."
                )


def check_limit(most: int | None) -> int | None:
    if most is not None and (not isinstance(most, Integral) or most < 0):
        raise ValueError(f"max_conditioning is {most!r}; pass a whole number from 0 up, or None.")
    return most
