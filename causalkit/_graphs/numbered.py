"""A graph with its nodes numbered causes first, for the algorithms that work on bit sets."""

from dataclasses import dataclass

import networkx as nx

from causalkit._graphs.ancestry import causes_first
from causalkit._graphs.bitsets import as_bits
from causalkit._graphs.checks import by_name


@dataclass(frozen=True)
class Numbered:
    names: list[str]
    parents: list[list[int]]
    children: list[list[int]]
    family: list[int]  # each node with its parents, as bits
    ancestors: list[int]  # each node with its ancestors, as bits
    latent: int


def numbered(g: nx.DiGraph) -> Numbered:
    """Number the nodes by generation and then by name, however the graph was typed."""
    generation: dict[str, int] = {}
    for name in causes_first(g):
        generation[name] = 1 + max([0, *map(generation.__getitem__, g._pred[name])])
    names = sorted(by_name(g), key=generation.__getitem__)
    number = {name: i for i, name in enumerate(names)}
    parents = [[number[parent] for parent in g._pred[name]] for name in names]
    children: list[list[int]] = [[] for _ in names]
    family: list[int] = []
    ancestors: list[int] = []
    for node, above in enumerate(parents):
        close = far = 1 << node
        for parent in above:
            children[parent].append(node)
            close |= 1 << parent
            far |= ancestors[parent]
        family.append(close)
        ancestors.append(far)
    latent = as_bits(number[name] for name, marks in g._node.items() if marks.get("latent"))
    return Numbered(names, parents, children, family, ancestors, latent)
