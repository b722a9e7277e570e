"""The generalised covariance measure (Shah and Peters 2020), on several features of u and of v.

1. Regress u on z. A number's features are its residual, bounded, and the square of that, which
   shows a change in spread or a U shape. A category's are its indicators. The same goes for v.
2. Regress the features on z too. Call what is left of them in row i the vectors a_i and b_i.
3. If the claim is true, each product of an entry of a_i with one of b_i has mean zero. With R_i
   the vector of all d such products, and V the variance of their sum,

       (sum of R_i)' V⁻¹ (sum of R_i)  ~  chi-squared with d degrees of freedom.

The mean of R_i is off by the product of the two regressions' errors, so one good fit is enough.

With clusters, R_i is the sum over cluster i, since only those sums are independent. V then rests
on G clusters, which may be few, so the law is that of Hotelling's test: the statistic over G is
Beta(d / 2, (f - d) / 2), where f is G less what the regression on z has used up.
"""

from collections import defaultdict
from math import isqrt

import numpy as np
from scipy.special import betaincc, chdtrc

from causalkit._independence import TOO_FEW_ROWS, Claim, Evidence, nothing_left_of
from causalkit._independence.spline_regression import Regression, Variable, parts, regression_on
from causalkit._progress import progress

DETERMINED = 1e-4  # a residual this small, in standard deviations, is only error of fit
FEWEST_IN_LEVEL = 5  # rows, for a level to be compared with the rest: the usual rule for a table
FEWEST_CLUSTERS = 5  # left by the regression; with fewer, two flags often match by chance
MOST_LEVELS = 64  # compared singly; rarer ones would add more degrees of freedom than evidence
MOST_PRODUCTS = 144  # the time of a test grows with their square
MOST_NUMBERS = 2**24  # in the features of one category, or of one batch of claims: 134 MB
ROWS_AT_ONCE = 2**15  # whose products are in memory together
TREND_SHARE = 0.75  # of the error rate, since most dependence is a trend


def first_looks(
    variables: dict[str, Variable], claims: list[Claim], *, linear: bool = False
) -> list[Evidence]:
    """Test every claim. Those with the same z share its regression, and their features.

    If `linear`, the regression has no curves, and the only features are its residuals.

    >>> z, noise_a, noise_b = np.random.default_rng(0).normal(size=(3, 500))
    >>> data = {"z": z, "a": z**2 + noise_a, "b": z**2 + noise_b}
    >>> variables = {name: Variable(name, values) for name, values in data.items()}
    >>> claims = [("a", "b", frozenset()), ("a", "b", frozenset("z"))]
    >>> [found.p_value < 0.05 for found in first_looks(variables, claims)]
    [True, False]
    """
    by_set = defaultdict(list)
    for claim in claims:
        by_set[claim[2]].append(claim)
    step = MOST_NUMBERS // (2 * len(variables[claims[0][0]].values)) + 1
    batches = [same[i : i + step] for same in by_set.values() for i in range(0, len(same), step)]
    found = {}
    for batch in progress(batches, "Testing claims"):
        sides = {name: variables[name] for claim in batch for name in claim[:2]}
        given = [variables[name] for name in sorted(batch[0][2])]
        left, freedom, clusters = _features_by_parts(sides, given, linear)
        for u, v, z in batch:
            least = min(freedom[u], freedom[v])
            found[u, v, z] = covariance_test(sides[u], sides[v], left[u], left[v], least, clusters)
    return [found[claim] for claim in claims]


def _features_by_parts(
    sides: dict[str, Variable], z: list[Variable], linear: bool
) -> tuple[dict[str, np.ndarray], dict[str, float], np.ndarray | None]:
    """Steps 1 and 2 in each part of the table, joined up again.

    Returns each side's features and degrees of freedom, and the clusters of the rows as joined.
    """
    counts = {name: comparable_levels(x) for name, x in sides.items()}
    pieces, freedom, clusters = defaultdict(list), dict.fromkeys(sides, 0.0), []
    for rows in parts([] if linear else z):
        some = [x.part(rows) for x in sides.values()]
        if regression := regression_on(
            [x.part(rows) for x in z], len(some[0].values), linear=linear
        ):
            clusters += [] if some[0].clusters is None else [some[0].clusters]
            for x in some:
                if linear and not x.levels:
                    own = regression.residuals(x.values[None])
                else:
                    own = features(x, response(x, counts[x.name], regression)[1], regression)
                pieces[x.name].append(own)
                freedom[x.name] += regression.freedom_of(own, x.clusters)
    left = {x: orthonormal(np.hstack(pieces.pop(x, [np.empty((0, 0))]))) for x in sides}
    return left, freedom, np.concatenate(clusters) if clusters else None


def comparable_levels(x: Variable) -> int:
    """How many of the commonest levels have enough rows, and leave enough for the others."""
    if not x.levels:
        return 0
    n, counts = len(x.values), np.bincount(x.values)
    enough = np.minimum(counts, n - counts.cumsum()) >= FEWEST_IN_LEVEL
    return min(int(enough.sum()), MOST_LEVELS, MOST_NUMBERS // n + 1)


def response(x: Variable, levels: int, regression: Regression) -> tuple[np.ndarray, np.ndarray]:
    """What to regress on z, and its residuals: the indicators of some `levels`, or a number.

    A number with a long tail gives way to its normal scores if z explains them clearly better. So
    it does where causes multiply, and where one mistyped value pulls the fit from the other rows.
    """
    y = x.indicators(levels) if x.levels else x.values[None]
    residuals = regression.residuals(y)
    if x.short_tailed is not x.values:
        scores = x.short_tailed[None]
        others = regression.residuals(scores)
        if _spread(others) * _spread(y) < 0.9 * _spread(residuals) * _spread(scores):
            return scores, others
    return y, residuals


def features(x: Variable, residuals: np.ndarray, regression: Regression) -> np.ndarray:
    """Steps 1 and 2, from the residuals of `x`."""
    if x.levels:
        return residuals
    if np.abs(residuals).mean() < DETERMINED:
        return np.zeros((2, residuals.size))
    r = residuals - np.partition(residuals[0], residuals.size // 2)[residuals.size // 2]
    # Nearly r within two spreads, and never past 1: like a rank, but rounding cannot break ties.
    bounded = r / np.sqrt(r**2 + (2 * _spread(r)) ** 2)
    return regression.residuals(np.vstack([bounded, bounded**2]))


def _spread(x: np.ndarray) -> float:
    """The standard deviation of normal values, by quantiles that a few wild values cannot move.

    The outer pair, much discounted, takes over where most of the values are equal.
    """
    ordered = np.sort(x, axis=None)
    inner, outer = (ordered[-1 - cut] - ordered[cut] for cut in (x.size // 10, x.size // 100))
    return max(inner / 2.56, outer / 12, DETERMINED**2)


def orthonormal(rows: np.ndarray) -> np.ndarray:
    """Each row less its regression on those before, at length 1; without those that vanish."""
    least = DETERMINED**2 * rows.shape[1]
    factor = np.linalg.cholesky(rows @ rows.T + 1e-4 * least * np.eye(len(rows)))
    return np.linalg.inv(factor)[factor.diagonal() ** 2 > least] @ rows


def covariance_test(
    u: Variable,
    v: Variable,
    a: np.ndarray,
    b: np.ndarray,
    freedom: float,
    clusters: np.ndarray | None,
) -> Evidence:
    """Step 3, for the orthonormal features `a` of u and `b` of v.

    Where both sides have an order, the first product alone tests for a trend, and finds one sooner
    than all d do. A weighted Simes rule (Benjamini and Hochberg 1997) joins the two p-values.
    """
    if not freedom:
        return TOO_FEW_ROWS
    if not (len(a) and len(b)):
        x = v if len(a) else u
        if len(x.levels or ()) > 1 and not comparable_levels(x):
            return Evidence(obstacle=f"the categories of {x.name!r} have too few rows to compare")
        return nothing_left_of(x)

    n = units = a.shape[1]
    side = isqrt(MOST_PRODUCTS)
    if clusters is not None:
        for x in u, v:
            if x.levels and np.all(x.values == x.clusters):
                return Evidence(obstacle=f"each category of {x.name!r} is a single cluster")
        units = np.count_nonzero(np.bincount(clusters))
        freedom *= units / n
        if freedom < FEWEST_CLUSTERS:
            return Evidence(obstacle="there are too few clusters")
        side = min(side, isqrt(int(freedom / 2)))  # V needs more clusters than it has products
    most = side**2 // min(len(a), len(b), side)
    a, b = a[:most], b[:most]
    d = len(a) * len(b)
    total, variance = _sum_of_products(a, b, clusters)
    canonical = np.linalg.svd(total.reshape(len(a), len(b)), compute_uv=False)
    if clusters is not None:  # so that the pooled variance is 1 again
        scale = np.sqrt(_design_effects(a, b, clusters))
        total, variance = total / scale, variance / np.outer(scale, scale)

    def p_value(d: int, statistic: float) -> float:
        if clusters is None:
            return chdtrc(d, statistic)
        return betaincc(d / 2, (freedom - d) / 2, min(statistic / freedom * n / units, 1))

    sizes, directions = np.linalg.eigh(variance)
    p = p_value(d, freedom * ((total @ directions) ** 2 / _at_least_pooled(sizes, d / units)).sum())
    if len(u.levels or ()) <= 2 and len(v.levels or ()) <= 2:
        trend = p_value(1, freedom * total[0] ** 2 / _at_least_pooled(variance[0, 0], 1 / units))
        p = min(trend / TREND_SHARE, p / (1 - TREND_SHARE), max(trend, p))
    return Evidence(float(p), min(float(canonical[0]), 1.0))


def _sum_of_products(
    a: np.ndarray, b: np.ndarray, clusters: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The sum of the R_i, and its variance V times the number of rows."""
    n, d = a.shape[1], len(a) * len(b)
    if clusters is not None:
        sums = np.array([np.bincount(clusters, x * y) for x in a for y in b])
        return sums.sum(axis=1), n * (sums @ sums.T)
    total, variance = np.zeros(d), np.zeros((d, d))
    for start in range(0, n, ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        products = (a[:, None, rows] * b[:, rows]).reshape(d, -1)  # R_i, in column i
        total += products.sum(axis=1)
        variance += n * (products @ products.T)
    return total, variance


def _design_effects(a: np.ndarray, b: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """How many times clusters multiply the pooled variance of each product: Moulton's factor.

    It is 1 + m r_a r_b, where a row has m others in its cluster, and r is their correlation.
    """
    m = max(np.bincount(clusters)[clusters].mean() - 1, 1 / len(clusters))  # never 0, to divide by
    r_a, r_b = ([(np.sum(np.bincount(clusters, x) ** 2) - 1) / m for x in each] for each in (a, b))
    return 1 + m * np.outer(r_a, r_b).ravel().clip(min=0)


def _at_least_pooled(variance: np.ndarray, products_a_row: float) -> np.ndarray:
    """The larger of two variances: the products' own, and the pooled one, which is 1 here.

    Their own allows for unequal variances, but is far too small where two rare categories happen
    never to meet. An excess over 1 that is only sampling noise (the Marchenko-Pastur edge) fades
    out, or a test of many products would lose its power.
    """
    noise = min(2 * products_a_row**0.5, 0.3)
    return np.maximum(np.minimum(variance, 2 * (variance - noise) - 1), 1)
