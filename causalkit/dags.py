"""Causal graphs: build one, read its paths, and ask what to adjust for.

A graph is a plain `networkx.DiGraph`, with an arrow from each cause to its effect. A node is
observed unless its `latent` attribute is true. No function here changes its graph.

Read from the top: graphs, then paths, then what blocks a path, then the two things that blocking
gives us, adjustment sets and testable claims. The fast algorithms are in `causalkit/_graphs/`.
"""

from collections.abc import Iterable, Mapping, Sequence

import networkx as nx

from causalkit._drawing import draw_dag
from causalkit._graphs import checks
from causalkit._graphs.all_sets import list_minimal_sets
from causalkit._graphs.analysis import backdoor_analysis
from causalkit._graphs.ancestry import stored_causes_first
from causalkit._graphs.claims import Claim, list_claims
from causalkit._graphs.controls import classify_controls
from causalkit._graphs.dagitty import from_dagitty, to_dagitty
from causalkit._graphs.explanation import explain_adjustment
from causalkit._graphs.instruments import instruments
from causalkit._graphs.one_set import find_adjustment_set, optimal_adjustment_set
from causalkit._graphs.paths import list_backdoor_paths, path_text
from causalkit._graphs.separation import meets_backdoor_criterion, separates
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

    `latent` names the nodes that nobody measured, and `nodes` adds any that have no arrow.

    >>> g = make_dag([("habit", "email"), ("habit", "orders"), ("email", "orders")])
    >>> sorted(g.predecessors("orders"))
    ['email', 'habit']
    """
    g = nx.DiGraph()
    g.add_edges_from(checks.check_edges(edges))
    g.add_nodes_from(checks.check_names(nodes))
    hidden = set(checks.check_nodes(g, latent))
    nx.set_node_attributes(g, {node: node in hidden for node in g}, "latent")
    return stored_causes_first(g)  # which also refuses a cycle


def build_dag(adjacency: Mapping[str, Names], latent: Names | None = None) -> nx.DiGraph:
    """The same graph as `make_dag` gives, from `{parent: [children]}`.

    >>> sorted(build_dag({"habit": ["email", "orders"], "age": []}))
    ['age', 'email', 'habit', 'orders']
    """
    if not isinstance(adjacency, Mapping):
        raise ValueError("build_dag takes {parent: [children]}; for pairs, call make_dag.")
    edges = [(a, b) for a, children in adjacency.items() for b in checks.check_names(children)]
    return make_dag(edges, latent, nodes=adjacency)


def observed(g: nx.DiGraph) -> set[str]:
    """The nodes that are not latent: the ones we could have a column for.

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

    >>> g = make_dag([("habit", "email"), ("habit", "orders"), ("email", "orders")])
    >>> backdoor_paths(g, "email", "orders")
    [['email', 'habit', 'orders']]
    """
    checks.check_dag(g)
    checks.check_question(g, treatment, outcome, latent_ok=True)
    return list_backdoor_paths(g, treatment, outcome)


def describe_path(g: nx.DiGraph, path: Sequence[str]) -> str:
    """The path as text, with each arrow pointing the way it does in the graph.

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
    """Whether z blocks every path between x and y, each a name or a collection of names.

    If so, x and y are independent given z in any data that the graph describes (Verma and Pearl
    1988). The answer is that of `path_is_blocked` on every path, found without listing them.

    >>> g = make_dag([("email", "visits"), ("visits", "orders")])
    >>> d_separated(g, "email", "orders"), d_separated(g, "email", "orders", z="visits")
    (False, True)
    """
    checks.check_directed(g)
    xs, ys, given = (set(checks.check_nodes(g, names)) for names in (x, y, z))
    checks.check_apart(x=xs, y=ys, z=given)
    return separates(g, xs, ys, given)


# Adjustment sets


def is_valid_adjustment(g: nx.DiGraph, treatment: str, outcome: str, z: Names) -> bool:
    """Whether z meets the backdoor criterion (Pearl 1993), so that adjusting for it is enough.

    1. No node in z is a descendant of the treatment.
    2. z blocks every backdoor path.

    z may hold latent nodes, to ask "what if we measured it?". For the reason behind the answer,
    call `explain_adjustment`.

    >>> g = make_dag([("habit", "email"), ("habit", "orders"), ("email", "orders")])
    >>> [is_valid_adjustment(g, "email", "orders", z) for z in ([], ["habit"])]
    [False, True]
    """
    given = checks.check_question(g, treatment, outcome, z)
    return meets_backdoor_criterion(g, treatment, outcome, given)


def minimal_adjustment_sets(g: nx.DiGraph, treatment: str, outcome: str) -> list[set[str]]:
    """Every valid set of observed nodes with none to spare, smallest first and then by name.

    `[]` means that no set is valid, and `[set()]` that nothing needs adjusting. More than 10,000
    sets are refused. The method is that of van der Zander, Liskiewicz and Textor (2019).

    >>> edges = [("habit", "email"), ("habit", "basket"), ("basket", "orders")]
    >>> minimal_adjustment_sets(make_dag(edges), "email", "orders")
    [{'basket'}, {'habit'}]
    >>> minimal_adjustment_sets(make_dag(edges, latent={"basket", "habit"}), "email", "orders")
    []
    """
    checks.check_dag(g)
    checks.check_question(g, treatment, outcome)
    return list_minimal_sets(g, treatment, outcome)


# Testable claims


def implied_independencies(g: nx.DiGraph, max_conditioning: int | None = None) -> list[Claim]:
    """What the graph claims about data: sorted `(a, b, z)`, for "a is independent of b given z".

    There is one claim for each observed pair that observed nodes can d-separate, and its z has no
    node to spare. With `max_conditioning`, only pairs that so many nodes or fewer can separate are
    listed, each with a smallest z.

    >>> implied_independencies(make_dag([("email", "visits"), ("visits", "orders")]))
    [('email', 'orders', frozenset({'visits'}))]
    """
    checks.check_dag(g)
    return list_claims(g, checks.check_limit(max_conditioning))
