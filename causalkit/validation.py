"""Test a DAG against data.

A DAG makes claims: each missing arrow says that two variables are independent, given some others.
A claim that fails counts against the graph. Claims that hold prove nothing, since other graphs
make the same ones.
"""

from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from causalkit._columns import Frame, read_columns
from causalkit._independence import flexible_tests, linear_tests
from causalkit._names import unknown
from causalkit.dags import implied_independencies, observed

METHODS = ("flexible", "linear")
VERDICTS = {True: "Consistent with the DAG", False: "Violated: the data show a dependence"}


def check_dseparation_implications(
    df: Frame,
    g: nx.DiGraph,
    alpha: float = 0.05,
    *,
    method: str = "flexible",
    drop_missing: bool = False,
) -> list[dict[str, Any]]:
    """Test each independence that `g` implies, on the columns of `df` named after its nodes.

    A true graph has some claim rejected in about `alpha` of samples, however many claims it makes.
    The "flexible" method, a generalised covariance measure (Shah and Peters 2020), allows for
    curves, counts and unequal variances. "linear" is the classic partial correlation test.

    Each claim gets a dict:

    - `u`, `v`, `conditioning_set`: u is said to be independent of v, given the set.
    - `correlation`: linear and partial; `None` if u or v is a category.
    - `strength`: the size of the dependence that the method found, from 0 to 1.
    - `p_value`, and `p_adjusted` for the number of claims.
    - `implication_holds`: whether `p_adjusted` is above `alpha`; `None` if there is no test.
    - `verdict`: the same in words, with the reason if there is no test.
    - `n`: the number of rows used.

    >>> import polars as pl
    >>> from causalkit.dags import make_dag
    >>> z, noise_a, noise_b = np.random.default_rng(0).normal(size=(3, 1000))
    >>> df = pl.DataFrame({"z": z, "a": z**2 + noise_a, "b": z**2 + noise_b})
    >>> fork = make_dag([("z", "a"), ("z", "b")])
    >>> [claim] = check_dseparation_implications(df, fork)
    >>> claim["u"], claim["v"], claim["conditioning_set"], claim["verdict"]
    ('a', 'b', ['z'], 'Consistent with the DAG')

    A straight line cannot remove what z does to a and b, so the linear test blames the graph:

    >>> check_dseparation_implications(df, fork, method="linear")[0]["verdict"]
    'Violated: the data show a dependence'
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if not (isinstance(alpha, Real) and 0 < alpha < 1):
        raise ValueError(f"alpha must lie between 0 and 1, such as 0.05, not {alpha!r}.")
    claims = implied_independencies(g)
    columns = read_columns(df, sorted(observed(g), key=str), drop_missing=drop_missing)
    if not claims:
        return []
    n = len(columns[claims[0][0]].values)
    note = f" (incomplete rows left out: {len(df) - n:,})" if n < len(df) else ""

    correlations, evidence = linear_tests(columns, claims)
    if method == "flexible":
        evidence = flexible_tests(columns, claims, alpha)
    adjusted = holm([p_value for p_value, _, _ in evidence])

    results = []
    for (u, v, given), correlation, (p_value, strength, obstacle), p_adjusted in zip(
        claims, correlations, evidence, adjusted, strict=True
    ):
        holds = None if p_adjusted is None else bool(p_adjusted > alpha)
        verdict = f"Not testable: {obstacle}" if holds is None else VERDICTS[holds]
        results.append(
            {
                "u": u,
                "v": v,
                "conditioning_set": sorted(given),
                "correlation": correlation,
                "strength": strength,
                "p_value": p_value,
                "p_adjusted": p_adjusted,
                "implication_holds": holds,
                "verdict": verdict + note,
                "n": n,
            }
        )
    return results


def holm(p_values: list[float | None]) -> list[float | None]:
    """Adjust p-values for the number of tests (Holm 1979). `None` is no test, and does not count.

    Of m p-values, the smallest is multiplied by m, the next by m - 1, and so on; none may end up
    below the one before it.

    >>> holm([0.04, None, 0.01, 0.03])
    [0.06, None, 0.03, 0.06]
    """
    p = np.array(p_values, dtype=float)  # None becomes NaN, which sorts last
    m = len(p_values) - p_values.count(None)
    order = p.argsort()[:m]
    adjusted = np.full(len(p), None)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(m, 0, -1)).clip(max=1)
    return adjusted.tolist()
