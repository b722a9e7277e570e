"""Data drawn from a graph, so that the truth is known."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from causalkit.names import unknown

if TYPE_CHECKING:
    import networkx as nx


def simulate_dag(
    g: "nx.DiGraph", n: int, *, seed: int, effects: Mapping[tuple[str, str], float] | None = None
) -> pl.DataFrame:
    """`n` rows in which each node is a weighted sum of its parents plus standard normal noise.

    `effects` gives the weight of a `(cause, effect)` arrow. Any other arrow draws one between
    0.3 and 0.8, divided by the square root of the child's number of parents so that no node
    drowns in them. Latent nodes act on their children but get no column.

    >>> from causalkit.dags import make_dag
    >>> data = simulate_dag(make_dag([("x", "y")]), 10_000, seed=1, effects={("x", "y"): 2})
    >>> round(float(np.polyfit(data["x"], data["y"], deg=1)[0]), 1)
    2.0
    """
    from causalkit.graphs.checks import check_dag  # brings networkx, which loading a table spares

    causes_first = check_dag(g)
    effects = effects or {}
    _check_request(g, n, effects)

    # Draws go by name, so the data do not depend on the order in which the arrows were typed.
    rng = np.random.default_rng(seed)
    weights = {
        edge: effects.get(edge, rng.uniform(0.3, 0.8) / np.sqrt(g.in_degree(edge[1])))
        for edge in sorted(g.edges, key=str)
    }
    nodes = sorted(g, key=str)
    values = {node: rng.normal(size=n) for node in nodes}
    for node in causes_first:
        for parent in sorted(g.predecessors(node), key=str):
            values[node] += weights[parent, node] * values[parent]
    return pl.DataFrame({str(v): values[v] for v in nodes if not g.nodes[v].get("latent")})


def _check_request(g: "nx.DiGraph", n: int, effects: Mapping[tuple[str, str], float]) -> None:
    if not isinstance(n, Integral) or n < 1:
        raise ValueError(f"n is {n!r}; pass a whole number of rows, 1 or more.")
    for edge, weight in effects.items():
        if not (isinstance(edge, tuple) and len(edge) == 2 and g.has_edge(*edge)):
            raise unknown("arrow", edge, g.edges)
        if not (isinstance(weight, Real) and np.isfinite(float(weight))):
            raise ValueError(f"The effect of {edge!r} is {weight!r}; pass a finite number.")
