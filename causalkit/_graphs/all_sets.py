"""Every minimal adjustment set, with no search over subsets.

Take the ancestors of treatment and outcome, cut the treatment's outgoing arrows, and form the moral
graph. The sets are the minimal separators of the two in that graph (van der Zander, Liskiewicz and
Textor 2019).
"""

from collections.abc import Iterator, Set
from itertools import islice

import networkx as nx

from causalkit._errors import InputError
from causalkit._graphs.bitsets import members, moral_graph, numbered, search
from causalkit._graphs.checks import by_name

MOST_SETS = 10_000  # their number can double with every two nodes, and nobody compares so many


def list_minimal_sets(
    g: nx.DiGraph, treatment: str, outcome: str, allowed: Set[str]
) -> list[set[str]]:
    """The minimal sets of allowed nodes, smallest first and then by name."""
    dag = numbered(g, allowed, cut=set(g.out_edges(treatment)))
    source, target = dag.number[treatment], dag.number[outcome]
    neighbours = moral_graph(dag, within=dag.ancestors[source] | dag.ancestors[target])
    found = _minimal_separators(neighbours, source, target, dag.barred)
    sets = [by_name(dag.named(separator)) for separator in islice(found, MOST_SETS + 1)]
    if len(sets) > MOST_SETS:
        raise InputError(
            f"There are more than {MOST_SETS:,} minimal adjustment sets",
            "call find_adjustment_set, optimal_adjustment_set or backdoor_analysis to get one.",
        )
    return [set(z) for z in sorted(sets, key=lambda z: (len(z), z))]


def _minimal_separators(
    neighbours: list[int], source: int, target: int, barred: int
) -> Iterator[int]:
    """Each minimal set that parts source from target and has no barred node, once (Takata 2010).

    Start with the separator nearest the source. Moving one of its nodes over to the source's side
    gives the next. The separators after that one keep the node, so none is found twice.
    """
    # The node to move, the rest of the last separator, its target's side, and the nodes to keep.
    todo = [(source, 0, -1, 0)]
    while todo:
        node, rest, far_side, kept = todo.pop()
        # A node that may not be adjusted for cannot separate, so it moves over too.
        near = search(neighbours, node, through=far_side & barred) & far_side & ~(1 << node)
        if near >> target & 1:
            continue
        far_side &= ~near & ~(1 << node)
        reached = search(neighbours, target, through=far_side)
        separator = (rest | near) & reached
        if kept & ~separator:
            continue
        yield separator
        for node in members(separator & ~kept):
            todo.append((node, separator & ~(1 << node), far_side & reached, kept))
            kept |= 1 << node
