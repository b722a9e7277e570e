"""One adjustment set: a separator of treatment and outcome once the treatment's arrows are cut."""

from collections.abc import Container, Set

import networkx as nx

from causalkit._graphs.checks import by_name
from causalkit._graphs.separation import ancestors, arrows_from, descendants, minimal_separator


def candidates(
    g: nx.DiGraph,
    treatment: str,
    outcome: str,
    measured: Container[str] | None = None,
    kept: Set[str] = frozenset(),
) -> tuple[set[str], set[str]]:
    """The ancestors of treatment, outcome and `kept`, and those that may be adjusted for.

    No other node is ever needed to block a path. One may be adjusted for if the treatment does not
    cause it, and it is kept or `measured`, which by default means not latent.
    """
    causes = ancestors(g, [treatment, outcome, *kept])
    if measured is None:
        measured = {node for node in causes if not g.nodes[node].get("latent")}
    at_hand = {node for node in causes if node in measured or node in kept}
    return causes, at_hand - descendants(g, [treatment]) - {outcome}


def minimal_set(
    g: nx.DiGraph,
    treatment: str,
    outcome: str,
    measured: Container[str] | None = None,
    kept: Set[str] = frozenset(),
) -> set[str] | None:
    """Measured nodes, none to spare, that with `kept` block every backdoor path; None if none do.

    Of all such sets it is the nearest to the outcome.
    """
    _, allowed = candidates(g, treatment, outcome, measured, kept)
    return minimal_separator(g, outcome, treatment, allowed, arrows_from(g, treatment), kept)


def worth_measuring(g: nx.DiGraph, treatment: str, outcome: str, allowed: Set[str]) -> list[str]:
    """Nodes, none to spare, that would give a valid set if they were allowed too.

    They are the nearest to the treatment, so the answer names the treatment's own causes.
    """
    _, possible = candidates(g, treatment, outcome, measured=g)
    cut = arrows_from(g, treatment)
    return by_name(minimal_separator(g, treatment, outcome, possible, cut, kept=allowed) or ())
