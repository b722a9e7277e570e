"""The parts that a node plays between a treatment and an outcome.

A role belongs to a path, so one node may have several.
"""

from collections.abc import Set
from dataclasses import dataclass

import networkx as nx

from causalkit._graphs.paths import nodes_between
from causalkit._graphs.separation import (
    Arrow,
    ancestors,
    arrows_from,
    descendants,
    open_path,
    without,
)
from causalkit._graphs.wording import how_it_opens


@dataclass(frozen=True)
class AfterTreatment:
    """The treatment's descendants, sorted by how they stand to its effect on the outcome."""

    treatment: str
    outcome: str
    everything: set[str]
    mediators: set[str]
    below_outcome: set[str]
    below_mediator: set[str]
    causal_arrows: set[Arrow]  # the first arrow of each directed path to the outcome


def after_treatment(g: nx.DiGraph, treatment: str, outcome: str) -> AfterTreatment:
    below = descendants(g, [treatment]) - {treatment}
    on_the_way = below & ancestors(g, [outcome])
    below_outcome = descendants(g, on_the_way & {outcome}) - {outcome}
    return AfterTreatment(
        treatment,
        outcome,
        everything=below - {outcome},
        mediators=on_the_way - {outcome},
        below_outcome=below_outcome,
        below_mediator=descendants(g, on_the_way) - on_the_way - below_outcome,
        causal_arrows={(treatment, child) for child in g[treatment] if child in on_the_way},
    )


def harm(g: nx.DiGraph, after: AfterTreatment, node: str, z: Set[str]) -> str:
    """How adjusting for this descendant, on top of z, biases the estimate; "" if it does not.

    The backdoor criterion bars every descendant of the treatment. Most do bias the estimate, in one
    of four ways; the rest are harmless (Shpitser, VanderWeele and Robins 2010).
    """
    treatment, outcome = after.treatment, after.outcome
    if node in after.mediators:
        return (
            f"It is a mediator: {treatment} changes {outcome} by changing {node}, so holding it "
            "fixed shuts off that part of the effect."
        )
    if node in after.below_outcome:
        return (
            f"It is caused by the outcome, so holding it fixed partly holds {outcome} itself "
            "fixed, which distorts the effect."
        )
    if node in after.below_mediator:
        return (
            f"It is caused by a mediator, a step on the way from {treatment} to {outcome}, so "
            "holding it fixed partly holds that step fixed, which distorts the effect."
        )
    # First the paths that leave by way of a side effect, and then the backdoor paths.
    for cut in after.causal_arrows | set(g.in_edges(treatment)), arrows_from(g, treatment):
        path = open_path(g, treatment, outcome, z | {node}, cut)
        if path and (opening := how_it_opens(g, path, node, z - {node})):
            return f"Adjusting for it {opening}."
    return ""


def is_harmless(g: nx.DiGraph, after: AfterTreatment, z: Set[str]) -> bool:
    """Whether z leaves the effect alone and blocks every other path, descendants or not."""
    if z & after.mediators or z & after.below_mediator or z & after.below_outcome:
        return False
    return open_path(g, after.treatment, after.outcome, z, cut=after.causal_arrows) is None


def roles(g: nx.DiGraph, after: AfterTreatment) -> dict[str, set[str]]:
    """Each role, with the nodes that play it."""
    treatment, outcome = after.treatment, after.outcome
    inner = without(g, arrows_from(g, treatment, outcome))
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
    inner = without(g, arrows_from(g, treatment, outcome, *z))
    both = object()
    backwards = inner.reverse()
    backwards.add_edges_from([(both, treatment), (both, outcome)])
    dominator = nx.immediate_dominators(backwards, both)
    forks = {node for node in dominator if dominator[node] is both} - {both, treatment, outcome}
    links = descendants(inner, forks) & dominator.keys()
    # Where the outcome causes the treatment, that chain is a backdoor path with no fork.
    links |= descendants(inner, g.successors(outcome)) & ancestors(inner, [treatment])
    return forks, links - forks - {treatment, outcome}


def _colliders(g: nx.DiGraph, treatment: str, outcome: str) -> set[str]:
    """The nodes that some path between treatment and outcome enters and leaves by a parent."""
    skeleton = nx.Graph([(treatment, outcome), *g.edges()])
    colliders = set()
    for node in nodes_between(skeleton, treatment, outcome) - {treatment, outcome}:
        if g.in_degree(node) > 1:
            skeleton.remove_edges_from(g.out_edges(node))
            if node in nodes_between(skeleton, treatment, outcome):
                colliders.add(node)
            skeleton.add_edges_from(g.out_edges(node))
    return colliders
