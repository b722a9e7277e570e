"""A richer regression for one claim, built from what the first one misses in its two sides."""

from dataclasses import dataclass

import numpy as np

from causalkit.independence.covariance import features, unexplained
from causalkit.independence.jumps import cut_at_jumps
from causalkit.independence.regression import Regression, regression_on
from causalkit.independence.variables import Variable, standardise

LEADING = 3  # the features of each side that guide the search
BETTER_FIT = 1  # standard errors beyond what useless terms would explain


@dataclass(frozen=True)
class Fit:
    """A regression, the features of the two sides under it, and what it leaves of them."""

    regression: Regression
    features: list[np.ndarray]
    left: list[np.ndarray]


def refit(sides: list[Variable], given: list[Variable]) -> tuple[Fit, bool] | None:
    """The best fit to be had, and whether it improves on the first for both sides.

    If either side was fitted well the first time, the first test was valid, and has more power.
    """
    n = len(sides[0].values)
    plain = regression_on(given, n)
    if plain is None:
        return None
    first = _fit(sides, plain)
    if not (len(plain.terms) and all(map(len, first.left))):
        return first, False

    leading = np.concatenate([rows[:LEADING] for rows in first.left])
    indexes = _indexes(sides, first) if len(given) > 1 else []
    cuts = [cut for z in given if not z.levels and (cut := cut_at_jumps(z.values, leading))]
    # A missed curve can pass for a staircase, so the regression without the cuts competes too.
    options = [
        (rich, (rich.residuals(leading) ** 2).sum(axis=1))
        for variables in ([given, given + cuts] if cuts else [given])
        if (rich := regression_on(variables, n, rich=True, indexes=indexes))
    ]
    if not options:
        return first, False
    best, shares_left = min(options, key=lambda option: option[1].sum() / option[0].freedom)
    each_side = np.split(shares_left, [len(first.left[0][:LEADING])])
    return _fit(sides, best), all(_beyond_chance(min(side), plain, best) for side in each_side)


def _fit(sides: list[Variable], regression: Regression) -> Fit:
    blocks = features(sides, regression)
    return Fit(regression, blocks, unexplained(blocks, regression))


def _indexes(sides: list[Variable], fit: Fit) -> list[Variable]:
    """Fitted means, spreads and chances. Curves of these capture links such as exp and logit."""
    pairs = zip(sides, fit.features, strict=True)
    rows = np.concatenate([own[:LEADING] if x.levels else [x.values, own[1]] for x, own in pairs])
    return [Variable(standardise(fitted)) for fitted in rows - fit.regression.residuals(rows)]


def _beyond_chance(share_left: float, plain: Regression, rich: Regression) -> bool:
    """Whether the rich regression leaves less of a residual than as many useless terms would."""
    extra = max(plain.freedom - rich.freedom, 1)
    error = np.sqrt(2 * extra * rich.freedom / plain.freedom)
    return plain.freedom * (1 - share_left) > extra + BETTER_FIT * error
