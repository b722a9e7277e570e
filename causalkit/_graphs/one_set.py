"""One adjustment set, in time linear in the size of the graph."""

from collections.abc import Container, Set

import networkx as nx

from causalkit._graphs.ancestry import causes_first, descendants
from causalkit._graphs.checks import by_name, check_question
from causalkit._graphs.separation import walk


def find_adjustment_set(g: nx.DiGraph, treatment: str, outcome: str) -> set[str] | None:
    """One minimal set of observed nodes that meets the backdoor criterion, or None if none does.

    It is the one nearest the outcome, and is found at once even where there are too many to
    list (van der Zander and Liskiewicz 2020).

    >>> g = nx.DiGraph([("a", "t"), ("a", "b"), ("b", "y"), ("t", "y")])
    >>> find_adjustment_set(g, "t", "y")
    {'b'}
    """
    check_question(g, treatment, outcome)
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
    return _fence(g, treatment, outcome, *candidates(g, treatment, outcome))


def candidates(
    g: nx.DiGraph,
    treatment: str,
    outcome: str,
    measured: Container[str] | None = None,
    kept: Set[str] = frozenset(),
) -> tuple[set[str], set[str]]:
    """The ancestors of treatment, outcome and `kept`, and those that may be adjusted for.

    A cycle anywhere in the graph is refused on the way.
    """
    parents, marks = g._pred, g._node
    within = {treatment, outcome, *kept}
    allowed = set(kept)
    for node in filter(within.__contains__, reversed(causes_first(g))):
        within.update(parents[node])
        is_measured = not marks[node].get("latent") if measured is None else node in measured
        if is_measured:
            allowed.add(node)
    allowed -= descendants(g, (treatment,), within)
    allowed.discard(outcome)
    return within, allowed


def _fence(
    g: nx.DiGraph, treatment: str, outcome: str, within: set[str], allowed: set[str]
) -> set[str] | None:
    """The allowed nodes nearest the outcome, or None if a backdoor path slips between them."""
    reached = set(walk(g, (outcome,), within, allowed, avoid=treatment))
    return reached & allowed if reached.intersection(g._pred[treatment]) <= allowed else None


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
    fence = _fence(g, treatment, outcome, within, allowed)
    if not fence:
        return fence
    unreached = fence - kept
    for node in walk(g, g._pred[treatment], within, fence | kept, avoid=treatment):
        if node in unreached:
            unreached.remove(node)
            if not unreached:
                break
    return fence - unreached - kept


def worth_measuring(g: nx.DiGraph, treatment: str, outcome: str, allowed: set[str]) -> list[str]:
    """Nodes, none to spare, that would give a valid set if they were allowed too.

    The fence goes round the treatment this time, so the answer names its own causes.
    """
    within, possible = candidates(g, treatment, outcome, measured=g)
    near = set(walk(g, g._pred[treatment], within, possible, avoid=treatment))
    if outcome in near:
        return []
    missing = (near & possible) - allowed
    return by_name(missing.intersection(walk(g, [outcome], within, allowed | missing, treatment)))
