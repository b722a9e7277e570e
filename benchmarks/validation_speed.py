"""Time tests of a DAG against data, beside peers: python -m benchmarks.validation_speed

Times are CPU milliseconds from a graph and a frame to a p-value for every claim. The peers run the
linear test; they get the frame that suits them, check no input and correct for nothing.
"""

import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
from scipy import stats

from benchmarks.random_graphs import random_case
from causalkit.data import simulate_dag
from causalkit.validation import check_dseparation_implications

MOST_NODES_FOR_PEERS = 50  # past this they take minutes


def with_networkx(df: pl.DataFrame, g: nx.DiGraph) -> np.ndarray:
    """One correlation matrix, one small inverse a claim, and all the p-values in one call."""
    place = {name: i for i, name in enumerate(df.columns)}
    matrix, t, freedom = np.corrcoef(df.to_numpy(), rowvar=False), [], []
    for u, v in combinations(g, 2):
        if not (g.has_edge(u, v) or g.has_edge(v, u)):
            at = [place[name] for name in (u, v, *nx.find_minimal_d_separator(g, u, v))]
            inverse = np.linalg.inv(matrix[np.ix_(at, at)])
            r_squared = inverse[0, 1] ** 2 / (inverse[0, 0] * inverse[1, 1])
            freedom.append(len(df) - len(at))
            t.append((freedom[-1] * r_squared / (1 - r_squared)) ** 0.5)
    return 2 * stats.t.sf(t, freedom)


def with_pgmpy(df: pl.DataFrame, g: nx.DiGraph) -> Callable:
    warnings.simplefilter("ignore", FutureWarning)
    from pgmpy.base import DAG
    from pgmpy.metrics import ImpliedCIs

    test = ImpliedCIs(ci_test="pearsonr", show_progress=False)
    return partial(test.evaluate, df.to_pandas(), DAG(list(g.edges)))


def milliseconds(call: Callable) -> str:
    """The best of as many calls as fit in a second, up to 20."""
    timer = timeit.Timer(call, timer=time.process_time)
    first = timer.timeit(1)
    best = min([first, *timer.repeat(min(int(1 / first), 20), 1)])
    return f"{1000 * best:,.{1 if best < 0.1 else 0}f}"


def main() -> None:
    print("| Nodes | Rows | Claims | Flexible | Flexible, three arrows missing | Linear ", end="")
    print("| networkx + NumPy | pgmpy |\n" + "| --- " * 8 + "|")
    for nodes, rows in [(nodes, 5000) for nodes in (5, 10, 13, 20, 50, 200)] + [(8, 1_000_000)]:
        g = random_case("wide", nodes, 0).g
        df, wrong = simulate_dag(g, rows, seed=0), g.copy()
        wrong.remove_edges_from(sorted(g.edges)[:3])
        ours = partial(check_dseparation_implications, df)
        calls = [partial(ours, g), partial(ours, wrong), partial(ours, g, method="linear")]
        if nodes <= MOST_NODES_FOR_PEERS:
            calls += [partial(with_networkx, df, g), with_pgmpy(df, g)]
        cells = [milliseconds(call) for call in calls] + [""] * (5 - len(calls))
        print(f"| {nodes} | {rows:,} | {len(calls[2]()):,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
