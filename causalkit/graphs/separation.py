"""d-separation without listing paths.

Only the ancestors of the nodes in a question matter. Among them, think of each node and its
parents as one family, in which everyone knows everyone (the "moral graph"). Then z d-separates
x from y exactly when no chain of acquaintances leads from x to y around z (Lauritzen, Dawid,
Larsen and Leimer 1990). One walk settles that, however many paths there are.
"""

from collections.abc import Collection, Container, Iterable

import networkx as nx

from causalkit.graphs.checks import cycle_error


def ancestors(g: nx.DiGraph, nodes: Iterable[str]) -> set[str]:
    """The nodes and everything that causes them."""
    return _follow(g._pred, nodes)


def descendants(g: nx.DiGraph, nodes: Iterable[str]) -> set[str]:
    """The nodes and everything that they cause."""
    return _follow(g._succ, nodes)


def _follow(arrows: dict[str, dict], nodes: Iterable[str]) -> set[str]:
    found = set(nodes)
    todo = list(found)
    for node in todo:
        for other in arrows[node]:
            if other not in found:
                found.add(other)
                todo.append(other)
    return found


def add_ancestors(g: nx.DiGraph, nodes: Iterable[str], found: dict[str, bool]) -> None:
    """Add the nodes and their ancestors to `found`, refusing a cycle among them.

    A node maps to False while its own ancestors are being explored; to meet it then is a cycle.
    """
    parents = g._pred
    trail = []
    rest = iter(nodes)
    while True:
        for node in rest:
            if node not in found:
                if above := parents[node]:
                    found[node] = False
                    trail.append((node, rest))
                    rest = iter(above)
                    break
                found[node] = True
            elif not found[node]:
                raise cycle_error(g, (step for step, _ in trail))
        else:
            if not trail:
                return
            node, rest = trail.pop()
            found[node] = True


def walk(
    g: nx.DiGraph,
    start: Collection[str],
    within: Iterable[str],
    stop: Container[str],
    treatment: str | None = None,
    goal: Container[str] = (),
) -> set[str]:
    """The nodes reached from `start` through the families of `within`, a set of ancestors.

    Nodes in `stop` are reached but not passed. Nor is `treatment`, whose outgoing arrows are
    thereby ignored. The walk ends early once it has reached a node in `goal`.
    """
    parents, children = g._pred, g._succ
    unvisited = set(within)
    reached: set = {treatment, *start}
    todo = list(start)
    for node in todo:
        if node in goal:
            break
        if node in stop:
            continue
        for child in (node, *children[node]):
            if child in unvisited:
                unvisited.remove(child)
                for member in (child, *parents[child]):
                    if member not in reached:
                        reached.add(member)
                        todo.append(member)
    reached.remove(treatment)
    return reached


def d_connected(g: nx.DiGraph, node: str, z: set[str]) -> set[str]:
    """Every node that z does not d-separate from this one."""
    within = ancestors(g, [node, *z])
    near = walk(g, [node], within, stop=z) - z
    below = {child for other in near for child in g._succ[other]} - within
    return near | descendants(g, below)


def without_arrows_from(g: nx.DiGraph, nodes: Container[str]) -> nx.DiGraph:
    """A copy in which these nodes cause nothing."""
    cut = nx.DiGraph((a, b) for a, b in g.edges() if a not in nodes)
    cut.add_nodes_from(g)
    return cut


def separates(g: nx.DiGraph, x: Collection[str], y: Collection[str], z: set[str]) -> bool:
    """Whether z blocks every path between x and y."""
    within: dict[str, bool] = {}
    add_ancestors(g, (*x, *y, *z), within)
    return walk(g, x, within, stop=z, goal=set(y)).isdisjoint(y)


def meets_backdoor_criterion(g: nx.DiGraph, treatment: str, outcome: str, z: set[str]) -> bool:
    """Whether z holds no descendant of the treatment and blocks every backdoor path."""
    within: dict[str, bool] = {}
    add_ancestors(g, z, within)
    holds_a_descendant = treatment in within
    add_ancestors(g, (treatment, outcome), within)
    if holds_a_descendant:
        return False
    return outcome not in walk(g, g._pred[treatment], within, z, treatment, goal=(outcome,))
