"""Time and memory of each estimator on 100,000 and 1,000,000 rows with ten controls.

    python -m benchmarks.scale [ESTIMATOR ...]

Each fit runs in a fresh process, whose peak memory includes the data and the imports. Linux only.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import polars as pl

from causalkit import effects

CONTROLS = [f"x{j}" for j in range(10)]
CLASSIC = ["ols", "g_formula", "ipw", "two_stage_least_squares", "sensitivity", "overlap"]
CROSS_FITTED = ["aipw", "double_ml", "t_learner", "dr_learner", "r_learner"]
OPTIONS = {"two_stage_least_squares": {"instrument": "offer"}, "sensitivity": {"benchmark": "x0"}}


def draw(n: int) -> pl.DataFrame:
    """Confounded data whose effects vary around 1, with an instrument `offer`."""
    rng = np.random.default_rng(0)
    x, offer = rng.normal(size=(10, n)), rng.integers(2, size=n)
    t = rng.logistic(size=n) < 0.6 * x[0] - 0.4 * x[1] + 0.2 * x[2] + offer - 0.8
    y = x[0] + 0.5 * x[1] + np.sin(x[3]) + x[4] * x[5] + t * (1 + 0.5 * x[6]) + rng.normal(size=n)
    return pl.DataFrame(dict(zip(CONTROLS, x, strict=True)) | {"offer": offer, "t": t, "y": y})


def measure(name: str, n: int) -> tuple[float, float, float]:
    """CPU seconds, seconds on the clock, and peak gigabytes."""

    def fit(data: pl.DataFrame) -> str:
        result = getattr(effects, name)(data, "t", "y", CONTROLS, **OPTIONS.get(name, {}))
        return str(result)  # which makes a CATE model work out every row's effect

    fit(draw(500))  # so that imports are not timed
    data = draw(n)
    cpu, clock = time.process_time(), time.perf_counter()
    fit(data)
    cpu, clock = time.process_time() - cpu, time.perf_counter() - clock
    return cpu, clock, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main() -> None:
    print("| Estimator | CPU s, 100,000 rows | CPU s, 1,000,000 | Growth | Clock s | Peak GB |")
    print("| --- | --- | --- | --- | --- | --- |")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in sys.argv[1:] or CLASSIC + CROSS_FITTED:
            small, _, _ = pool.submit(measure, name, 100_000).result()
            large, clock, peak = pool.submit(measure, name, 1_000_000).result()
            cells = f"{small:.2f} | {large:.1f} | {large / small:.1f}x | {clock:.1f} | {peak:.2f}"
            print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
