"""Separators for many pairs of nodes at once: the graph's claims, and its instruments.

A graph of 200 nodes has 19,900 pairs, and a walk for each in turn takes seconds. So the work is
shared between pairs, on bit sets. In a claim, a is the earlier node and b the later.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Set
from functools import cache
from itertools import islice

import networkx as nx

from causalkit._errors import InputError, Option
from causalkit._graphs.bitsets import (
    Numbered,
    as_bits,
    members,
    minimum_cut,
    moral_graph,
    numbered,
    search,
)
from causalkit._graphs.checks import by_name
from causalkit._graphs.separation import Arrow

MOST_CLAIMS = 2_000_000  # the pairs of 2,000 nodes, which take a few hundred megabytes

Claim = tuple[str, str, frozenset[str]]


def list_claims(g: nx.DiGraph, observed: Set[str], most: int | None) -> list[Claim]:
    """The claims in order of name: all of them, or those that need at most so many nodes."""
    dag = numbered(g, observed)
    # For each observed b, the observed nodes before it.
    pairs = {b: ((1 << b) - 1) & ~dag.barred for b in range(len(g)) if not dag.barred >> b & 1}
    found = _minimal_separators(dag, pairs) if most is None else _smallest(dag, pairs, most)
    named = cache(dag.named)  # claims with the same separator share one set
    rows: dict[str, dict[str, frozenset[str]]] = {name: {} for name in by_name(g)}
    for a, b, z in islice(found, MOST_CLAIMS):
        first, second = sorted([dag.names[a], dag.names[b]])
        rows[first][second] = named(z)
    if next(found, None):
        raise InputError(
            f"The graph makes more than {MOST_CLAIMS:,} claims",
            "pass a lower ",
            Option("max_conditioning"),
            ", or ask d_separated about the pairs that matter.",
        )
    return [(first, second, row[second]) for first, row in rows.items() for second in sorted(row)]


def separators_from(
    g: nx.DiGraph, end: str, allowed: Set[str], cut: Container[Arrow]
) -> dict[str, frozenset[str]]:
    """For each allowed node that others d-separate from `end`, the minimal set nearest to `end`."""
    dag = numbered(g, allowed, cut)
    pairs = {dag.number[end]: as_bits(dag.number[name] for name in allowed)}
    return {dag.names[a]: dag.named(z) for a, _, z in _minimal_separators(dag, pairs)}


def _minimal_separators(dag: Numbered, pairs: dict[int, int]) -> Iterator[tuple[int, int, int]]:
    """`(a, b, z)` for each a in `pairs[b]` that has a separator z, which has no node to spare.

    As in `adjustment.py`, z is the part of the separator nearest to b that the walk from a reaches.
    """
    moral = moral_graph(dag, within=as_bits(dag.number.values()))
    for b, others in pairs.items():
        for blanket, group in _group_by_blanket(dag, moral, b, others).items():
            reached = _walk_from_every_node(dag, blanket)
            # A node in the blanket is adjacent to b, or tied to it by barred nodes alone.
            yield from ((a, b, reached[a] & blanket) for a in group if not blanket >> a & 1)


def _group_by_blanket(dag: Numbered, moral: list[int], b: int, others: int) -> dict[int, list[int]]:
    """The other nodes, under the separator that is nearest to b.

    That is b's Markov blanket among the pair's ancestors: its neighbours in their moral graph, and
    past any that is barred, that node's neighbours. Most often it is just b's parents.
    """
    # Only the families of b, and of the barred nodes around it, can bring a node into the blanket.
    inside = search(moral, b, through=dag.barred) & dag.barred | 1 << b
    heads = as_bits(node for node, family in enumerate(dag.family) if family & inside)

    @cache
    def blanket(within: int) -> int:
        return search(moral_graph(dag, within), b, through=dag.barred) & ~dag.barred & ~(1 << b)

    groups = defaultdict(list)
    for a in members(others):
        groups[blanket((dag.ancestors[a] | dag.ancestors[b]) & heads)].append(a)
    return groups


def _walk_from_every_node(dag: Numbered, z: int) -> list[int]:
    """For each node outside z, what `separation.reachable` gives: all the walks, in a few sweeps.

    A path is open in both directions or in neither, so the nodes that a walk arrives at are those
    whose walks arrive at its start.
    """
    held = set(members(z))
    rising = [1 << node for node in range(len(dag.names))]  # whose walks go on to its parents
    falling = rising.copy()  # and to its children
    while True:
        for node in reversed(range(len(rising))):
            for parent in dag.parents[node]:
                if parent not in held:
                    rising[parent] |= rising[node]
        before = rising.copy()
        for node, parents in enumerate(dag.parents):
            # A walk that comes down to a node of z turns back up: that is an open collider.
            onward = rising if node in held else falling
            onward[node] |= rising[node]
            for parent in parents:
                onward[node] |= falling[parent]
        if rising == before:
            return falling


def _smallest(dag: Numbered, pairs: dict[int, int], most: int) -> Iterator[tuple[int, int, int]]:
    """`(a, b, z)` for each a in `pairs[b]` that `most` nodes or fewer separate, with a least z."""
    unsettled = dict(pairs)
    # Sets of no node or one are few enough to try in turn, on all pairs at once.
    singles = [1 << node for node in sorted(pairs, key=dag.names.__getitem__)]
    for z in [0, *singles] if most > 0 else [0]:
        reached = _walk_from_every_node(dag, z)
        for b in pairs:
            if z != 1 << b and (separated := unsettled[b] & ~reached[b] & ~z):
                unsettled[b] ^= separated
                yield from ((a, b, z) for a in members(separated))
    for a, b, z in _minimal_separators(dag, unsettled if most > 1 else {}):
        to_beat = min(z.bit_count(), most + 1)
        if to_beat > 2:  # no single node separates this pair
            causes = dag.ancestors[a] | dag.ancestors[b]
            neighbours = moral_graph(dag, causes)
            for latent in members(causes & dag.barred):  # bypassed, so that no cut needs it
                for node in members(neighbours[latent]):
                    neighbours[node] |= neighbours[latent]
            z = minimum_cut(neighbours, a, b, to_beat - 1) or z
        if z.bit_count() <= most:
            yield a, b, z
