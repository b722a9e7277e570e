"""Every minimal adjustment set, with no search over subsets.

Take the ancestors of treatment and outcome, cut the treatment's outgoing arrows, and form the moral
graph. The sets are the minimal separators of the two in that graph (van der Zander, Liskiewicz and
Textor 2019).
"""

from collections.abc import Iterator
from itertools import islice

import networkx as nx

from causalkit._graphs.adjustment import candidates
from causalkit._graphs.bitsets import members, moral_graph, search
from causalkit._graphs.checks import TooMany, by_name

MOST_SETS = 10_000  # their number can double with every two nodes, and nobody compares so many


def list_minimal_sets(g: nx.DiGraph, treatment: str, outcome: str) -> list[set[str]]:
    """The minimal sets of observed nodes, smallest first and then by name."""
    causes, allowed = candidates(g, treatment, outcome)
    names = [*by_name(allowed), *(causes - allowed)]
    number = {name: i for i, name in enumerate(names)}
    parents = {
        number[child]: [number[parent] for parent in g.predecessors(child) if parent != treatment]
        for child in names
    }
    neighbours = moral_graph(parents, len(names))
    found = _minimal_separators(
        neighbours, number[treatment], number[outcome], allowed=(1 << len(allowed)) - 1
    )
    sets = [members(separator)[::-1] for separator in islice(found, MOST_SETS + 1)]
    if len(sets) > MOST_SETS:
        raise TooMany(
            f"There are more than {MOST_SETS:,} minimal adjustment sets",
            "call find_adjustment_set, optimal_adjustment_set or backdoor_analysis to get one.",
        )
    return [{names[i] for i in z} for z in sorted(sets, key=lambda z: (len(z), z))]


def _minimal_separators(
    neighbours: list[int], source: int, target: int, allowed: int
) -> Iterator[int]:
    """Each minimal set of allowed nodes that parts source from target, once (Takata 2010).

    Start with the separator nearest the source. Moving one of its nodes over to the source's side
    gives the next. The separators after that one keep the node, so none is found twice.
    """
    # The node to move, the rest of the last separator, its target's side, and the nodes to keep.
    todo = [(source, 0, -1, 0)]
    while todo:
        node, rest, far_side, kept = todo.pop()
        # A node that may not be adjusted for cannot separate, so it moves over too.
        near = search(neighbours, 1 << node, through=far_side & ~allowed) & far_side & ~(1 << node)
        if near >> target & 1:
            continue
        far_side &= ~near & ~(1 << node)
        if not all(neighbours[other] & far_side for other in members(kept)):
            continue
        reached = search(neighbours, 1 << target, through=far_side)
        separator = (rest | near) & reached
        if kept & ~separator:
            continue
        yield separator
        for node in members(separator & ~kept):
            todo.append((node, separator & ~(1 << node), far_side & reached, kept))
            kept |= 1 << node
