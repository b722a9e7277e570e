"""Listing backdoor paths, and writing a path down."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import networkx as nx

from causalkit._graphs.checks import TooMany, by_name

MOST_PATHS = 20_000

# A path as (last node, the path before it), so that paths share their common beginnings.
Trail = tuple[str, "Trail | None"]


def path_text(g: nx.DiGraph, path: Sequence[str]) -> str:
    steps = (f" -> {b}" if b in g._succ[a] else f" <- {b}" for a, b in pairwise(path))
    return f"{path[0]}{''.join(steps)}"


def list_backdoor_paths(
    g: nx.DiGraph, treatment: str, outcome: str, most: int = MOST_PATHS
) -> list[list[str]]:
    """The backdoor paths, shortest first and then by name. More than `most` are refused."""
    links = _links(g, treatment, outcome)
    if _at_least(links, treatment, outcome) <= most:
        trails = list(islice(_trails(links, treatment, outcome), most + 1))
        if len(trails) <= most:
            return sorted(map(unwind, trails), key=lambda path: (len(path), path))
    raise TooMany(
        f"There are more than {most:,} backdoor paths; call explain_adjustment to see one "
        "that is open, or backdoor_analysis for a set that blocks them all."
    )


def _at_least(links: dict[str, list[str]], start: str, end: str) -> int:
    """A quick count of some of the paths: those that only go down a depth-first search's tree."""
    # Going away from the end first leaves it at the bottom of the tree, where most paths arrive.
    distance = nx.shortest_path_length(nx.from_dict_of_lists(links), end)
    onward = nx.from_dict_of_lists(
        {a: sorted(set(links[a]) - {end}, key=lambda b: (-distance[b], b)) for a in links},
        create_using=nx.DiGraph,
    )
    paths_from = {end: 1}
    for node in nx.dfs_postorder_nodes(onward, start):
        paths_from[node] = sum(paths_from.get(other, 0) for other in links[node])
    return paths_from[start]


def _links(g: nx.DiGraph, treatment: str, outcome: str) -> dict[str, list[str]]:
    """The nodes that lie on some backdoor path, each with its neighbours among them.

    Add a link from outcome to treatment and each path becomes a loop, so these are the nodes
    that share a biconnected component with that link.
    """
    links = nx.Graph()
    links.add_edge(treatment, outcome)
    links.add_edges_from((a, b) for a, b in g.edges() if a != treatment)
    block = next(b for b in nx.biconnected_components(links) if {treatment, outcome} <= b)
    if not g.has_edge(outcome, treatment):
        links.remove_edge(treatment, outcome)
    return {node: by_name(block.intersection(links[node])) for node in by_name(block)}


def _trails(links: dict[str, list[str]], start: str, end: str) -> Iterator[Trail]:
    """Every path from start to end, never searching a dead end twice (Johnson 1975).

    A node that led nowhere stays shut until one of the nodes that were in its way is freed.
    """
    shut = {start}
    waiting_on: defaultdict[str, set[str]] = defaultdict(set)
    found = 0
    stack: list[tuple[Trail, Iterator[str], int]] = [((start, None), iter(links[start]), found)]
    while stack:
        trail, rest, found_before = stack[-1]
        for node in rest:
            if node == end:
                found += 1
                yield (node, trail)
            elif node not in shut:
                shut.add(node)
                stack.append(((node, trail), iter(links[node]), found))
                break
        else:
            stack.pop()
            if found == found_before:
                for other in links[trail[0]]:
                    waiting_on[other].add(trail[0])
                continue
            freed = [trail[0]]
            for node in freed:
                if node in shut:
                    shut.remove(node)
                    freed += waiting_on.pop(node, ())


def unwind(trail: Trail | None) -> list[str]:
    path = []
    while trail:
        node, trail = trail
        path.append(node)
    return path[::-1]
