"""Phrases that the explanations share."""

from collections.abc import Iterable, Sequence, Set

import networkx as nx

from causalkit._graphs.checks import by_name
from causalkit._graphs.paths import path_text
from causalkit._graphs.separation import ancestors

MOST_NAMED = 8  # a longer list hides the sentence that it is in


def braces(nodes: Iterable[str]) -> str:
    """A set of nodes, as a textbook writes it.

    >>> braces({"b", "a"}), braces([])
    ('{a, b}', '{}')
    """
    return "{" + ", ".join(map(str, by_name(nodes))) + "}"


def series(nodes: Iterable[str], last: str = "and") -> str:
    """Nodes for a sentence, by name, cut short when there are many.

    >>> series(["c", "a", "b"], "or")
    'a, b or c'
    """
    words = [str(node) for node in by_name(nodes)]
    if len(words) > MOST_NAMED:
        words[MOST_NAMED - 1 :] = [f"{len(words) - MOST_NAMED + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def colliders_on(g: nx.DiGraph, path: Sequence[str]) -> list[str]:
    """The nodes of the path at which two arrowheads meet."""
    triples = zip(path, path[1:], path[2:], strict=False)
    return [node for a, node, b in triples if g.has_edge(a, node) and g.has_edge(b, node)]


def closed_colliders(g: nx.DiGraph, path: Sequence[str], z: Iterable[str]) -> set[str]:
    """The colliders that block the path: neither they nor their descendants are in z."""
    return set(colliders_on(g, path)) - ancestors(g, z)


def how_it_opens(g: nx.DiGraph, path: Sequence[str], node: str, z: Set[str]) -> str:
    """How adding the node to z opened this path, or "" if z alone opens all its colliders."""
    closed = closed_colliders(g, path, z)
    if not closed:
        return ""
    if node in closed:
        return f"opens {path_text(g, path)}, on which it is a collider"
    return f"opens {path_text(g, path)}, because it descends from the collider {min(closed)}"


def why_no_effect(g: nx.DiGraph, treatment: str, outcome: str) -> str:
    """A sentence on why the graph rules out an effect, or "" if it allows one."""
    if nx.has_path(g, outcome, treatment):
        return (
            f"The outcome causes the treatment: {outcome} is an ancestor of {treatment}, so the "
            "graph rules out any effect the other way."
        )
    if not nx.has_path(g, treatment, outcome):
        return (
            f"No directed path leads from {treatment} to {outcome}, so the graph rules out any "
            "effect."
        )
    return ""


def identification_verdict(
    g: nx.DiGraph, treatment: str, outcome: str, found: Set[str] | None, missing: Sequence[str]
) -> str:
    """The verdict of `backdoor_analysis`, from the set that it found or the nodes to measure."""
    no_effect = why_no_effect(g, treatment, outcome)
    if found is None:
        verdict = "The effect is not identified by adjustment"
        if missing:
            verdict += f"; measuring {series(missing)} would change that"
        verdict += "." if no_effect else ". An instrument or the front door may still work."
    else:
        verdict = "Identified via backdoor adjustment"
    if nx.has_path(g, outcome, treatment):
        return f"{no_effect} {verdict}"
    if no_effect and not found:  # otherwise adjusting is how one would test that there is none
        return f"{verdict.removesuffix('.')}. {no_effect}"
    return verdict
