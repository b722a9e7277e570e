"""Data drawn from a graph, so that the truth is known."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

if TYPE_CHECKING:
    import networkx as nx


def simulate_dag(
    g: "nx.DiGraph", n: int, *, seed: int, effects: Mapping[tuple[str, str], float] | None = None
) -> pl.DataFrame:
    """`n` rows in which each node is a weighted sum of its parents plus standard normal noise.

    `effects` gives the weight of a `(cause, effect)` arrow. Any other arrow draws one between
    0.3 and 0.8, divided by the square root of the child's number of parents so that deep graphs
    stay on one scale. Latent nodes act on their children but get no column.

    >>> from causalkit.dags import make_dag
    >>> data = simulate_dag(make_dag([("x", "y")]), 10_000, seed=1, effects={("x", "y"): 2})
    >>> round(float(np.polyfit(data["x"], data["y"], deg=1)[0]), 1)
    2.0
    """
    import networkx as nx  # not needed to load a table, so not loaded with `causalkit.data`

    rng = np.random.default_rng(seed)
    values: dict[str, np.ndarray] = {}
    for node in nx.lexicographical_topological_sort(g, key=str):
        parents = sorted(g.predecessors(node), key=str)
        values[node] = rng.normal(size=n)
        for parent in parents:
            drawn = rng.uniform(0.3, 0.8) / np.sqrt(len(parents))
            values[node] += (effects or {}).get((parent, node), drawn) * values[parent]
    return pl.DataFrame({v: values[v] for v in sorted(g) if not g.nodes[v].get("latent")})
