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
    union,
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
    for b, others in pairs.items():
        for blanket, group in _group_by_blanket(dag, b, others).items():
            reached = _blanket_in_reach(dag, b, blanket, last=max(group))
            # A node in the blanket is adjacent to b, or tied to it by barred nodes alone.
            yield from ((a, b, reached[a]) for a in group if not blanket >> a & 1)


def _group_by_blanket(dag: Numbered, b: int, others: int) -> dict[int, list[int]]:
    """The other nodes, under the separator that is nearest to b.

    That is b's Markov blanket among the pair's ancestors: its neighbours in their moral graph, and
    past any that is barred, that node's neighbours. Most often it is just b's parents.
    """
    near = cache(lambda within: _moral_search(dag, b, within, through=dag.barred))
    could_join = near(union(dag.ancestors, others | 1 << b))
    groups = defaultdict(list)
    for a in members(others):
        within = (dag.ancestors[a] | dag.ancestors[b]) & could_join
        groups[near(within) & ~dag.barred & ~(1 << b)].append(a)
    return groups


def _blanket_in_reach(dag: Numbered, b: int, blanket: int, last: int) -> dict[int, int]:
    """For each node up to `last`, the nodes of b's blanket that it reaches without crossing it."""
    reached = {node: 1 << node for node in [b, *members(blanket)]}
    causes = union(dag.ancestors, blanket | 1 << b)
    # Among these ancestors, the nodes of one component of the moral graph reach the same ones.
    left = causes & ~blanket & ~(1 << b)
    while left:
        component = _moral_search(dag, left.bit_length() - 1, within=causes, through=left)
        reached |= dict.fromkeys(members(component & left), component & blanket)
        left &= ~component
    # Any other node reaches what its parents do.
    for node in range(last + 1):
        if node not in reached:
            reached[node] = 0
            for parent in dag.parents[node]:
                reached[node] |= reached[parent]
    return reached


def _moral_search(dag: Numbered, start: int, within: int, through: int) -> int:
    """`bitsets.search` in the moral graph of `within`, which would take too long to build."""
    reached = 1 << start
    todo = [start]
    for node in todo:
        near = union(dag.family, dag.children[node] & within | 1 << node)
        todo += members(near & through & ~reached)
        reached |= near
    return reached


def _smallest(dag: Numbered, pairs: dict[int, int], most: int) -> Iterator[tuple[int, int, int]]:
    """`(a, b, z)` for each a in `pairs[b]` that `most` nodes or fewer separate, with a least z."""
    unsettled = dict(pairs)
    # Sets of no node or one are few enough to try in turn, on all pairs at once.
    singles = [1 << node for node in sorted(pairs, key=dag.names.__getitem__)]
    for z in [0, *singles] if most > 0 else [0]:
        connected = _connected_pairs(dag, z)
        for b in pairs:
            if z != 1 << b and (separated := unsettled[b] & ~connected[b] & ~z):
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


def _connected_pairs(dag: Numbered, z: int) -> list[int]:
    """For each node, the nodes that are d-connected to it given z, which is no node or one.

    Leave z out of the graph. Two nodes are then connected if they share an ancestor, or if each
    descends from an ancestor of z, since holding z fixed connects all of those.
    """
    others = [node for node in range(len(dag.names)) if z != 1 << node]
    connected = [0] * len(dag.names)
    for node in reversed(others):  # first its descendants
        connected[node] = union(connected, dag.children[node]) | 1 << node
    causes_of_z = union(dag.ancestors, z) & ~z
    opened = union(connected, causes_of_z)
    for node in members(causes_of_z):
        connected[node] = opened
    for node in others:  # then whatever its parents are connected to
        for parent in dag.parents[node]:
            connected[node] |= connected[parent]
    return connected
