"""Listing backdoor paths, and writing a path down."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import networkx as nx

from causalkit._graphs.checks import by_name

MOST_PATHS = 20_000  # far more than anyone reads, and still listed in under a second


def path_text(g: nx.DiGraph, path: Sequence[str]) -> str:
    """The path with each arrow pointing the way it does in the graph."""
    steps = (f" -> {b}" if g.has_edge(a, b) else f" <- {b}" for a, b in pairwise(path))
    return f"{path[0]}{''.join(steps)}"


def list_backdoor_paths(
    g: nx.DiGraph, treatment: str, outcome: str, most: int = MOST_PATHS
) -> list[list[str]] | None:
    """The backdoor paths, shortest first and then by name; None if there are more than `most`."""
    # An edge between the ends closes each path into a cycle, in their biconnected component.
    skeleton = nx.Graph([(treatment, outcome), *((a, b) for a, b in g.edges() if a != treatment)])
    between = next(c for c in nx.biconnected_components(skeleton) if {treatment, outcome} <= c)
    if not g.has_edge(outcome, treatment):
        skeleton.remove_edge(treatment, outcome)
    neighbours = {node: by_name(between.intersection(skeleton[node])) for node in between}
    if _lower_bound(neighbours, treatment, outcome) > most:
        return None
    paths = list(islice(_simple_paths(neighbours, treatment, outcome), most + 1))
    return None if len(paths) > most else sorted(paths, key=lambda path: (len(path), path))


def _lower_bound(neighbours: dict[str, list[str]], start: str, end: str) -> int:
    """A quick count of some of the paths: those that only go down a depth-first search's tree.

    Without it, a large graph would take most of a second to list the paths that it then refuses.
    """
    # Going away from the end first leaves it at the bottom of the tree, where most paths arrive.
    distance = nx.shortest_path_length(nx.Graph(neighbours), end)
    onward = {
        node: sorted(near, key=lambda other: -distance[other])
        for node, near in neighbours.items()
        if node != end
    }
    paths_from = {end: 1}
    for node in nx.dfs_postorder_nodes(nx.DiGraph(onward), start):
        if node != end:
            paths_from[node] = sum(paths_from.get(other, 0) for other in neighbours[node])
    return paths_from[start]


def _simple_paths(neighbours: dict[str, list[str]], start: str, end: str) -> Iterator[list[str]]:
    """Every path from start to end, by a depth-first search that remembers its dead ends.

    `networkx.all_simple_paths` does not remember them, and stalls after its first path on a deep
    graph of 200 nodes. Here a node that led nowhere stays blocked until one of the nodes that were
    in its way is unblocked (Johnson 1975).
    """
    path, blocked = [start], {start}
    waiting_on: defaultdict[str, set[str]] = defaultdict(set)
    found = 0
    # For each node of the path: its untried neighbours, and the paths found before it was entered.
    stack = [(iter(neighbours[start]), found)]
    while stack:
        untried, found_before = stack[-1]
        for node in untried:
            if node == end:
                found += 1
                yield [*path, end]
            elif node not in blocked:
                path.append(node)
                blocked.add(node)
                stack.append((iter(neighbours[node]), found))
                break
        else:
            stack.pop()
            last = path.pop()
            if found == found_before:
                for other in neighbours[last]:
                    waiting_on[other].add(last)
                continue
            unblocked = [last]
            for node in unblocked:
                if node in blocked:
                    blocked.remove(node)
                    unblocked += waiting_on.pop(node, ())
