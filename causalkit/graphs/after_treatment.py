"""What goes wrong when you adjust for something that the treatment causes.

The backdoor criterion bars every descendant of the treatment. Most do bias the estimate, in one
of four ways; the rest are harmless (Shpitser, VanderWeele and Robins 2010).
"""

from collections.abc import Set
from dataclasses import dataclass

import networkx as nx

from causalkit.graphs.open_path import open_path
from causalkit.graphs.paths import path_text
from causalkit.graphs.separation import ancestors, descendants
from causalkit.graphs.wording import colliders_on


@dataclass(frozen=True)
class AfterTreatment:
    """The treatment's descendants, sorted by how they stand to its effect on the outcome."""

    treatment: str
    outcome: str
    everything: set[str]
    mediators: set[str]
    below_outcome: set[str]
    below_mediator: set[str]
    side_effects: set[str]  # the treatment's children that do not lead to the outcome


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
        side_effects=g._succ[treatment].keys() - on_the_way,
    )


def harm(g: nx.DiGraph, after: AfterTreatment, node: str, z: Set[str]) -> str:
    """How adjusting for this descendant, along with z, biases the estimate; "" if it does not."""
    treatment, outcome = after.treatment, after.outcome
    if node in after.mediators:
        return (
            f"{node} is a mediator: {treatment} changes {outcome} by changing {node}. Holding it "
            "fixed shuts off that part of the effect."
        )
    if node in after.below_outcome:
        return (
            f"{node} is caused by the outcome. Holding it fixed partly holds {outcome} itself "
            "fixed, which distorts the effect."
        )
    if node in after.below_mediator:
        return (
            f"{node} is caused by a mediator, a step on the way from {treatment} to {outcome}. "
            "Holding it fixed partly holds that step fixed, and so hides part of the effect."
        )
    path = open_path(g, treatment, after.side_effects, outcome, z | {node})
    if path and (opened := ancestors(g, [node]).intersection(colliders_on(g, path))):
        return (
            f"Holding {node} fixed opens the collider {min(opened)} on {path_text(g, path)}, which "
            f"ties {treatment} to {outcome} without any effect."
        )
    return ""
