"""A richer regression for one claim, built from what the plain one misses in its two sides."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from causalkit._independence.covariance import features, unexplained
from causalkit._independence.jumps import cuts_at_jumps
from causalkit._independence.regression import Regression, regression_on
from causalkit._independence.variables import Variable, standardise

LEADING = 3  # the features of each side that guide the search
BETTER_FIT = 1  # standard errors beyond what useless terms would explain
BETTER_SCALE = 0.1  # of a feature's variance


@dataclass(frozen=True)
class Refit:
    """What is left of each side's features, and whether the plain regression fell short.

    If it did not, its test was valid, and has the more power.
    """

    left: list[np.ndarray]
    freedom: float
    needed: bool


def refit(sides: list[Variable], given: list[Variable]) -> Refit | None:
    """The best fit to be had of u and v; `None` if the rows are too few for any."""
    plain = regression_on(given, len(sides[0].values))
    if plain is None:
        return None
    blocks = features(sides, plain)
    left = unexplained(blocks, plain)
    if not (len(plain.terms) and all(map(len, left))):
        return Refit(left, plain.freedom, needed=False)

    leading = [rows[:LEADING] for rows in left]
    indexes = _indexes(sides, blocks, plain) if len(given) > 1 else []
    rich, shares = _richer(given, indexes, leading) or (plain, np.ones(sum(map(len, leading))))
    # One side that was fitted well is enough for a valid test.
    by_side = np.split(shares, [len(leading[0])])
    both_improved = all(_beyond_chance(side.min(), plain, rich) for side in by_side)
    best, rescaled = zip(*(_on_best_scale(x, rich) for x in sides), strict=True)
    return Refit(unexplained(list(best), rich), rich.freedom, both_improved or any(rescaled))


def _indexes(sides: list[Variable], blocks: list[np.ndarray], plain: Regression) -> list[Variable]:
    """Fitted means, spreads and chances. Curves of these capture links such as exp and logit."""
    pairs = zip(sides, blocks, strict=True)
    rows = np.concatenate([own[:LEADING] if x.levels else [x.values, own[1]] for x, own in pairs])
    return [Variable(standardise(fitted)) for fitted in rows - plain.residuals(rows)]


def _richer(
    given: list[Variable], indexes: list[Variable], left: list[np.ndarray]
) -> tuple[Regression, np.ndarray] | None:
    """A rich regression, and the share of each residual that it leaves.

    It has cuts at jumps only if they fit better, since a curve can pass for a staircase.
    """
    cuts, rows = cuts_at_jumps(given, left), np.concatenate(left)
    fits = [
        (rich, (rich.residuals(rows) ** 2).sum(axis=1))
        for variables in ([given, given + cuts] if cuts else [given])
        if (rich := regression_on(variables, rows.shape[1], rich=True, indexes=indexes))
    ]
    return min(fits, key=lambda fit: fit[1].sum() / fit[0].freedom, default=None)


def _beyond_chance(share_left: float, plain: Regression, rich: Regression) -> bool:
    """Whether the rich regression leaves less of a residual than as many useless terms would."""
    extra = max(plain.freedom - rich.freedom, 1)
    error = np.sqrt(2 * extra * rich.freedom / plain.freedom)
    return bool(plain.freedom * (1 - share_left) > extra + BETTER_FIT * error)


def _on_best_scale(x: Variable, regression: Regression) -> tuple[np.ndarray, bool]:
    """The features of `x`; or, with True, those of its normal scores, if they are freer of the set.

    They are where causes multiply, as they often do for money: it is like taking logarithms.
    """
    if x.levels:
        return features([x], regression)[0], False
    _, codes, counts = np.unique(x.values, return_inverse=True, return_counts=True)
    scores = Variable(standardise(ndtri((counts.cumsum() - counts / 2) / len(codes))[codes]))
    own, other = features([x, scores], regression)
    if not (len(own) and len(other)):
        return own[:0], True
    rows = np.concatenate([own, other])
    free = regression.residuals(rows).var(axis=1) / rows.var(axis=1).clip(min=1e-12)
    better = free[len(own) :].sum() > free[: len(own)].sum() + BETTER_SCALE
    return (other, True) if better else (own, False)
