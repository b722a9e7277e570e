"""Time and peak memory of `python -m causalkit analyze`, start-up included.

python -m benchmarks.report [ROWS ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl

from causalkit.dags import from_dagitty, to_dagitty

DAG = """dag {
t [exposure]
y [outcome]
age -> { income t y }
region -> { income t y }
income -> { t y }
habit -> y
t -> visits -> y
}"""


def sample(rows: int) -> pl.DataFrame:
    """Curved data from DAG, with an effect of 2."""
    rng = np.random.default_rng(0)
    age, habit, *noise = rng.normal(size=(6, rows))
    region = rng.integers(4, size=rows)
    income = np.sin(age) + region / 3 + noise[0]
    t = (age / 3 + income / 3 + (region == 1) / 2 + noise[1] > 0.5).astype(int)
    visits = t + noise[2]
    y = 2 * visits + age**2 + income + habit + region % 2 + noise[3]
    labels = np.array(["north", "east", "south", "west"])[region]
    columns = {"age": age, "habit": habit, "region": labels, "income": income, "visits": visits}
    return pl.DataFrame(columns | {"t": t, "y": y})


def large_graph(nodes: int, parents: int) -> nx.DiGraph:
    rng = np.random.default_rng(0)
    edges = [(f"n{j}", f"n{i}") for i in range(1, nodes) for j in rng.integers(i, size=parents)]
    return nx.DiGraph(edges, treatment=f"n{nodes // 10}", outcome=f"n{nodes - 1}")


def measure(case: str, *arguments: str | Path) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "causalkit", "analyze", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{case} failed")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"| {case} | {wall:.2f} | {cpu:.2f} | {usage.ru_maxrss / 1024:,.0f} |", flush=True)


def main(sizes: list[int], folder: Path) -> None:
    dag, data = folder / "g.dag", folder / "d.csv"
    print("| Case | Wall s | CPU s | Peak MB |\n| --- | --- | --- | --- |")
    for g in large_graph(500, 10), large_graph(500, 2), large_graph(50, 2), from_dagitty(DAG):
        dag.write_text(to_dagitty(g))
        measure(f"Graph only: {len(g)} nodes, {len(g.edges):,} arrows", dag)
    for rows in sizes:
        sample(rows).write_csv(data, float_precision=5)
        measure(f"{rows:,} rows", dag, data)
    unused = pl.DataFrame(np.random.default_rng(1).normal(size=(sizes[0], 500)))
    sample(sizes[0]).hstack(unused).write_csv(data, float_precision=5)
    measure(f"{sizes[0]:,} rows and 500 unused columns", dag, data)
    measure("The same, with --html", dag, data, "--html", folder / "report.html")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main([int(rows) for rows in sys.argv[1:]] or [5_000, 100_000, 1_000_000], Path(scratch))
