"""Ancestors, descendants, and an order in which causes come before their effects.

`make_dag` stores the nodes in such an order. One pass confirms that the order still holds, which
proves that there is no cycle; any other graph gets a depth-first search.
"""

from collections.abc import Collection, Container, Iterable, Iterator, Reversible
from itertools import compress

import networkx as nx


class Cycle(ValueError):
    """The graph has a cycle. `nodes` follows its arrows round, back to the first node."""

    nodes: list[str]


def ancestors(g: nx.DiGraph, nodes: Collection[str]) -> set[str]:
    """The nodes and everything that causes them. A cycle among those is refused."""
    parents = g._pred
    if type(parents) is not dict:  # a view of another graph
        return set(_search(g, nodes))
    found = set()
    wanted = set(nodes)
    for node in filter(wanted.__contains__, reversed(parents)):
        found.add(node)
        wanted.remove(node)
        wanted.update(parents[node])
    # A node that is still wanted was stored after one of its effects.
    return set(_search(g, nodes)) if wanted else found


def descendants(
    g: nx.DiGraph, nodes: Iterable[str], within: Container[str] | None = None
) -> set[str]:
    """The nodes and everything that they cause, going no further than `within`."""
    children = g._succ
    within = children if within is None else within
    found = set(nodes)
    todo = [*found]
    for node in todo:
        for child in children[node]:
            if child in within and child not in found:
                found.add(child)
                todo.append(child)
    return found


def causes_first(g: nx.DiGraph) -> Reversible[str]:
    """Every node after its parents, and otherwise in the order stored. A cycle is refused."""
    parents = g._pred
    if type(parents) is not dict:  # a view of another graph
        return _search(g, parents)
    placed: set[str] = set()
    # Going down the stored order, place each node whose parents have all been placed.
    placed.update(compress(parents, map(placed.issuperset, parents.values())))
    return parents if len(placed) == len(parents) else _search(g, parents)


def stored_causes_first(g: nx.DiGraph) -> nx.DiGraph:
    """A copy of the graph that stores its nodes in the order of `causes_first`."""
    copy = nx.DiGraph(**g.graph)
    copy.add_nodes_from((node, g._node[node]) for node in causes_first(g))
    copy.add_edges_from(g.edges)
    return copy


def _search(g: nx.DiGraph, nodes: Iterable[str]) -> dict[str, None]:
    """The nodes and their ancestors, causes first. To meet a node on the trail is a cycle."""
    parents = g._pred
    done: dict[str, None] = {}
    # From an effect up through its causes, each with the nodes still to try after it.
    trail: dict[str, Iterator[str]] = {}
    rest = iter(nodes)
    while True:
        for node in rest:
            if node not in done:
                if node in trail:
                    raise _cycle(list(trail), node)
                trail[node] = rest
                rest = iter(parents[node])
                break
        else:
            if not trail:
                return done
            node, rest = trail.popitem()
            done[node] = None


def _cycle(trail: list[str], again: str) -> Cycle:
    loop = trail[trail.index(again) :][::-1]
    first = loop.index(min(loop, key=str))
    nodes = loop[first:] + loop[: first + 1]
    error = Cycle(
        f"The graph has a cycle, {' -> '.join(map(str, nodes))}; remove one of these arrows, "
        "or split a node into an earlier and a later one."
    )
    error.nodes = nodes
    return error
