"""The generalised covariance measure (Shah and Peters 2020), with several moments.

1. Regress u on the conditioning set. Its features are how high the residual is and how far out;
   those of a category are its indicators. The same goes for v.
2. Regress the features on the conditioning set too.
3. If the claim is true, what is left of u's features is uncorrelated with what is left of v's.
"""

from dataclasses import dataclass
from math import isqrt

import numpy as np
from scipy.special import chdtrc

from causalkit._independence.regression import Regression
from causalkit._independence.variables import (
    Variable,
    indicators,
    middle_and_spread,
    squash,
    standardise,
)

DETERMINED = 1e-4  # a residual this small, against the variable's spread, is only error of fit
WILD = 20  # spreads from the median
MOST_LEVELS = 64
MOST_PRODUCTS = 144
MOST_NUMBERS = 2**24  # in the indicators of one category
ROWS_AT_ONCE = 2**15


@dataclass(frozen=True)
class Measure:
    """Statistics that are at most chi-squared if the claim is true, and the dependence's size."""

    statistic: float
    degrees: int
    trend: float | None  # from the heights alone, with one degree; None for unordered levels
    strength: float
    rows: int


def features(variables: list[Variable], regression: Regression) -> list[np.ndarray]:
    """Step 1, for several variables at once."""
    numbers = [x.values for x in variables if not x.levels]
    residuals = iter(regression.residuals(np.array(numbers)) if numbers else ())
    return [
        indicators(x.values, feature_count(x, len(x.values)))
        if x.levels
        else _height_and_distance(x.values, next(residuals), regression)
        for x in variables
    ]


def feature_count(x: Variable, n: int) -> int:
    """At most how many features `x` has, in `n` rows."""
    return min(x.testable, MOST_LEVELS, MOST_NUMBERS // n + 1) if x.levels else 2


def _height_and_distance(x: np.ndarray, residual: np.ndarray, regression: Regression) -> np.ndarray:
    if abs(residual).mean() < DETERMINED:
        return np.empty((0, len(x)))
    if abs(x).max() > WILD:  # one mistyped value can pull the whole fit away from the other rows
        tame = x.clip(-WILD, WILD)
        other = x - tame + regression.residuals(tame[None])[0]
        if middle_and_spread(other)[1] < 0.9 * middle_and_spread(residual)[1]:
            residual = other
    height = squash(standardise(residual))
    return np.array([height, height * height])


def unexplained(blocks: list[np.ndarray], regression: Regression) -> list[np.ndarray]:
    """Step 2: each block's residuals, made orthonormal."""
    left = regression.residuals(np.concatenate(blocks))
    ends = np.cumsum([len(block) for block in blocks])
    return [_orthonormal(block) for block in np.split(left, ends[:-1])]


def _orthonormal(rows: np.ndarray) -> np.ndarray:
    """Gram-Schmidt, in place. A row of which nothing is left is dropped."""
    kept = 0
    for row in rows:
        if kept:
            row -= np.dot(rows[:kept] @ row, rows[:kept])
        length = np.sqrt(row @ row)
        if length > DETERMINED * len(row) ** 0.5:
            np.divide(row, length, out=rows[kept])
            kept += 1
    return rows[:kept]


def measure(a: np.ndarray, b: np.ndarray, freedom: float, *, ordered: bool) -> Measure:
    """Step 3: how far from zero the products of two sets of orthonormal residuals are, on average.

    In each direction the variance is the larger of two estimates. The products' own allows for
    unequal variances, but is far too small where two rare categories happen never to meet. The
    pooled one, which is 1 here, has the opposite merits.
    """
    most = MOST_PRODUCTS // min(len(a), len(b), isqrt(MOST_PRODUCTS))
    a, b = a[:most], b[:most]
    n, degrees = a.shape[1], len(a) * len(b)
    own = np.zeros((degrees, degrees))
    for start in range(0, n, ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        products = (a[:, None, rows] * b[:, rows]).reshape(degrees, -1)
        own += n * (products @ products.T)
    variances, directions = np.linalg.eigh(own)
    r = a @ b.T
    statistic = freedom * ((r.ravel() @ directions) ** 2 / _larger(variances, degrees / n)).sum()
    trend = freedom * r[0, 0] ** 2 / _larger(own[0, :1], 1 / n)[0] if ordered else None
    canonical = np.linalg.svd(r, compute_uv=False)[0]
    return Measure(float(statistic), degrees, trend, min(float(canonical), 1), n)


def _larger(own: np.ndarray, products_a_row: float) -> np.ndarray:
    """The larger of `own` and 1, but fading to 1 where the excess is only sampling noise."""
    noise = min(2 * products_a_row**0.5, 0.3)
    return np.maximum(np.minimum(own, 2 * (own - noise) - 1), 1)


def p_value(measures: list[Measure]) -> float:
    """From the measures of separate parts of the data.

    Most dependence is a trend, which a test of its own finds sooner than the test of all products
    does. Simes's rule (1986) makes one p-value of the two.
    """
    overall = chdtrc(sum(m.degrees for m in measures), sum(m.statistic for m in measures))
    trends = [m.trend for m in measures if m.trend is not None]
    trend = chdtrc(len(trends), sum(trends)) if trends else overall
    return float(min(2 * overall, 2 * trend, max(overall, trend)))


def strength(measures: list[Measure]) -> float:
    """The largest canonical correlation of the features; over parts, its root mean square."""
    return (
        float(sum(m.rows * m.strength**2 for m in measures) / sum(m.rows for m in measures)) ** 0.5
    )
