"""The functions that a user waits for: python -m benchmarks.functions [NAME ...]

Tables have ten controls. Each call runs in a fresh process, once its imports are loaded, and the
peak memory includes the data. Linux only.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.random_graphs import random_case
from causalkit import dags, data, effects

CONTROLS = [f"x{j}" for j in range(10)]
OPTIONS = {"two_stage_least_squares": {"instrument": "offer"}, "sensitivity": {"benchmark": "x0"}}
USUAL = [5_000, 1_000_000]
SIZES = {
    "draw_dag": [20, 200],
    "read_table": USUAL,
    **dict.fromkeys(["ols", "g_formula", "ipw", *OPTIONS, "overlap", "aipw", "double_ml"], USUAL),
    **dict.fromkeys(["t_learner", "dr_learner", "r_learner"], USUAL),
    "cate": [5_000, 100_000],
    "t_learner_cate": [5_000, 50_000],
}


def draw(n: int) -> pl.DataFrame:
    """Confounded data whose effects vary around 1, with an instrument `offer`."""
    rng = np.random.default_rng(0)
    x, offer = rng.normal(size=(10, n)), rng.integers(2, size=n)
    t = rng.logistic(size=n) < 0.6 * x[0] - 0.4 * x[1] + 0.2 * x[2] + offer - 0.8
    y = x[0] + 0.5 * x[1] + np.sin(x[3]) + x[4] * x[5] + t * (1 + 0.5 * x[6]) + rng.normal(size=n)
    return pl.DataFrame(dict(zip(CONTROLS, x, strict=True)) | {"offer": offer, "t": t, "y": y})


def prepared(name: str, size: int, folder: Path) -> Callable[[], object]:
    if name == "draw_dag":
        return partial(dags.draw_dag, random_case("latent", size, seed=1).g, folder / "graph.png")
    table = draw(size)
    if name == "read_table":
        table.write_csv(folder / "table.csv")
        return partial(data.read_table, folder / "table.csv")
    if name == "t_learner_cate":
        return partial(effects.t_learner_cate, table[CONTROLS], table["t"], table["y"])
    return partial(getattr(effects, name), table, "t", "y", CONTROLS, **OPTIONS.get(name, {}))


def measure(name: str, size: int) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        prepared(name, SIZES[name][0] // 4 * 2, Path(scratch))()  # so that imports are not timed
        call = prepared(name, size, Path(scratch))
        start = time.perf_counter()
        call()
        seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return f"| {name} | {size:,} | {seconds:.2f} | {peak:.1f} |"


if __name__ == "__main__":
    print("| Function | Rows or nodes | Seconds | Peak GB |\n| --- | --- | --- | --- |")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in sys.argv[1:] or SIZES:
            for size in SIZES[name]:
                print(pool.submit(measure, name, size).result(), flush=True)
