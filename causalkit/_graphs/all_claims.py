"""A separator for every pair of observed nodes that has one.

Each pair gets the answer of `separation.minimal_separator`. But a graph of 200 nodes has 19,900
pairs, and asking about each in turn takes seconds. So the work is shared between pairs, on bit
sets, with the nodes numbered causes first. In each pair, a is the earlier node and b the later.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import networkx as nx

from causalkit._errors import Option
from causalkit._graphs.bitsets import as_bits, members, minimum_cut, moral_graph, union
from causalkit._graphs.checks import TooMany, by_name

MOST_CLAIMS = 2_000_000  # the pairs of 2,000 nodes, which take a few hundred megabytes

Claim = tuple[str, str, frozenset[str]]


@dataclass(frozen=True)
class _Numbered:
    names: list[str]
    parents: list[list[int]]
    children: list[list[int]]
    family: list[int]  # each node with its parents, as bits
    ancestors: list[int]  # each node with its ancestors, as bits
    latent: int
    observed: list[int]


def list_claims(g: nx.DiGraph, most: int | None) -> list[Claim]:
    """The claims in order of name: all of them, or those that need at most so many nodes."""
    dag = _numbered(g)
    found = _minimal_separators(dag) if most is None else _smallest_separators(dag, most)
    named: dict[int, frozenset[str]] = {}  # claims with the same separator share one set
    rows: dict[str, dict[str, frozenset[str]]] = {name: {} for name in by_name(g)}
    for a, b, z in islice(found, MOST_CLAIMS):
        if z not in named:
            named[z] = frozenset(dag.names[node] for node in members(z))
        first, second = sorted([dag.names[a], dag.names[b]])
        rows[first][second] = named[z]
    if next(found, None):
        raise TooMany(
            f"The graph makes more than {MOST_CLAIMS:,} claims",
            "pass a lower ",
            Option("max_conditioning"),
            ", or ask d_separated about the pairs that matter.",
        )
    return [(first, second, row[second]) for first, row in rows.items() for second in sorted(row)]


def _numbered(g: nx.DiGraph) -> _Numbered:
    """Number the nodes by generation and then by name, however the graph was typed."""
    names = [name for nodes in nx.topological_generations(g) for name in by_name(nodes)]
    number = {name: i for i, name in enumerate(names)}
    parents = [[number[parent] for parent in g.predecessors(name)] for name in names]
    children = [[number[child] for child in g.successors(name)] for name in names]
    family = [as_bits([node, *parents[node]]) for node in range(len(names))]
    ancestors: list[int] = []
    for node in range(len(names)):
        ancestors.append(union(ancestors, as_bits(parents[node])) | 1 << node)
    latent = as_bits(number[name] for name, is_latent in g.nodes(data="latent") if is_latent)
    observed = [node for node in range(len(names)) if not latent >> node & 1]
    return _Numbered(names, parents, children, family, ancestors, latent, observed)


def _minimal_separators(dag: _Numbered) -> Iterator[tuple[int, int, int]]:
    """`(a, b, z)` for each separable pair, where z has no node to spare.

    The separator nearest to b is its Markov blanket among the pair's observed ancestors: its
    parents, unless some are latent. z is the part of that blanket which a can reach. Many earlier
    nodes share a blanket, so one pass over the graph serves them all.
    """
    for i, b in enumerate(dag.observed):
        for blanket, group in _group_by_blanket(dag, b, dag.observed[:i]).items():
            reached = _blanket_in_reach(dag, b, blanket)
            # A node in the blanket is adjacent to b, or tied to it by latent nodes alone.
            yield from ((a, b, reached[a]) for a in group if not blanket >> a & 1)


def _group_by_blanket(dag: _Numbered, b: int, earlier: list[int]) -> dict[int, list[int]]:
    """The earlier nodes, under the Markov blanket that b has among its ancestors and theirs."""
    # A latent parent's other children join the blanket if they are ancestors of the pair.
    could_join = _moral_search(dag, b, within=(2 << b) - 1, through=dag.latent)
    blankets: dict[int, int] = {}
    groups = defaultdict(list)
    for a in earlier:
        within = (dag.ancestors[a] | dag.ancestors[b]) & could_join
        if within not in blankets:
            near = _moral_search(dag, b, within, through=dag.latent)
            blankets[within] = near & ~dag.latent & ~(1 << b)
        groups[blankets[within]].append(a)
    return groups


def _blanket_in_reach(dag: _Numbered, b: int, blanket: int) -> list[int]:
    """For each node before b, the nodes of the blanket that it reaches without crossing it."""
    reached = [1 << node if blanket >> node & 1 else 0 for node in range(b)]
    causes = union(dag.ancestors, blanket | 1 << b)
    # Among these ancestors, the nodes of one component of the moral graph reach the same ones.
    left = causes & ~blanket & ~(1 << b)
    while left:
        component = _moral_search(dag, left.bit_length() - 1, within=causes, through=left)
        for node in members(component & left):
            reached[node] = component & blanket
        left &= ~component
    # Any other node reaches what its parents do.
    for node in range(b):
        if not causes >> node & 1:
            for parent in dag.parents[node]:
                reached[node] |= reached[parent]
    return reached


def _moral_search(dag: _Numbered, start: int, within: int, through: int) -> int:
    """`bitsets.search` in the moral graph of `within`, which would take too long to build."""
    reached = 1 << start
    todo = [start]
    for node in todo:
        near = dag.family[node]
        for child in dag.children[node]:
            if within >> child & 1:
                near |= dag.family[child]
        todo += members(near & through & ~reached)
        reached |= near
    return reached


def _smallest_separators(dag: _Numbered, most: int) -> Iterator[tuple[int, int, int]]:
    """`(a, b, z)` for each pair that `most` nodes or fewer separate, with a smallest z."""
    unsettled = {b: ((1 << b) - 1) & ~dag.latent for b in dag.observed}
    # Sets of no node or one are few enough to try in turn, on all pairs at once.
    singles = [1 << node for node in sorted(dag.observed, key=dag.names.__getitem__)]
    for z in [0, *singles] if most > 0 else [0]:
        connected = _connected_pairs(dag, z)
        for b in dag.observed:
            if z != 1 << b and (separated := unsettled[b] & ~connected[b] & ~z):
                unsettled[b] ^= separated
                yield from ((a, b, z) for a in members(separated))
    if most < 2:
        return
    for a, b, z in _minimal_separators(dag):
        if not unsettled[b] >> a & 1:
            continue
        to_beat = min(z.bit_count(), most + 1)
        if to_beat > 2:  # no single node separates this pair
            causes = members(dag.ancestors[a] | dag.ancestors[b])
            neighbours = moral_graph({node: dag.parents[node] for node in causes}, b + 1)
            z = minimum_cut(neighbours, a, b, to_beat - 1, uncuttable=dag.latent) or z
        if z.bit_count() <= most:
            yield a, b, z


def _connected_pairs(dag: _Numbered, z: int) -> list[int]:
    """For each node, the nodes that are d-connected to it given z, which is no node or one.

    Leave z out of the graph. Two nodes are then connected if they share an ancestor, or if each
    descends from an ancestor of z, since holding z fixed connects all of those.
    """
    others = [node for node in range(len(dag.names)) if z != 1 << node]
    connected = [0] * len(dag.names)
    for node in reversed(others):  # first its descendants
        connected[node] = 1 << node
        for child in dag.children[node]:
            connected[node] |= connected[child]
    causes_of_z = union(dag.ancestors, z) & ~z
    opened = union(connected, causes_of_z)
    for node in members(causes_of_z):
        connected[node] = opened
    for node in others:  # then whatever its parents are connected to
        for parent in dag.parents[node]:
            connected[node] |= connected[parent]
    return connected
