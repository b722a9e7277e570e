"""What goes wrong when you adjust for something that the treatment causes.

The backdoor criterion bars every descendant of the treatment. Most do bias the estimate, in one
of four ways; the rest are harmless (Shpitser, VanderWeele and Robins 2010).
"""

from collections.abc import Set
from dataclasses import dataclass

import networkx as nx

from causalkit._graphs.ancestry import ancestors, descendants
from causalkit._graphs.open_path import open_path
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
    """How adjusting for this descendant, on top of z, biases the estimate; "" if it does not."""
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
    for first_steps in after.side_effects, g._pred[treatment]:
        path = open_path(g, treatment, first_steps, outcome, z | {node})
        if path and (opening := how_it_opens(g, path, node, z - {node})):
            return f"Adjusting for it {opening}."
    return ""


def is_harmless(g: nx.DiGraph, after: AfterTreatment, z: Set[str]) -> bool:
    """Whether z leaves the effect alone and blocks every other path, descendants or not."""
    if z & after.mediators or z & after.below_mediator or z & after.below_outcome:
        return False
    first_steps = after.side_effects.union(g._pred[after.treatment])
    return open_path(g, after.treatment, first_steps, after.outcome, z) is None
