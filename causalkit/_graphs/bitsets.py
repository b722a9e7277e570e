"""Sets of nodes as Python integers: bit i is set when node i is in the set.

Union is `|`, intersection `&` and difference `& ~`, each one quick step for the whole set. An
undirected graph is a list of such sets: the neighbours of each node.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence


def as_bits(numbers: Iterable[int]) -> int:
    """The set of these node numbers.

    >>> bin(as_bits([0, 3]))
    '0b1001'
    """
    bits = 0
    for number in numbers:
        bits |= 1 << number
    return bits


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
    while chosen:
        number = chosen.bit_length() - 1
        bits |= sets[number]
        chosen ^= 1 << number
    return bits


def search(neighbours: Sequence[int], start: int, through: int) -> int:
    """The nodes that a breadth-first search reaches from `start`, going on only from `through`."""
    reached = frontier = start
    while frontier:
        frontier = union(neighbours, frontier) & ~reached
        reached |= frontier
        frontier &= through
    return reached


def moral_graph(parents: Mapping[int, Sequence[int]], size: int) -> list[int]:
    """The undirected graph that joins each node to itself and its parents, and them to each other.

    Among the ancestors of a, b and z, z d-separates a from b exactly when removing z parts them in
    this graph (Lauritzen, Dawid, Larsen and Leimer 1990).
    """
    neighbours = [0] * size
    for child, its_parents in parents.items():
        family = as_bits(its_parents) | 1 << child
        for member in child, *its_parents:
            neighbours[member] |= family
    return neighbours


def minimum_cut(
    neighbours: Sequence[int], source: int, target: int, most: int, uncuttable: int = 0
) -> int | None:
    """The fewest nodes whose removal parts source from target, or None if that is over `most`.

    It is the cut that a maximum flow fills (Ford and Fulkerson 1956), and of several the nearest to
    the source. Node i is split into an entrance, i, and an exit, n + i, joined by an arc of
    capacity 1. With `networkx.minimum_node_cut`, the claims of a graph of 200 nodes take over ten
    seconds, against half a second.
    """
    n = len(neighbours)
    residual = [1 << n + node for node in range(n)] + list(neighbours)  # the arcs with room left
    flow: Counter[tuple[int, int]] = Counter()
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
            flow[tail, head] += 1
            flow[head, tail] -= 1
            residual[head] |= 1 << tail
            unlimited = tail >= n or (head == n + tail and uncuttable >> tail & 1)
            capacity = math.inf if unlimited else int(head == n + tail)
            if flow[tail, head] >= capacity:
                residual[tail] &= ~(1 << head)
            head = tail
    return None
