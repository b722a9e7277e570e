"""Sets of nodes as Python integers: bit i is set when node i is in the set.

Union is `|`, intersection `&` and difference `& ~`, each one quick step for the whole set.
"""

from collections.abc import Iterable, Sequence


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


def spread(neighbours: Sequence[int], start: int, through: int) -> int:
    """The nodes reached from `start` when only those in `through` pass the walk on."""
    reached = frontier = start
    while frontier:
        frontier = union(neighbours, frontier) & ~reached
        reached |= frontier
        frontier &= through
    return reached


def moral_neighbours(families: Iterable[Sequence[int]], size: int) -> list[int]:
    """For each node, everyone with whom it shares a family, itself included."""
    neighbours = [0] * size
    for family in families:
        bits = as_bits(family)
        for member in family:
            neighbours[member] |= bits
    return neighbours
