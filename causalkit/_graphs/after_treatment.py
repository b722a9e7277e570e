"""What adjusting for a descendant of the treatment does.

The backdoor criterion bars them all. Most do bias the estimate, in one of four ways; the rest are
harmless (Shpitser, VanderWeele and Robins 2010).
"""

from collections.abc import Set
from dataclasses import dataclass

import networkx as nx

from causalkit._graphs.separation import Arrow, ancestors, descendants, open_path, separates
from causalkit._graphs.wording import how_it_opens

# The kinds of descendant that distort the effect, whatever else is adjusted for.
DISTORTIONS = {
    "mediator": (
        "It is a mediator: {treatment} changes {outcome} by changing {node}, so holding it fixed "
        "shuts off that part of the effect."
    ),
    "below the outcome": (
        "It is caused by the outcome, so holding it fixed partly holds {outcome} itself fixed, "
        "which distorts the effect."
    ),
    "below a mediator": (
        "It is caused by a mediator, a step on the way from {treatment} to {outcome}, so holding "
        "it fixed partly holds that step fixed, which distorts the effect."
    ),
}


@dataclass(frozen=True)
class Effect:
    """The effect of a treatment on an outcome, and how each of its descendants stands to it."""

    g: nx.DiGraph
    treatment: str
    outcome: str
    kinds: dict[str, str]  # for each descendant, a key of DISTORTIONS or "side effect"
    causal_arrows: set[Arrow]  # the first arrow of each directed path to the outcome


def trace_effect(g: nx.DiGraph, treatment: str, outcome: str) -> Effect:
    """Follow the arrows out of the treatment. Of the kinds that fit a node, the last one counts."""
    below = descendants(g, g.successors(treatment))
    on_the_way = below & ancestors(g, [outcome])
    kinds = (
        dict.fromkeys(below, "side effect")
        | dict.fromkeys(descendants(g, on_the_way), "below a mediator")
        | dict.fromkeys(on_the_way, "mediator")
        | dict.fromkeys(descendants(g, below & {outcome}), "below the outcome")
    )
    causal_arrows = {(treatment, child) for child in g[treatment] if child in on_the_way}
    return Effect(g, treatment, outcome, kinds, causal_arrows)


def harm(effect: Effect, node: str, z: Set[str]) -> str:
    """How adjusting for this descendant, on top of z, biases the estimate; "" if it does not."""
    g, treatment, outcome = effect.g, effect.treatment, effect.outcome
    if words := DISTORTIONS.get(effect.kinds[node]):
        return words.format(treatment=treatment, outcome=outcome, node=node)
    # First the paths that leave by way of a side effect, and then the backdoor paths.
    for cut in effect.causal_arrows | set(g.in_edges(treatment)), set(g.out_edges(treatment)):
        path = open_path(g, treatment, outcome, z | {node}, cut)
        if path and (opening := how_it_opens(g, path, node, z - {node})):
            return f"Adjusting for it {opening}."
    return ""


def is_harmless(effect: Effect, z: Set[str]) -> bool:
    """Whether z leaves the effect alone and blocks every other path, descendants or not."""
    distorts = any(effect.kinds.get(node) in DISTORTIONS for node in z)
    ends = {effect.treatment}, {effect.outcome}
    return not distorts and separates(effect.g, *ends, z, cut=effect.causal_arrows)
