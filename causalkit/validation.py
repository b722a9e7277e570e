"""Test a DAG against data.

A DAG makes claims: each missing arrow says that two variables are independent, given some others.
`check_dseparation_implications` lists the claims, tests each one, and corrects the p-values for
their number with `holm`. A claim that fails counts against the graph. Claims that hold prove
nothing, since other graphs make the same ones.
"""

from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from causalkit._columns import Column, Frame, read_columns
from causalkit._independence import Claim, Evidence
from causalkit._independence.covariance_measure import first_looks
from causalkit._independence.partial_correlation import partial_correlation_tests
from causalkit._independence.second_look import second_look
from causalkit._independence.spline_regression import Variable
from causalkit._names import unknown
from causalkit._progress import progress
from causalkit._threads import one_thread
from causalkit.dags import implied_independencies, observed

METHODS = ("flexible", "linear")


def check_dseparation_implications(
    df: Frame,
    g: nx.DiGraph,
    alpha: float = 0.05,
    *,
    method: str = "flexible",
    cluster: str | None = None,
    drop_missing: bool = False,
) -> list[dict[str, Any]]:
    """Test each independence that `g` implies, on the columns of `df` named after its nodes.

    If u is independent of v given z, then what z leaves unexplained of the one is uncorrelated
    with what it leaves of the other:

        E[(u - E[u | z]) (v - E[v | z])] = 0.

    So each claim is tested by regressing u and v on z, multiplying their residuals row by row, and
    asking whether the mean product is further from zero than chance allows.

    Parameters
    ----------
    df
        A polars or pandas frame with a column for every observed node. Text, categorical and
        boolean columns are categories.
    g
        The DAG. Claims that would need a latent node are not made.
    alpha
        The chance of rejecting any claim of a true graph, however many claims it makes.
    method
        "flexible" regresses on curves and products, and also compares the squares of the
        residuals: a generalised covariance measure (Shah and Peters 2020). "linear" is the classic
        partial correlation test, which is right only for straight lines and equal variances.
    cluster
        The column, of text or numbers, that says which rows belong together, such as "customer".
        It may be a node, and need not be. Rows of one cluster may then depend on each other in any
        way, and the tests count clusters as their evidence, so with few they find little. Without
        it, all rows must be independent.
    drop_missing
        Whether to leave out the rows with a missing or infinite value in any node's column, or in
        `cluster`. Otherwise they are an error.

    Returns
    -------
    A dict for each claim, in the order of `implied_independencies(g)`:

    - `u`, `v`, `conditioning_set`: u is said to be independent of v, given the set.
    - `correlation`: linear and partial; `None` if u or v is a category.
    - `strength`: the size of the dependence that the method found, from 0 to 1.
    - `p_value`, and `p_adjusted` for the number of claims.
    - `implication_holds`: whether `p_adjusted` is above `alpha`. It is `None` if there is no test,
      or if the data cannot tell a dependence from a poor fit.
    - `verdict`: the same in words, with the reason for a `None`.
    - `n`: the number of rows used.

    Examples
    --------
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
    if not isinstance(cluster, str | None):
        raise ValueError("cluster must be the name of one column, such as 'customer'.")
    claims, nodes = implied_independencies(g), sorted(observed(g), key=str)
    names = nodes if cluster is None or cluster in nodes else [*nodes, cluster]
    columns = read_columns(df, names, drop_missing=drop_missing)
    if not claims:
        return []
    n = len(columns[claims[0][0]].values)
    note = f" (incomplete rows left out: {len(df) - n:,})" if n < len(df) else ""
    clusters = None if cluster is None else _numbered(columns[cluster])
    columns = {name: columns[name] for name in nodes}

    with one_thread():
        correlations, evidence = partial_correlation_tests(columns, claims)
        if method == "flexible":
            evidence = _flexible_tests(_variables(columns, clusters), claims, alpha)
        elif clusters is not None:  # a correlation matrix has forgotten which rows belong together
            evidence = first_looks(_variables(columns, clusters), claims, linear=True)
    adjusted = holm([found.p_value for found in evidence])

    results = []
    for (u, v, z), correlation, found, p_adjusted in zip(
        claims, correlations, evidence, adjusted, strict=True
    ):
        holds, verdict = _verdict(found, p_adjusted, alpha)
        results.append(
            {
                "u": u,
                "v": v,
                "conditioning_set": sorted(z),
                "correlation": correlation,
                "strength": found.strength,
                "p_value": found.p_value,
                "p_adjusted": p_adjusted,
                "implication_holds": holds,
                "verdict": verdict + note,
                "n": n,
            }
        )
    return results


def _numbered(labels: Column) -> np.ndarray:
    """Each row's cluster, numbered as the levels of a category are, whatever the labels' type."""
    levels, codes = np.unique(labels.values, return_inverse=True)
    return Variable.of(Column(labels.name, codes, tuple(levels))).values


def _variables(columns: dict[str, Column], clusters: np.ndarray | None) -> dict[str, Variable]:
    return {name: Variable.of(column, clusters) for name, column in columns.items()}


def _flexible_tests(
    variables: dict[str, Variable], claims: list[Claim], alpha: float
) -> list[Evidence]:
    """A quick look at every claim, and a careful one at each that would be rejected.

    Whatever a regression on z misses in both u and v stays in both residuals, where it looks like
    dependence. So no claim with a conditioning set is rejected until the fit has been checked.
    """
    evidence = first_looks(variables, claims)
    unchecked = {i for i, (_, _, z) in enumerate(claims) if z}
    while True:  # a claim that proves untestable leaves Holm's correction milder for the rest
        adjusted = holm([found.p_value for found in evidence])
        suspects = [i for i, p in enumerate(adjusted) if p is not None and p <= alpha]
        if unchecked.isdisjoint(suspects):
            return evidence
        for i in progress(sorted(unchecked.intersection(suspects)), "Checking violations"):
            evidence[i] = second_look(variables, claims[i], evidence[i])
            unchecked.remove(i)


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


def _verdict(found: Evidence, p_adjusted: float | None, alpha: float) -> tuple[bool | None, str]:
    """Whether the claim holds, and the same in words."""
    if p_adjusted is None:
        return None, f"Not testable: {found.obstacle}"
    if p_adjusted <= alpha:
        return False, "Violated: the data show a dependence"
    if found.inconclusive:
        return None, "Inconclusive: the data cannot tell a dependence from a poor fit"
    return True, "Consistent with the DAG"
