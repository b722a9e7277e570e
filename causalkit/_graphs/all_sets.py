"""Every minimal adjustment set, with no search over subsets.

The sets are the minimal separators of treatment and outcome in a moral graph (van der Zander,
Liskiewicz and Textor 2019), listed by growing the treatment's side a node at a time (Takata 2010).
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

import networkx as nx

from causalkit._graphs.bitsets import members, moral_neighbours, spread, union
from causalkit._graphs.checks import TooMany, by_name
from causalkit._graphs.one_set import candidates

MOST_SETS = 10_000


def list_minimal_sets(g: nx.DiGraph, treatment: str, outcome: str) -> list[set[str]]:
    """The minimal sets of observed nodes, smallest first and then by name."""
    within, allowed = candidates(g, treatment, outcome)
    # Allowed nodes come first, last name first: among sets of one size, a higher integer is then
    # earlier by name.
    names = [*reversed(by_name(allowed)), *(within - allowed)]
    number = {name: i for i, name in enumerate(names)}
    families = (
        [number[node] for node in (child, *g._pred[child]) if node != treatment or node == child]
        for child in names
    )
    neighbours = moral_neighbours(families, len(names))
    found = _separators(neighbours, number[treatment], number[outcome], (1 << len(allowed)) - 1)
    found.sort(key=lambda bits: (bits.bit_count(), -bits))
    return [{names[i] for i in members(bits)} for bits in found]


def _separators(neighbours: list[int], source: int, target: int, allowed: int) -> list[int]:
    """Split the graph into parts that do not touch; a separator takes one choice from each."""
    near_source = spread(neighbours, 1 << source, ~allowed)
    if near_source >> target & 1:
        return []
    near_target = spread(neighbours, 1 << target, ~allowed)
    needed = near_source & near_target  # next to both ends, so in every separator
    ends = (near_source | near_target) & ~allowed  # and whatever cannot be cut off from them
    inner = ~(needed | ends)
    found = [needed]
    entries = near_source & inner
    while entries:
        part = spread(neighbours, entries & -entries, inner) & inner
        choices = _cuts(neighbours, part, part & near_source, part & near_target, allowed)
        kept = list(islice(choices, MOST_SETS // len(found) + 1))
        if len(found) * len(kept) > MOST_SETS:
            raise TooMany(
                f"There are more than {MOST_SETS:,} minimal adjustment sets; call "
                "find_adjustment_set, optimal_adjustment_set or backdoor_analysis to get one."
            )
        found = [bits | choice for bits in found for choice in kept]
        entries &= ~part
    return found


def _cuts(
    neighbours: list[int], part: int, entries: int, exits: int, allowed: int
) -> Iterator[int]:
    """Every minimal way to cut the entries of a part from its exits, each exactly once.

    A state is a wall, the nodes beyond it, the nodes that must stay in it, and what `_rings` needs.
    Moving the wall past one node gives a next state; the later ones keep that node in the wall.
    """
    states = [(entries, part & ~entries, 0, [0, exits], entries)]
    while states:
        wall, beyond, fixed, rings, moved = states.pop()
        # Most dead ends show at a glance: a node that must stay has nothing left beyond it.
        at_risk = members(union(neighbours, moved) & fixed)
        if not all(neighbours[node] & beyond for node in at_risk):
            continue
        rings = _rings(neighbours, rings, moved, beyond)
        wall &= rings[-1]  # a node that no longer faces an exit is not needed
        if fixed & ~wall:
            continue
        yield wall
        beyond &= rings[-1]
        for node in members(wall & ~fixed & ~exits):
            ahead = spread(neighbours, 1 << node, through=beyond & ~allowed) & beyond
            next_wall = (wall & ~(1 << node)) | (ahead & allowed)
            states.append((next_wall, beyond & ~ahead, fixed, rings, ahead))
            fixed |= 1 << node


def _rings(neighbours: list[int], rings: list[int], moved: int, beyond: int) -> list[int]:
    """The nodes within 0, 1, 2, ... steps of the exits, passing only nodes beyond the wall.

    The wall has just taken in the nodes `moved`, so the old rings hold until they meet one.
    """
    rings = rings[: 1 + bisect_left(rings, True, key=lambda ring: bool(ring & moved))]
    frontier = rings[-1] & ~rings[-2]
    while frontier := union(neighbours, frontier & beyond) & ~rings[-1]:
        rings.append(rings[-1] | frontier)
    return rings
