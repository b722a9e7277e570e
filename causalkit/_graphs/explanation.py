"""Why a set is or is not valid, and what to do about it."""

from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx

from causalkit._graphs.adjustment import minimal_set, worth_measuring
from causalkit._graphs.after_treatment import Effect, harm, is_harmless, trace_effect
from causalkit._graphs.checks import by_name, check_question
from causalkit._graphs.paths import path_text
from causalkit._graphs.separation import ancestors, descendants, open_backdoor_path, open_path
from causalkit._graphs.wording import MOST_NAMED, braces, colliders_on, series, why_no_effect
from causalkit._names import Names


@dataclass(frozen=True, repr=False)
class Explanation:
    """A verdict on an adjustment set. It prints as `reason` and then `advice`."""

    valid: bool
    descendants: list[str]  # the nodes of the set that the treatment causes
    path: list[str] | None  # a shortest backdoor path that the set leaves open
    repaired: set[str] | None  # a valid set close to this one, if any is
    reason: str  # what is right or wrong; it gives no answer away
    advice: str  # what to change

    @property
    def text(self) -> str:
        return f"{self.reason}\n{self.advice}".strip()

    def __repr__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        return self.valid


def explain_adjustment(g: nx.DiGraph, treatment: str, outcome: str, z: Names) -> Explanation:
    """Whether z meets the backdoor criterion (Pearl 1993), why, and how to mend it if not.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    treatment, outcome : str
        The cause and the effect that are asked about. Both must be observed.
    z : str or collection of str
        The nodes to adjust for. It may be empty, or hold latent nodes.

    Returns
    -------
    Explanation
        It prints in words, and is true if z is valid. Its attributes are `valid`, `descendants`
        (the nodes of z that the treatment causes), `path` (a shortest open backdoor path),
        `repaired` (a valid set close to z), `reason`, `advice` and `text`.

    Examples
    --------
    >>> g = nx.DiGraph([("habit", "email"), ("habit", "orders"), ("email", "orders")])
    >>> explain_adjustment(g, "email", "orders", [])
    The empty set is not a valid adjustment set for the effect of email on orders.
    The backdoor path email <- habit -> orders is open:
      - habit is a fork (a common cause of its two neighbours) and is not adjusted for.
    So email and orders can move together along it, even with no effect.
    To fix it, add habit: {habit} is valid.
    """
    given = check_question(g, treatment, outcome, z)
    effect = trace_effect(g, treatment, outcome)
    caused = by_name(given & effect.kinds.keys())
    path = open_backdoor_path(g, treatment, outcome, given)
    valid = not caused and not path

    lines = [
        f"{braces(given) if given else 'The empty set'} is {'' if valid else 'not '}a valid "
        f"adjustment set for the effect of {treatment} on {outcome}.",
        why_no_effect(g, treatment, outcome),
    ]
    if valid:
        lines += _why_valid(g, treatment, outcome, given)
    if caused:
        lines += _why_not_descendants(effect, caused, given)
    if path:
        lines += _why_open(g, path, given)
    if hidden := [node for node in given if g.nodes[node].get("latent")]:
        lines.append(f"This is a what-if: the graph marks {series(hidden)} as latent.")

    repaired, advice = (given, "") if valid else _repair(effect, given)
    return Explanation(valid, caused, path, repaired, "\n".join(filter(None, lines)), advice)


def _why_valid(g: nx.DiGraph, treatment: str, outcome: str, z: set[str]) -> Iterator[str]:
    if not z:
        yield "No backdoor path is open, so there is nothing to adjust for."
        return
    yield f"It holds no descendant of {treatment}, and it leaves no backdoor path open:"
    for node in by_name(z)[:MOST_NAMED]:
        if path := open_backdoor_path(g, treatment, outcome, z - {node}):
            yield f"  - {node} is needed to block {path_text(g, path)}."
        else:
            yield f"  - {node} is optional: the set stays valid if you drop just this one."
    yield _more(len(z))


def _why_not_descendants(effect: Effect, caused: list[str], z: set[str]) -> Iterator[str]:
    g, treatment = effect.g, effect.treatment
    yield "The backdoor criterion allows no descendant of the treatment:"
    for node in caused[:MOST_NAMED]:
        # With nothing held fixed, an open path that starts along an arrow is a directed path.
        path = open_path(g, treatment, node, set(), cut=set(g.in_edges(treatment)))
        route = path_text(g, path or [])
        yield f"  - {node} descends from {treatment} ({route}). {harm(effect, node, z)}".rstrip()
    yield _more(len(caused))
    if is_harmless(effect, z):
        yield (
            "In this graph the set happens to add no bias, since it neither touches the effect nor "
            "leaves another path open: the criterion is sufficient, not necessary."
        )


def _why_open(g: nx.DiGraph, path: list[str], z: set[str]) -> Iterator[str]:
    yield f"The backdoor path {path_text(g, path)} is open:"
    if len(path) == 2:
        yield "  - It is a single arrow, with no node on it to adjust for."
    colliders = set(colliders_on(g, path))
    steps = list(zip(path, path[1:], path[2:], strict=False))
    if len(steps) > MOST_NAMED:  # opened colliders are the surprise, so they are never cut
        steps.sort(key=lambda step: step[1] not in colliders)
    for before, node, after in steps[:MOST_NAMED]:
        if node in colliders:
            yield f"  - {node} {_how_opened(g, node, z)}"
            continue
        is_fork = g.has_edge(node, before) and g.has_edge(node, after)
        kind = "a fork (a common cause of its two neighbours)" if is_fork else "a link in a chain"
        state = "latent" if g.nodes[node].get("latent") else "not adjusted for"
        yield f"  - {node} is {kind} and is {state}."
    yield _more(len(steps))
    yield f"So {path[0]} and {path[-1]} can move together along it, even with no effect."


def _how_opened(g: nx.DiGraph, collider: str, z: set[str]) -> str:
    opener = "it" if collider in z else f"its descendant {min(z & descendants(g, [collider]))}"
    return (
        "is a collider (two arrowheads meet there). Left alone it would block the path; "
        f"adjusting for {opener} opens it."
    )


def _repair(effect: Effect, given: set[str]) -> tuple[set[str] | None, str]:
    """A valid set that differs little from the given one, if any is valid, and the advice.

    The treatment's descendants must go. Of the rest, it tries keeping all but what opens a path,
    then all, then only the causes of treatment or outcome. That last can be completed whenever any
    set is valid.
    """
    g, treatment, outcome = effect.g, effect.treatment, effect.outcome
    observed = {node for node, latent in g.nodes(data="latent") if not latent}
    z = given - effect.kinds.keys()
    openers = descendants(g, colliders_on(g, open_backdoor_path(g, treatment, outcome, z) or []))
    repairs = []
    for kept in z - openers, z, z & ancestors(g, [treatment, outcome]):
        if (added := minimal_set(g, treatment, outcome, observed, kept)) is not None:
            repairs.append(kept | added)
    if repairs:
        best = min(repairs, key=lambda repair: len(repair ^ z))
        changes = {"drop": given - best, "add": best - given}
        steps = ", and ".join(f"{verb} {series(nodes)}" for verb, nodes in changes.items() if nodes)
        return best, f"To fix it, {steps}: {braces(best) if best else 'the empty set'} is valid."
    if missing := worth_measuring(g, treatment, outcome, observed):
        return None, (
            f"No set of observed nodes is valid. Measure {series(missing)}, or look for another "
            "design, such as an experiment or an instrument."
        )
    return None, (
        "No set is valid. Check that arrow, and that treatment and outcome are not swapped."
    )


def _more(count: int) -> str:
    return f"  - ... and {count - MOST_NAMED:,} more." if count > MOST_NAMED else ""
