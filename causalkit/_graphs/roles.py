"""The parts that a node plays between a treatment and an outcome.

A role belongs to a path, so one node may have several.
"""

from collections.abc import Set

import networkx as nx

from causalkit._graphs.after_treatment import Effect
from causalkit._graphs.bitsets import as_bits, minimum_cut
from causalkit._graphs.separation import ancestors, descendants


def roles(effect: Effect) -> dict[str, set[str]]:
    """Each role, with the nodes that play it."""
    g, treatment, outcome, kinds = effect.g, effect.treatment, effect.outcome, effect.kinds
    ends = {treatment, outcome}
    mediators = {node for node in kinds if kinds[node] == "mediator"}
    to_treatment, to_outcome = ancestors(g, [treatment], ends), ancestors(g, [outcome], ends)
    causes = to_treatment | to_outcome
    forks, links = confounding(g, treatment, outcome, set())
    colliders = _colliders(g, treatment, outcome)
    return {
        "confounder": forks,
        "backdoor link": links,
        "mediator": mediators,
        "collider": colliders,
        "descendant of a collider": descendants(g, colliders, ends) - colliders - causes,
        "descendant of a mediator": {node for node in kinds if kinds[node] == "below a mediator"},
        "descendant of the outcome": descendants(g, [outcome]),
        "descendant of the treatment": kinds.keys() - mediators,
        "proxy for a confounder": descendants(g, forks, ends) - causes - kinds.keys(),
        "cause of the treatment": to_treatment - forks - links,
        "cause of the outcome": to_outcome - forks - links - mediators,
    }


def confounding(
    g: nx.DiGraph, treatment: str, outcome: str, z: Set[str]
) -> tuple[set[str], set[str]]:
    """The forks, and the other nodes, of the backdoor paths that have no collider and avoid z.

    A fork has separate routes to treatment and outcome, so no one node lies on all its routes to
    them: looking back from both at once, nothing dominates it.
    """
    closed = {treatment, outcome, *z}
    causes = ancestors(g, [treatment, outcome], closed)
    both = object()
    backwards = nx.DiGraph([(both, treatment), (both, outcome)])
    backwards.add_edges_from((b, a) for b in causes for a in g.predecessors(b) if a not in closed)
    dominator = nx.immediate_dominators(backwards, both)
    forks = {node for node in causes - closed if dominator[node] is both}
    links = descendants(g, forks, closed) & causes
    # Where the outcome causes the treatment, that chain is a backdoor path with no fork.
    links |= descendants(g, [outcome], closed) & ancestors(g, [treatment], closed)
    return forks, links - forks


def _colliders(g: nx.DiGraph, treatment: str, outcome: str) -> set[str]:
    """The nodes that some path between treatment and outcome enters and leaves by a parent.

    Such a node has separate routes through its parents to the two ends, so no one node cuts it
    off from both.
    """
    number = {node: i for i, node in enumerate(g)}
    neighbours = [as_bits(number[other] for other in nx.all_neighbors(g, node)) for node in g]
    both = len(g)  # one more node, to which the two ends lead
    neighbours[number[treatment]] = neighbours[number[outcome]] = 1 << both

    def is_collider(node: str) -> bool:
        by_parents = [*neighbours, 0]
        by_parents[number[node]] = as_bits(number[parent] for parent in g.predecessors(node))
        return minimum_cut(by_parents, number[node], both, most=1) is None

    others = set(g) - {treatment, outcome}
    return {node for node in others if g.in_degree(node) > 1 and is_collider(node)}
