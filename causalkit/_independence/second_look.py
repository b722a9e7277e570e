"""Whether a claim that failed its first look shows a dependence, or only a poor fit.

Whatever the regression on z misses in both u and v looks like dependence. So:

1. Test for lack of fit. If a richer regression explains nothing more of what u and v seem to
   share, the first look stands.
2. Otherwise fit u and v again, with that regression. If steps 3 and 4 then leave the claim open,
   come back and add the default learner: first its quick search, then its thorough one.
3. Rows that are close in z share what even those fits miss, so take from each row's features the
   mean of its neighbours'. Where the fitted values change fast, as at a jump, that is not enough,
   so the product in row i gets the weight

       w_i = 1 / (s_u s_v + (t_u + t_v)²),

   where s is the mean squared residual around the row and t the variance of the fitted values
   there, both in units of the mean squared residual of all rows. s counts as at least 1.
4. Test the weighted products as before. The larger of the two looks' p-values stands.

If the second look rejects nothing, but is too imprecise to rule out the strength that the first
one found, the data cannot tell the two explanations apart.

With clusters, steps 1 and 4 allow for them. Of the rows of a cluster that share their z, only one
trains the learner or serves as a neighbour, or a row would be explained by its own copies.
If that leaves few points to draw a curve through, step 1 cannot vouch for the fit, and is skipped.
"""

import numpy as np
from scipy.special import fdtrc

from causalkit._columns import Column
from causalkit._encoding import encode
from causalkit._independence import Claim, Evidence
from causalkit._independence.covariance_measure import (
    comparable_levels,
    covariance_test,
    features,
    orthonormal,
    response,
)
from causalkit._independence.spline_regression import (
    Regression,
    Variable,
    distinct_rows,
    regression_on,
)

MOST_ROWS = 20_000  # a sample of this size keeps the learner to a few seconds
POOR_FIT = 0.1  # a lenient p-value, since a needless refit costs only time and some power
FEW_POINTS = 150  # with fewer, the test for lack of fit misses most jumps and waves
CLEARED = 0.2  # a p-value so far from rejection that a better fit is not worth its time
CONCLUSIVE = 1e-6  # nor is it below this p-value, if the refit has left nearly all the strength
NEARLY_ALL = 0.9  # the refit takes far more than a tenth from a strength that a poor fit made
LEARNED_LEVELS = 3  # of u or v, at one fit each; the regression alone takes the rarer ones
LEVELS_AS_INPUTS = 20  # of a category in z; the regression's cells take the rarer ones
NEIGHBOURS = 10  # fewer add more noise; more lie too far off to share the error of fit
WIDER_NEIGHBOURS = 20  # for the weights, since a variance needs more rows than a mean
FITTED_SCALE = 3  # rows with like fitted values share most error, so these count more than z
SHARED_NEIGHBOURS = 1.2  # the sum's variance, as a multiple of that of independent products


def second_look(variables: dict[str, Variable], claim: Claim, first: Evidence) -> Evidence:
    """The evidence against a claim, once the fit of the `first` look has been checked."""
    named = [variables[name] for name in (claim[0], claim[1], *sorted(claim[2]))]
    # A random order that follows from the rows' values, and not from their order in the table.
    order = np.sum([x.values for x in named], axis=0).argsort()
    rows = np.random.default_rng(0).choice(order, min(len(order), MOST_ROWS), replace=False)
    u, v, *z = (x.part(rows) for x in named)
    plain, rich = regression_on(z, len(rows)), regression_on(z, len(rows), rich=True)
    if not (plain and rich):
        return first
    distinct = distinct_rows(z)
    few_points = u.clusters is not None and len(rich.terms) and len(distinct) < FEW_POINTS
    if not (few_points or _lacks_fit(u, v, plain, rich)):
        return first

    inputs, found = _inputs(z), first.strength or 0.0
    for learner in "none", "quick", "thorough":
        second = _test_within_neighbours(u, v, inputs, distinct, rich, learner)
        if second.p_value is None or second.strength is None:
            return second
        p_value, strength = second.p_value, second.strength
        if p_value > CLEARED or (p_value < CONCLUSIVE and strength > NEARLY_ALL * found):
            break
    # Chance alone lifts a strength by about one standard error, so one more makes the usual two.
    # At worst, a cluster is worth one row.
    worth = 1 if u.clusters is None else len(np.unique(u.clusters)) / len(rows)
    limit = strength + (SHARED_NEIGHBOURS / (worth * rich.freedom)) ** 0.5
    return Evidence(max(p_value, first.p_value or 0.0), strength, inconclusive=found < limit)


def _lacks_fit(u: Variable, v: Variable, plain: Regression, rich: Regression) -> bool:
    """Step 1: the F test of the rich regression, on the sum of the first two canonical variates.

    An error of fit that u and v share is doubled in that sum, so it shows sooner than in either.
    With clusters, the extra terms explain more by chance: `design_effect` times as much.
    """
    a, b = (
        orthonormal(features(x, response(x, comparable_levels(x), plain)[1], plain)) for x in (u, v)
    )
    extra = plain.freedom - rich.freedom
    if not (extra > 0 and len(a) and len(b)):
        return False
    left, _, right = np.linalg.svd(a @ b.T)
    shared = left[:, :1].T @ a + right[:1] @ b
    residuals = rich.residuals(shared)
    before, after = np.sum(shared**2), np.sum(residuals**2)
    freedom = rich.freedom_of(residuals, u.clusters)
    cost = plain.freedom_of(residuals, u.clusters) - freedom
    design_effect = max(cost, 1) / extra  # the knots differ, so the cost could fall below zero
    f = (before - after) / (extra * design_effect) / (after / freedom)
    return fdtrc(extra, freedom / design_effect, f) < POOR_FIT


def _inputs(z: list[Variable]) -> np.ndarray:
    """z as the learner takes it: a matrix with a column for each number or common level."""
    n = len(z[0].values)
    most = min(LEVELS_AS_INPUTS, n // 4)
    columns = {
        x.name: Column(x.name, np.minimum(x.values, most), x.levels[: most + 1])
        if x.levels
        else Column(x.name, x.short_tailed)
        for x in z
    }
    return encode(columns, n)[1]


def _test_within_neighbours(
    u: Variable,
    v: Variable,
    inputs: np.ndarray,
    distinct: np.ndarray,
    rich: Regression,
    learner: str,
) -> Evidence:
    """Steps 2 to 4."""
    from scipy.spatial import KDTree  # slow to import, and seldom needed

    fitted_u, residuals_u = _refit(u, inputs, distinct, rich, learner)
    fitted_v, residuals_v = _refit(v, inputs, distinct, rich, learner)
    fitted = np.vstack([fitted_u, fitted_v]).T
    points = np.hstack([inputs, FITTED_SCALE * fitted / fitted.std(axis=0).clip(min=1e-6)])
    points += 1e-4 * np.random.default_rng(0).random((len(points), 1))  # or equal rows pick alike
    count = min(1 + WIDER_NEIGHBOURS, len(distinct))
    near = distinct[KDTree(points[distinct]).query(points, count)[1]]  # itself first

    s_u, t_u = _local_variances(fitted_u, residuals_u, near)
    s_v, t_v = _local_variances(fitted_v, residuals_v, near)
    w = 1 / (s_u * s_v + (t_u + t_v) ** 2)
    a, b = (
        orthonormal(np.sqrt(w) * (x - x[:, near[:, 1 : 1 + NEIGHBOURS]].mean(axis=2)))
        for x in (features(u, residuals_u, rich), features(v, residuals_v, rich))
    )
    freedom = min(rich.freedom_of(x, u.clusters) for x in (residuals_u, residuals_v))
    return covariance_test(u, v, a, b, freedom / SHARED_NEIGHBOURS, u.clusters)


def _refit(
    x: Variable, inputs: np.ndarray, distinct: np.ndarray, rich: Regression, learner: str
) -> tuple[np.ndarray, np.ndarray]:
    """Fitted values and residuals. The regression works on what the learner leaves, if it runs."""
    y, residuals = response(x, comparable_levels(x), rich)
    for i, target in enumerate(y[:LEARNED_LEVELS] if learner != "none" else ()):
        from causalkit.learner import AutoRegressor  # brings in scikit-learn

        # With a linear index for a column, the learner can follow a threshold on a weighted sum.
        table = np.column_stack([inputs, inputs @ np.linalg.lstsq(inputs, target)[0]])
        model = AutoRegressor(thorough=learner == "thorough").fit(table[distinct], target[distinct])
        residuals[i] = rich.residuals((target - model.predict(table))[None])
    return (y - residuals)[:LEARNED_LEVELS], residuals


def _local_variances(
    fitted: np.ndarray, residuals: np.ndarray, near: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """s and t of step 3. A row's own residual is left out, so that it cannot set its own weight."""
    squares = (residuals[:LEARNED_LEVELS] ** 2).sum(axis=0) + np.finfo(float).eps
    s = squares[near[:, 1:]].mean(axis=1) / squares.mean()
    return s.clip(min=1), fitted[:, near].var(axis=2).sum(axis=0) / squares.mean()
