"""Causal graphs: build one, read its paths, and ask what to adjust for.

A graph is a plain `networkx.DiGraph`, with an arrow from each cause to its effect. A node is
observed unless its `latent` attribute is true. No function here changes its graph.

Read from the top: graphs, then paths and what blocks them, then the things that blocking gives us:
adjustment sets, instruments and testable claims. The searches are in `causalkit/_graphs/`, and so
are `explain_adjustment`, `classify_controls` and the dagitty text, which are mostly wording.
"""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import networkx as nx

from causalkit._drawing import draw_dag
from causalkit._errors import InputError, Option
from causalkit._graphs import checks
from causalkit._graphs.adjustment import candidates, minimal_set, nearest_separator, worth_measuring
from causalkit._graphs.all_claims import Claim, list_claims, separators_from
from causalkit._graphs.all_sets import list_minimal_sets
from causalkit._graphs.controls import classify_controls
from causalkit._graphs.dagitty import from_dagitty, to_dagitty
from causalkit._graphs.explanation import explain_adjustment
from causalkit._graphs.paths import MOST_PATHS, list_backdoor_paths, path_text
from causalkit._graphs.separation import reachable, separates
from causalkit._graphs.wording import identification_verdict
from causalkit._names import Names

__all__ = [
    "backdoor_analysis",
    "backdoor_paths",
    "build_dag",
    "classify_controls",
    "d_separated",
    "describe_path",
    "draw_dag",
    "explain_adjustment",
    "find_adjustment_set",
    "from_dagitty",
    "implied_independencies",
    "instruments",
    "is_valid_adjustment",
    "make_dag",
    "minimal_adjustment_sets",
    "observed",
    "optimal_adjustment_set",
    "path_is_blocked",
    "to_dagitty",
]


# Graphs


def make_dag(
    edges: Iterable[tuple[str, str]], latent: Names | None = None, *, nodes: Names = ()
) -> nx.DiGraph:
    """A directed acyclic graph from `(cause, effect)` pairs.

    Parameters
    ----------
    edges : iterable of (str, str)
        One `(cause, effect)` pair for each arrow. A cycle is refused.
    latent : str or collection of str, optional
        The nodes that nobody measured. By default every node is observed.
    nodes : str or collection of str, default ()
        Further nodes, which need have no arrow.

    Examples
    --------
    >>> g = make_dag([("habit", "email"), ("habit", "orders"), ("email", "orders")])
    >>> sorted(g.predecessors("orders"))
    ['email', 'habit']
    """
    g = nx.DiGraph()
    g.add_edges_from(checks.check_edges(edges))
    g.add_nodes_from(checks.check_names(nodes))
    hidden = set(checks.check_nodes(g, latent))
    nx.set_node_attributes(g, {node: node in hidden for node in g}, "latent")
    return checks.in_reading_order(g)


def build_dag(adjacency: Mapping[str, Names], latent: Names | None = None) -> nx.DiGraph:
    """The same graph as `make_dag` gives, from `{parent: [children]}`.

    Parameters
    ----------
    adjacency : mapping of str to (str or collection of str)
        Each node with the nodes that it causes directly, which may be none.
    latent : str or collection of str, optional
        The nodes that nobody measured. By default every node is observed.

    Examples
    --------
    >>> sorted(build_dag({"habit": ["email", "orders"], "age": []}))
    ['age', 'email', 'habit', 'orders']
    """
    if not isinstance(adjacency, Mapping):
        raise ValueError("build_dag takes {parent: [children]}; for pairs, call make_dag.")
    edges = [(a, b) for a, children in adjacency.items() for b in checks.check_names(children)]
    return make_dag(edges, latent, nodes=adjacency)


def observed(g: nx.DiGraph) -> set[str]:
    """The nodes that are not latent: the ones we could have a column for.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.

    Examples
    --------
    >>> observed(make_dag([("habit", "orders")], latent="habit"))
    {'orders'}
    """
    checks.check_dag(g)
    return {node for node, latent in g.nodes(data="latent") if not latent}


# Paths


def backdoor_paths(g: nx.DiGraph, treatment: str, outcome: str) -> list[list[str]]:
    """Every path from treatment to outcome that starts with an arrow into the treatment.

    A path may follow arrows either way, but visits no node twice. Open and blocked paths are
    both listed, shortest first and then by name. More than 20,000 are refused.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    treatment, outcome : str
        The nodes at which each path starts and ends.

    Examples
    --------
    >>> g = make_dag([("habit", "email"), ("habit", "orders"), ("email", "orders")])
    >>> backdoor_paths(g, "email", "orders")
    [['email', 'habit', 'orders']]
    """
    checks.check_question(g, treatment, outcome, latent_ok=True)
    paths = list_backdoor_paths(g, treatment, outcome)
    if paths is None:
        raise InputError(
            f"There are more than {MOST_PATHS:,} backdoor paths",
            "call explain_adjustment to see one that is open, or backdoor_analysis for a set that "
            "blocks them all.",
        )
    return paths


def describe_path(g: nx.DiGraph, path: Sequence[str]) -> str:
    """The path as text, with each arrow pointing the way it does in the graph.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    path : sequence of str
        The nodes from one end to the other. An arrow, either way, must join each to the next.

    Examples
    --------
    >>> g = make_dag([("habit", "email"), ("habit", "orders")])
    >>> describe_path(g, ["email", "habit", "orders"])
    'email <- habit -> orders'
    """
    checks.check_dag(g)
    return path_text(g, checks.check_path(g, path))


def path_is_blocked(g: nx.DiGraph, path: Sequence[str], z: Names) -> bool:
    """Whether holding z fixed stops association from flowing along the path (Pearl 1988).

    One node is enough to block it. A chain (a -> m -> b) or a fork (a <- m -> b) blocks when m is
    in z. A collider (a -> m <- b) blocks unless m, or a descendant of m, is in z.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    path : sequence of str
        The nodes from one end to the other. An arrow, either way, must join each to the next.
    z : str or collection of str
        The nodes that are held fixed. It may be empty, and holds neither end of the path.

    Examples
    --------
    >>> g = make_dag([("a", "m"), ("b", "m"), ("m", "d")])
    >>> path_is_blocked(g, ["a", "m", "b"], z=[]), path_is_blocked(g, ["a", "m", "b"], z=["d"])
    (True, False)
    """
    checks.check_dag(g)
    path = checks.check_path(g, path)
    given = set(checks.check_nodes(g, z))
    checks.check_apart(ends={path[0], path[-1]}, z=given)

    def blocks(before: str, node: str, after: str) -> bool:
        is_collider = g.has_edge(before, node) and g.has_edge(after, node)
        if is_collider:
            return node not in given and given.isdisjoint(nx.descendants(g, node))
        return node in given

    return any(map(blocks, path, path[1:], path[2:]))


def d_separated(g: nx.DiGraph, x: Names, y: Names, z: Names = ()) -> bool:
    """Whether z blocks every path between x and y.

    If so, x and y are independent given z in any data that the graph describes (Verma and Pearl
    1988). The answer is that of `path_is_blocked` on every path, found without listing them:
    `separates` walks out from the two ends by the same rules, and turns back wherever z blocks it.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    x, y : str or collection of str
        The nodes at the two ends of the paths.
    z : str or collection of str, default ()
        The nodes that are held fixed. No node may be in two of x, y and z.

    Examples
    --------
    >>> g = make_dag([("email", "visits"), ("visits", "orders")])
    >>> d_separated(g, "email", "orders"), d_separated(g, "email", "orders", z="visits")
    (False, True)
    """
    checks.check_dag(g)
    xs, ys, given = (set(checks.check_nodes(g, names)) for names in (x, y, z))
    checks.check_apart(x=xs, y=ys, z=given)
    return separates(g, xs, ys, given)


# Adjustment sets


def is_valid_adjustment(g: nx.DiGraph, treatment: str, outcome: str, z: Names) -> bool:
    """Whether z meets the backdoor criterion (Pearl 1993), so that adjusting for it is enough.

    1. z blocks every backdoor path.
    2. No node in z is a descendant of the treatment.

    The first condition is

        all(path_is_blocked(g, path, z) for path in backdoor_paths(g, treatment, outcome))

    but there may be millions of paths. So cut the arrows out of the treatment, which leaves only
    the backdoor paths between it and the outcome, and ask what `d_separated` asks. For the reason
    behind the answer, call `explain_adjustment`.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    treatment, outcome : str
        The cause and the effect that are asked about. Both must be observed.
    z : str or collection of str
        The nodes to adjust for. It may be empty, or hold latent nodes, to ask "what if we
        measured it?".

    Examples
    --------
    >>> g = make_dag([("habit", "email"), ("habit", "orders"), ("email", "orders")])
    >>> [is_valid_adjustment(g, "email", "orders", z) for z in ([], ["habit"])]
    [False, True]
    """
    z = checks.check_question(g, treatment, outcome, z)  # refuses bad input, and makes z a set
    arrows_out = set(g.out_edges(treatment))
    blocks_backdoor_paths = separates(g, {treatment}, {outcome}, z, cut=arrows_out)
    holds_no_descendant = z.isdisjoint(nx.descendants(g, treatment))
    return blocks_backdoor_paths and holds_no_descendant


def minimal_adjustment_sets(g: nx.DiGraph, treatment: str, outcome: str) -> list[set[str]]:
    """Every valid set of observed nodes with none to spare, smallest first and then by name.

    `[]` means that no set is valid, and `[set()]` that nothing needs adjusting. More than 10,000
    sets are refused. The method is that of van der Zander, Liskiewicz and Textor (2019).

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    treatment, outcome : str
        The cause and the effect that are asked about. Both must be observed.

    Examples
    --------
    >>> edges = [("habit", "email"), ("habit", "basket"), ("basket", "orders")]
    >>> minimal_adjustment_sets(make_dag(edges), "email", "orders")
    [{'basket'}, {'habit'}]
    >>> minimal_adjustment_sets(make_dag(edges, latent={"basket", "habit"}), "email", "orders")
    []
    """
    checks.check_question(g, treatment, outcome)
    return list_minimal_sets(g, treatment, outcome, candidates(g, treatment, outcome, observed(g)))


def find_adjustment_set(g: nx.DiGraph, treatment: str, outcome: str) -> set[str] | None:
    """One minimal set of observed nodes that meets the backdoor criterion, or None if none does.

    It is the one nearest the outcome, and is found at once even where there are too many to
    list (van der Zander and Liskiewicz 2020).

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    treatment, outcome : str
        The cause and the effect that are asked about. Both must be observed.

    Examples
    --------
    >>> g = make_dag([("a", "t"), ("a", "b"), ("b", "y"), ("t", "y")])
    >>> find_adjustment_set(g, "t", "y")
    {'b'}
    """
    checks.check_question(g, treatment, outcome)
    return minimal_set(g, treatment, outcome, observed(g))


def optimal_adjustment_set(g: nx.DiGraph, treatment: str, outcome: str) -> set[str] | None:
    """The valid set that gives the most precise estimate, or None if no observed set is valid.

    It holds the parents of the outcome and of the mediators, less the treatment and its
    descendants (Henckel, Perkovic and Maathuis 2022): of the nodes that may be adjusted for, those
    nearest the outcome. Where the graph has latent nodes, or no directed path from treatment to
    outcome, the set is valid but may not be the best.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    treatment, outcome : str
        The cause and the effect that are asked about. Both must be observed.

    Examples
    --------
    >>> g = make_dag([("c", "t"), ("c", "y"), ("t", "y"), ("noise", "y"), ("nudge", "t")])
    >>> sorted(optimal_adjustment_set(g, "t", "y"))
    ['c', 'noise']
    """
    checks.check_question(g, treatment, outcome)
    allowed = candidates(g, treatment, outcome, observed(g))
    return nearest_separator(g, outcome, treatment, allowed, cut=set(g.out_edges(treatment)))


def backdoor_analysis(
    g: nx.DiGraph, treatment: str, outcome: str, measured: Names | None = None
) -> dict[str, Any]:
    """Whether adjusting for measured nodes identifies the effect (Pearl 1993), and for which.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    treatment, outcome : str
        The cause and the effect that are asked about.
    measured : str or collection of str, optional
        The nodes that have a column, in place of the graph's latent marks. Treatment and outcome
        need not be listed. By default, the observed nodes.

    Returns
    -------
    dict
        With the keys of the example. `unmeasured_confounders` is a minimal set whose measurement
        would make some set valid. Past 20,000 paths, `n_backdoor_paths` and `backdoor_paths` are
        None, and the rest still holds.

    Examples
    --------
    >>> g = make_dag([("Age", "Treatment"), ("Age", "Outcome"), ("Treatment", "Outcome")])
    >>> for key, value in backdoor_analysis(g, "Treatment", "Outcome", {"Age"}).items():
    ...     print(f"{key}: {value}")
    n_backdoor_paths: 1
    backdoor_paths: ['Treatment <- Age -> Outcome']
    unmeasured_confounders: []
    identified: True
    suggested_adjustment_set: ['Age']
    verdict: Identified via backdoor adjustment
    """
    checks.check_question(g, treatment, outcome, latent_ok=measured is not None)
    at_hand = observed(g) if measured is None else set(checks.check_nodes(g, measured))
    paths = list_backdoor_paths(g, treatment, outcome)
    found = minimal_set(g, treatment, outcome, at_hand)
    missing = worth_measuring(g, treatment, outcome, at_hand) if found is None else []
    return {
        "n_backdoor_paths": None if paths is None else len(paths),
        "backdoor_paths": paths and [path_text(g, path) for path in paths],
        "unmeasured_confounders": missing,
        "identified": found is not None,
        "suggested_adjustment_set": None if found is None else checks.by_name(found),
        "verdict": identification_verdict(g, treatment, outcome, found, missing),
    }


# Instruments


def instruments(g: nx.DiGraph, treatment: str, outcome: str) -> list[tuple[str, frozenset[str]]]:
    """Sorted `(z, W)` pairs: z is an instrument once the nodes W are adjusted for.

    Cut the arrows out of the treatment. Then, given W:

    1. z is d-separated from the outcome (exclusion and independence).
    2. z is d-connected to the treatment (relevance).

    z and W are observed, and none of them is the outcome or descends from the treatment. W has no
    node to spare, and is sought among the ancestors of z and the outcome. Only the separator
    nearest the outcome need be tried (van der Zander, Textor and Liskiewicz 2015).

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    treatment, outcome : str
        The cause and the effect that are asked about. Both must be observed.

    Examples
    --------
    >>> g = make_dag([("lottery", "t"), ("u", "t"), ("u", "y"), ("t", "y")], latent="u")
    >>> instruments(g, "t", "y")
    [('lottery', frozenset())]
    """
    checks.check_question(g, treatment, outcome)
    usable = observed(g) - nx.descendants(g, treatment) - {treatment, outcome}
    cut = set(g.out_edges(treatment))
    meet_exclusion = separators_from(g, outcome, usable, cut)  # each z that has a W, with that W
    relevant_given = {w: reachable(g, treatment, w, cut) for w in set(meet_exclusion.values())}
    return sorted((z, w) for z, w in meet_exclusion.items() if z in relevant_given[w])


# Testable claims


def implied_independencies(g: nx.DiGraph, max_conditioning: int | None = None) -> list[Claim]:
    """What the graph claims about data: sorted `(a, b, z)`, for "a is independent of b given z".

    There is one claim for each observed pair that observed nodes can d-separate, and its z has no
    node to spare.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    max_conditioning : int, optional
        List only the pairs that so many nodes or fewer can separate, each with a smallest z. By
        default there is no limit.

    Examples
    --------
    >>> implied_independencies(make_dag([("email", "visits"), ("visits", "orders")]))
    [('email', 'orders', frozenset({'visits'}))]
    """
    most = max_conditioning
    if most is not None and (not isinstance(most, Integral) or most < 0):
        advice = "pass a whole number from 0 up, or leave out ", Option("max_conditioning"), "."
        raise InputError(f"max_conditioning is {most!r}", *advice)
    return list_claims(g, observed(g), most)
