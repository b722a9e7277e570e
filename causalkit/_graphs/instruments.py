"""Instruments: nodes that move the treatment, and reach the outcome no other way."""

import networkx as nx

from causalkit._graphs.ancestry import ancestors, descendants
from causalkit._graphs.checks import by_name, check_dag, check_question
from causalkit._graphs.separation import d_connected, separates, walk, without_arrows_from


def instruments(g: nx.DiGraph, treatment: str, outcome: str) -> list[tuple[str, frozenset[str]]]:
    """Sorted `(z, W)` pairs: z is an instrument once the nodes W are adjusted for.

    Given W, z is d-connected to the treatment, and is d-separated from the outcome once the
    treatment's outgoing arrows are gone. z and W are observed, and none of them is the outcome or
    descends from the treatment. W has no node to spare, and is sought among the ancestors of z and
    the outcome (van der Zander, Textor and Liskiewicz 2015).

    >>> g = nx.DiGraph([("lottery", "t"), ("u", "t"), ("u", "y"), ("t", "y")])
    >>> instruments(g, "t", "y")
    [('lottery', frozenset())]
    """
    check_dag(g)
    check_question(g, treatment, outcome)
    cut = without_arrows_from(g, {treatment})
    usable = {node for node in g if not g._node[node].get("latent")}
    usable -= descendants(g, [treatment]) | {outcome}
    tied_to_treatment = d_connected(cut, treatment, set())
    tied_to_outcome = d_connected(cut, outcome, set())

    found: list[tuple[str, frozenset[str]]] = []
    for z in by_name(usable):
        if z in tied_to_outcome:
            w = _nearest_separator(cut, outcome, z, usable - {z})
            if w is not None and not separates(cut, {z}, {treatment}, w):
                found.append((z, frozenset(w)))
        elif z in tied_to_treatment:
            found.append((z, frozenset()))
    return found


def _nearest_separator(g: nx.DiGraph, outcome: str, z: str, usable: set[str]) -> set[str] | None:
    """The minimal separator nearest the outcome: if it cuts z off from the treatment, all do."""
    within = ancestors(g, [outcome, z])
    reached = set(walk(g, [outcome], within, usable))
    if z in reached:
        return None
    fence = reached & usable
    return fence.intersection(walk(g, [z], within, fence))
