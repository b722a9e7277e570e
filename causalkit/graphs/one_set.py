"""One adjustment set, in time linear in the size of the graph."""

from collections.abc import Container, Set

import networkx as nx

from causalkit.graphs.checks import by_name, check_dag, check_question
from causalkit.graphs.separation import ancestors, descendants, walk


def find_adjustment_set(g: nx.DiGraph, treatment: str, outcome: str) -> set[str] | None:
    """One minimal set of observed nodes that meets the backdoor criterion, or None if none does.

    It is the one nearest the outcome, and is found at once even where there are too many to
    list (van der Zander and Liskiewicz 2020).

    >>> g = nx.DiGraph([("a", "t"), ("a", "b"), ("b", "y"), ("t", "y")])
    >>> find_adjustment_set(g, "t", "y")
    {'b'}
    """
    check_question(g, treatment, outcome)
    check_dag(g)
    return minimal_set(g, treatment, outcome, *candidates(g, treatment, outcome))


def optimal_adjustment_set(g: nx.DiGraph, treatment: str, outcome: str) -> set[str] | None:
    """The valid set that gives the most precise estimate, or None if no observed set is valid.

    It holds the parents of the outcome and of the mediators, less the treatment and its
    descendants (Henckel, Perkovic and Maathuis 2022). Where the graph has latent nodes, or no
    directed path from treatment to outcome, the set is valid but may not be the best.

    >>> g = nx.DiGraph([("c", "t"), ("c", "y"), ("t", "y"), ("noise", "y"), ("nudge", "t")])
    >>> sorted(optimal_adjustment_set(g, "t", "y"))
    ['c', 'noise']
    """
    check_question(g, treatment, outcome)
    check_dag(g)
    within, allowed = candidates(g, treatment, outcome)
    nearest = allowed & walk(g, [outcome], within, allowed, treatment)
    leaks = outcome in walk(g, g._pred[treatment], within, nearest, treatment, goal=[outcome])
    return None if leaks else nearest


def candidates(
    g: nx.DiGraph, treatment: str, outcome: str, measured: Container[str] | None = None
) -> tuple[set[str], set[str]]:
    """The ancestors of treatment and outcome, and those of them that may be adjusted for."""
    within = ancestors(g, [treatment, outcome])
    earlier = within - descendants(g, [treatment]) - {outcome}
    if measured is None:
        return within, {node for node in earlier if not g._node[node].get("latent")}
    return within, {node for node in earlier if node in measured}


def minimal_set(
    g: nx.DiGraph,
    treatment: str,
    outcome: str,
    within: set[str],
    allowed: set[str],
    kept: Set[str] = frozenset(),
) -> set[str] | None:
    """Allowed nodes, none to spare, that with `kept` block every backdoor path; None if none do.

    Fence the outcome in with allowed nodes, then keep the posts that the treatment reaches.
    """
    stop = allowed | kept
    fence = stop & walk(g, [outcome], within, stop, treatment)
    reached = walk(g, g._pred[treatment], within, fence, treatment, goal=[outcome])
    return None if outcome in reached else (fence & reached) - kept


def worth_measuring(g: nx.DiGraph, treatment: str, outcome: str, allowed: set[str]) -> list[str]:
    """Nodes, none to spare, that would give a valid set if they were allowed too.

    The fence goes round the treatment this time, so the answer names its own causes.
    """
    within, possible = candidates(g, treatment, outcome, measured=g)
    fence = walk(g, g._pred[treatment], within, possible, treatment)
    if outcome in fence:
        return []
    reached = walk(g, [outcome], within, allowed | (fence & possible), treatment)
    return by_name((fence & reached & possible) - allowed)
