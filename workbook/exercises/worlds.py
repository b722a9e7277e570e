"""Graphs and data for the checks. The data are exact, so no right method fails by bad luck."""

from collections.abc import Mapping
from itertools import pairwise

import networkx as nx
import numpy as np
import polars as pl

from causalkit.dags import implied_independencies, make_dag

Weights = Mapping[tuple[str, str], float]


def sketch(text: str, latent: str = "") -> nx.DiGraph:
    """A graph from chains of arrows.

    >>> list(sketch("a > b > c, a > c, d").edges)
    [('a', 'b'), ('a', 'c'), ('b', 'c')]
    """
    chains = [[name.strip() for name in chain.split(">")] for chain in text.split(",")]
    arrows = [arrow for chain in chains for arrow in pairwise(chain)]
    return make_dag(arrows, latent.split(), nodes=[chain[0] for chain in chains])


def exact_data(
    order: list[str], weights: Weights, rng: np.random.RandomState, binary: str = ""
) -> pl.DataFrame:
    """2,000 rows of a linear model in which every regression finds the true coefficients.

    Each node's noise is made uncorrelated with all the nodes before it in `order`, in this very
    sample. The `binary` node is a coin toss, tilted by its parents; only they may come before it.
    """
    n = 2000
    columns = {"": np.ones(n)}
    for node in order:
        signal = sum(w * columns[cause] for (cause, effect), w in weights.items() if effect == node)
        if node == binary:
            columns[node] = (signal + rng.logistic(size=n) > 0).astype(np.int64)
        else:
            noise = residuals(rng.standard_normal(n), np.column_stack(list(columns.values())))
            columns[node] = signal + noise / noise.std()
    return pl.DataFrame({node: columns[node] for node in order})


def residuals(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    return y - x @ np.linalg.lstsq(x, y, rcond=None)[0]


def false_claim(g: nx.DiGraph, data: pl.DataFrame) -> str:
    """A claim of the graph that exact data contradict, the most glaring one, or "" if none."""
    columns = {name: data[name].to_numpy() for name in data.columns}
    worst, text = 1e-6, ""
    for a, b, given in implied_independencies(g):
        x = np.column_stack([np.ones(data.height), *(columns[name] for name in sorted(given))])
        correlation = np.corrcoef(residuals(columns[a], x), residuals(columns[b], x))[0, 1]
        if abs(correlation) > worst + 1e-9:
            worst = abs(correlation)
            text = f"{a} _||_ {b}" + (f" | {', '.join(sorted(given))}" if given else "")
    return text


def population(strata: list[tuple[int, int, float, float]]) -> pl.DataFrame:
    """Customers with both potential outcomes, from (unemailed, emailed, baseline, effect) rows.

    Within a stratum the two arms are perfectly alike, as chance would make them only on average.
    """
    rows = [
        (stratum, email, baseline + spread, baseline + spread + effect)
        for stratum, (*sizes, baseline, effect) in enumerate(strata)
        for email, size in enumerate(sizes)
        for spread in np.linspace(-1, 1, size).tolist()
    ]
    table = pl.DataFrame(rows, schema=["stratum", "email", "y0", "y1"], orient="row")
    table = table.with_columns(y=pl.when(pl.col("email") == 1).then("y1").otherwise("y0"))
    return table[np.random.RandomState(0).permutation(table.height)]
