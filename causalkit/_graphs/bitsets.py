"""Sets of nodes as Python integers: bit i is set when node i is in the set.

Union is `|`, intersection `&` and difference `& ~`, each one quick step for the whole set. An
undirected graph is a list of such sets: the neighbours of each node.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

import networkx as nx

from causalkit._graphs.checks import by_name
from causalkit._graphs.separation import Arrow


@dataclass(frozen=True)
class Numbered:
    """A DAG whose nodes are numbers, causes first."""

    names: list[str]
    number: dict[str, int]
    parents: list[list[int]]
    children: list[int]  # as bits
    family: list[int]  # each node with its parents, as bits
    ancestors: list[int]  # each node with its ancestors, as bits
    barred: int  # the nodes that may not be held fixed, as bits

    def named(self, bits: int) -> frozenset[str]:
        """The names of the nodes in the set."""
        return frozenset(self.names[node] for node in members(bits))


def numbered(g: nx.DiGraph, allowed: Container[str], cut: Container[Arrow] = ()) -> Numbered:
    """The graph less the arrows in `cut`, numbered by generation and then by name."""
    names = [name for nodes in nx.topological_generations(g) for name in by_name(nodes)]
    number = {name: i for i, name in enumerate(names)}
    parents = [[number[a] for a in g.predecessors(b) if (a, b) not in cut] for b in names]
    children = [as_bits(number[b] for b in g.successors(a) if (a, b) not in cut) for a in names]
    family = [as_bits([node, *its_parents]) for node, its_parents in enumerate(parents)]
    ancestors = family.copy()
    for node in range(len(names)):
        ancestors[node] = union(ancestors, family[node])
    barred = as_bits(number[name] for name in names if name not in allowed)
    return Numbered(names, number, parents, children, family, ancestors, barred)


def as_bits(numbers: Iterable[int]) -> int:
    """The set of these node numbers, which hold no repeats.

    >>> bin(as_bits([0, 3]))
    '0b1001'
    """
    return sum(1 << number for number in numbers)


def members(bits: int) -> list[int]:
    """The node numbers in the set, highest first.

    >>> members(0b1001)
    [3, 0]
    """
    numbers = []
    while bits:
        numbers.append(number := bits.bit_length() - 1)
        bits ^= 1 << number
    return numbers


def union(sets: Sequence[int], chosen: int) -> int:
    """The union of `sets[i]` over the nodes i in `chosen`."""
    bits = 0
    while chosen:  # not by way of `members`, since all the searches spend their time here
        bits |= sets[number := chosen.bit_length() - 1]
        chosen ^= 1 << number
    return bits


def search(neighbours: Sequence[int], start: int, through: int) -> int:
    """The nodes that a breadth-first search reaches from `start`, going on only from `through`."""
    reached = frontier = 1 << start
    while frontier:
        frontier = union(neighbours, frontier) & ~reached
        reached |= frontier
        frontier &= through
    return reached


def moral_graph(dag: Numbered, within: int) -> list[int]:
    """The undirected graph that joins each of these nodes and its parents, all to each other.

    Among the ancestors of a, b and z, z d-separates a from b exactly when removing z parts them in
    this graph (Lauritzen, Dawid, Larsen and Leimer 1990).
    """
    neighbours = [0] * len(dag.names)
    for child in members(within):
        for member in child, *dag.parents[child]:
            neighbours[member] |= dag.family[child]
    return neighbours


def minimum_cut(neighbours: Sequence[int], source: int, target: int, most: int) -> int | None:
    """The fewest nodes whose removal parts source from target, or None if that is over `most`.

    It is the cut that a maximum flow fills (Ford and Fulkerson 1956), and of several the nearest to
    the source. Node i is split into an entrance, i, and an exit, n + i, joined by an arc of
    capacity 1. With `networkx.minimum_node_cut`, the claims of a graph of 200 nodes take over ten
    seconds, against half a second.
    """
    n = len(neighbours)
    residual = [1 << n + node for node in range(n)] + list(neighbours)  # the arcs with room left
    for _ in range(most + 1):
        reached = 1 << n + source
        layers = [reached]
        while not reached >> target & 1:
            layers.append(union(residual, layers[-1]) & ~reached)
            if not layers[-1]:
                return reached & ~(reached >> n) & ((1 << n) - 1)  # entered, but with no way out
            reached |= layers[-1]
        # Send one more unit along a shortest augmenting path, traced back from the target.
        head = target
        for layer in reversed(layers[:-1]):
            tail = next(node for node in members(layer) if residual[node] >> head & 1)
            residual[head] |= 1 << tail
            if tail < n:  # an arc from an exit to a neighbour never fills
                residual[tail] &= ~(1 << head)
            head = tail
    return None
