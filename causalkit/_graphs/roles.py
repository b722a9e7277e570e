"""The parts that a node plays between a treatment and an outcome.

A role belongs to a path, so one node may have several.
"""

from collections.abc import Set

import networkx as nx

from causalkit._graphs.after_treatment import AfterTreatment
from causalkit._graphs.ancestry import ancestors, descendants
from causalkit._graphs.bitsets import as_bits
from causalkit._graphs.cuts import smallest_cut
from causalkit._graphs.separation import without_arrows_from


def roles(g: nx.DiGraph, after: AfterTreatment) -> dict[str, set[str]]:
    """Each role, with the nodes that play it."""
    treatment, outcome = ends = after.treatment, after.outcome
    inner = without_arrows_from(g, set(ends))
    to_treatment, to_outcome = ancestors(inner, [treatment]), ancestors(inner, [outcome])
    causes = to_treatment | to_outcome
    forks, links = confounding(g, treatment, outcome, set())
    colliders = _colliders(g, treatment, outcome)
    return {
        "confounder": forks,
        "backdoor link": links,
        "mediator": after.mediators,
        "collider": colliders,
        "descendant of a collider": descendants(inner, colliders) - colliders - causes,
        "descendant of a mediator": after.below_mediator,
        "descendant of the outcome": descendants(g, [outcome]),
        "descendant of the treatment": after.everything - after.mediators,
        "proxy for a confounder": descendants(inner, forks) - causes - after.everything,
        "cause of the treatment": to_treatment - forks - links,
        "cause of the outcome": to_outcome - forks - links - after.mediators,
    }


def confounding(
    g: nx.DiGraph, treatment: str, outcome: str, z: Set[str]
) -> tuple[set[str], set[str]]:
    """The forks, and the other nodes, of the backdoor paths that have no collider and avoid z.

    A fork has separate routes to treatment and outcome, so no one node lies on all its routes to
    them: looking back from both at once, nothing dominates it.
    """
    inner = without_arrows_from(g, {treatment, outcome, *z})
    both = object()
    backwards = inner.reverse()
    backwards.add_edges_from([(both, treatment), (both, outcome)])
    dominator = nx.immediate_dominators(backwards, both)
    forks = {node for node in dominator if dominator[node] is both} - {both, treatment, outcome}
    links = descendants(inner, forks) & dominator.keys()
    # Where the outcome causes the treatment, that chain is a backdoor path with no fork.
    links |= descendants(inner, g._succ[outcome]) & ancestors(inner, [treatment])
    return forks, links - forks - {treatment, outcome}


def _colliders(g: nx.DiGraph, treatment: str, outcome: str) -> set[str]:
    """The nodes with two parents from which separate paths lead to treatment and to outcome."""
    number = {node: i for i, node in enumerate(g)}
    both = len(number)
    neighbours = [as_bits(number[other] for other in nx.all_neighbors(g, node)) for node in g]
    for end in treatment, outcome:
        neighbours[number[end]] = 1 << both

    def is_collider(node: str) -> bool:
        upwards = neighbours.copy()
        upwards[number[node]] = as_bits(number[parent] for parent in g._pred[node])
        return smallest_cut(upwards, number[node], both, most=1) is None

    others = g._pred.keys() - {treatment, outcome}
    return {node for node in others if len(g._pred[node]) > 1 and is_collider(node)}
