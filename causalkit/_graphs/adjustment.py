"""One adjustment set: a separator of treatment and outcome once the treatment's arrows are cut.

If some of the `candidates` separate the two, then all of them together do (Tian, Paz and Pearl
1998). So hold them all fixed, and see where a walk stops. The nodes that stop the walk from one end
are the valid set nearest to that end. Those that the walk from the other end then arrives at too
are a set with none to spare (van der Zander and Liskiewicz 2020).
"""

from collections.abc import Container, Set

import networkx as nx

from causalkit._graphs.checks import by_name
from causalkit._graphs.separation import Arrow, ancestors, descendants, reachable


def candidates(
    g: nx.DiGraph,
    treatment: str,
    outcome: str,
    measured: Container[str],
    kept: Set[str] = frozenset(),
) -> set[str]:
    """`kept`, and the measured nodes that may be adjusted for and could be needed beside it.

    Only an ancestor of the treatment, the outcome or a kept node is ever needed to block a path.
    """
    causes = ancestors(g, [treatment, outcome, *kept]) - descendants(g, [treatment]) - {outcome}
    return {node for node in causes if node in measured or node in kept}


def nearest_separator(
    g: nx.DiGraph, a: str, b: str, allowed: Set[str], cut: Container[Arrow]
) -> set[str] | None:
    """The allowed nodes nearest to a that d-separate it from b, or None if no allowed nodes do."""
    reached = reachable(g, a, allowed, cut)
    return None if b in reached else reached & allowed


def _minimal_separator(
    g: nx.DiGraph, a: str, b: str, allowed: Set[str], cut: Container[Arrow], kept: Set[str]
) -> set[str] | None:
    """The part of `nearest_separator` that is needed on top of `kept`, a part of `allowed`."""
    z = nearest_separator(g, a, b, allowed, cut)
    return None if z is None else (z - kept) & reachable(g, b, z | kept, cut)


def minimal_set(
    g: nx.DiGraph,
    treatment: str,
    outcome: str,
    measured: Container[str],
    kept: Set[str] = frozenset(),
) -> set[str] | None:
    """Measured nodes, none to spare, that with `kept` block every backdoor path; None if none do.

    Of all such sets it is the nearest to the outcome.
    """
    allowed = candidates(g, treatment, outcome, measured, kept)
    return _minimal_separator(g, outcome, treatment, allowed, set(g.out_edges(treatment)), kept)


def worth_measuring(
    g: nx.DiGraph, treatment: str, outcome: str, measured: Container[str]
) -> list[str]:
    """Nodes, none to spare, that would give a valid set if they were measured too.

    They are the nearest to the treatment, so the answer names the treatment's own causes.
    """
    at_hand = candidates(g, treatment, outcome, measured)
    possible = candidates(g, treatment, outcome, measured=g)
    cut = set(g.out_edges(treatment))
    return by_name(_minimal_separator(g, treatment, outcome, possible, cut, kept=at_hand) or ())
