"""Time tests of a DAG against data, beside peers: python -m benchmarks.validation_speed

Times are CPU milliseconds from a graph and a frame to a p-value for every claim, the best of
several rounds taken in turn. A peer is stopped at 20 s and not tried on larger graphs. Peers get
the frame that suits them, check no input and correct for nothing.
"""

import argparse
import math
import resource
import warnings
from collections.abc import Callable

import numpy as np
import polars as pl
from scipy import stats

from benchmarks import graph_peers
from benchmarks.graphs import first_call, mean_seconds
from benchmarks.random_graphs import Case, published_cases, random_case
from causalkit.data import simulate_dag
from causalkit.validation import check_dseparation_implications


def with_numpy(list_claims: Callable, df: pl.DataFrame) -> np.ndarray:
    """One correlation matrix, one small inverse a claim, and all the p-values in one call."""
    claims, place = list_claims(), {name: i for i, name in enumerate(df.columns)}
    matrix = np.corrcoef(df.to_numpy(), rowvar=False)
    r, freedom = np.empty((2, len(claims)))
    for i, (u, v, given) in enumerate(claims):
        at = [place[name] for name in (u, v, *given)]
        inverse = np.linalg.inv(matrix[np.ix_(at, at)])
        r[i] = -inverse[0, 1] / math.sqrt(inverse[0, 0] * inverse[1, 1])
        freedom[i] = len(df) - len(at)
    return 2 * stats.t.sf(abs(r) * np.sqrt(freedom / (1 - r**2)), freedom)


def with_pgmpy(case: Case, df: pl.DataFrame) -> Callable:
    warnings.simplefilter("ignore", FutureWarning)
    from pgmpy.base import DAG
    from pgmpy.metrics import ImpliedCIs

    dag, frame = DAG(list(case.g.edges)), df.to_pandas()
    dag.add_nodes_from(list(case.g))
    return lambda: ImpliedCIs(ci_test="pearsonr", show_progress=False).evaluate(frame, dag)


def tools(case: Case, df: pl.DataFrame) -> graph_peers.Calls:
    cifly, networkx = graph_peers.with_ciflypy(case), graph_peers.with_networkx(case)
    return {
        "causalkit": lambda: check_dseparation_implications(df, case.g, method="linear"),
        "ciflypy + NumPy": lambda: with_numpy(cifly["claims"], df),
        "networkx + NumPy": lambda: with_numpy(networkx["claims"], df),
        "pgmpy": with_pgmpy(case, df),
    }


def linear_table(cases: list[Case], rows: int, patience: float) -> None:
    print(f"### Linear tests, {rows:,} rows\n")
    print(
        "| Graph, nodes | Claims | causalkit | ciflypy + NumPy | networkx + NumPy | pgmpy | Lead |"
    )
    print("| --- " * 7 + "|")
    stopped = set()
    for case in cases:
        calls = tools(case, simulate_dag(case.g, rows, seed=0))
        seconds, claims = {}, {}
        for name in [name for name in calls if name not in stopped]:
            try:
                claims[name], seconds[name] = first_call(lambda c=calls[name]: len(c()), patience)
            except TimeoutError:
                stopped.add(name)
        for _ in range(7):
            for name, best in seconds.items():
                if best < 0.3:
                    seconds[name] = min(best, mean_seconds(calls[name], math.ceil(0.02 / best)))
        cells = [f"{1000 * seconds[name]:,.2f}" if name in seconds else "stopped" for name in calls]
        ours = seconds.pop("causalkit")
        lead = f"{min(seconds.values()) / ours:.1f}x" if seconds else f"over {patience / ours:.0f}x"
        print(
            f"| {case.name} | {claims['causalkit']:,} | {' | '.join(cells)} | {lead} |", flush=True
        )


def flexible_table() -> None:
    print("### Flexible tests\n\n| Nodes | Rows | Claims | True graph | Three arrows missing |")
    print("| --- " * 5 + "|")
    for nodes, rows in (5, 300), (5, 5000), (20, 5000), (200, 5000), (8, 20_000), (8, 1_000_000):
        g = random_case("wide", nodes, 0).g
        df, wrong = simulate_dag(g, rows, seed=0), g.copy()
        wrong.remove_edges_from(sorted(g.edges)[:3])
        check_dseparation_implications(df.head(100), g)  # loads the libraries
        claims, true = first_call(lambda df=df, g=g: check_dseparation_implications(df, g), 600)
        _, false = first_call(lambda df=df, g=wrong: check_dseparation_implications(df, g), 600)
        print(
            f"| {nodes} | {rows:,} | {len(claims):,} | {1000 * true:,.0f} | {1000 * false:,.0f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", nargs="?", choices=["linear", "flexible"], default="linear")
    parser.add_argument("--nodes", type=int, nargs="+", default=[5, 10, 20, 50, 200, 1000])
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--patience", type=float, default=20, help="seconds given to a peer")
    options = parser.parse_args()
    if options.method == "flexible":
        flexible_table()
    else:
        cases = [random_case(kind, size, 0) for size in options.nodes for kind in ("wide", "deep")]
        cases += [case for case in published_cases() if len(case.g) <= max(options.nodes)]
        linear_table(sorted(cases, key=lambda case: len(case.g)), options.rows, options.patience)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"\nPeak memory, peers included: {peak:,.0f} MB")


if __name__ == "__main__":
    main()
