"""d-separation without listing paths.

Only the ancestors of the nodes in a question matter. Among them, think of each node and its
parents as one family, in which everyone knows everyone (the "moral graph"). Then z d-separates
x from y exactly when no chain of acquaintances leads from x to y around z (Lauritzen, Dawid,
Larsen and Leimer 1990). One walk settles that, however many paths there are.
"""

from collections.abc import Collection, Container, Iterator, Set

import networkx as nx

from causalkit._graphs.ancestry import ancestors, descendants


def separates(g: nx.DiGraph, x: Set[str], y: Set[str], z: Set[str]) -> bool:
    """Whether z blocks every path between x and y."""
    return not _meet(g, x, y, ancestors(g, (*x, *y, *z)), z)


def meets_backdoor_criterion(g: nx.DiGraph, treatment: str, outcome: str, z: Set[str]) -> bool:
    """Whether z holds no descendant of the treatment and blocks every backdoor path."""
    within = ancestors(g, (treatment, outcome, *z))
    if z and not z.isdisjoint(descendants(g, (treatment,), within)):
        return False
    # A backdoor path is a path from one of the treatment's parents that avoids the treatment.
    return not _meet(g, g._pred[treatment].keys() - z, {outcome}, within, z, treatment)


def _meet(
    g: nx.DiGraph,
    x: Set[str],
    y: Set[str],
    within: Container[str],
    z: Set[str],
    avoid: str | None = None,
) -> bool:
    """Walk from both ends in step, so that the work is over once the smaller side is explored."""
    for a, b in zip(walk(g, x, within, z, avoid), walk(g, y, within, z, avoid)):  # noqa: B905
        if a in y or b in x:
            return True
    return False


def walk(
    g: nx.DiGraph,
    start: Collection[str],
    within: Container[str],
    stop: Container[str],
    avoid: str | None = None,
) -> Iterator[str]:
    """The nodes reached from `start` through the families of `within`, nearest first.

    Nodes in `stop` are reached but not passed, and `avoid` is not even reached.
    """
    parents, children = g._pred, g._succ
    reached = {avoid, *start}
    opened = set()
    todo = [*start]
    for node in todo:
        yield node
        if node in stop:
            continue
        for parent in parents[node]:
            if parent not in reached:
                reached.add(parent)
                todo.append(parent)
        for child in children[node]:
            if child in within:
                if child not in reached:
                    reached.add(child)
                    todo.append(child)
                # The walk will not go on from this child, so meet its other parents now.
                if child in stop and child not in opened:
                    opened.add(child)
                    for parent in parents[child]:
                        if parent not in reached:
                            reached.add(parent)
                            todo.append(parent)


def d_connected(g: nx.DiGraph, node: str, z: Set[str]) -> set[str]:
    """Every node that z does not d-separate from this one."""
    within = ancestors(g, [node, *z])
    near = set(walk(g, [node], within, stop=z)) - z
    below = {child for other in near for child in g._succ[other]} - within
    return near | descendants(g, below)


def without_arrows_from(g: nx.DiGraph, nodes: Container[str]) -> nx.DiGraph:
    """A copy in which these nodes cause nothing."""
    cut = nx.DiGraph()
    cut.add_nodes_from(g)
    cut.add_edges_from((a, b) for a, b in g.edges() if a not in nodes)
    return cut
