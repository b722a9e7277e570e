"""The package's one spline basis."""

import numpy as np


def place_knots(x: np.ndarray, count: int) -> np.ndarray:
    """Return up to `count` knots, at quantiles of x.

    The quantiles crowd a little towards the tails, where even ones would lie far apart. If ties
    merge half of the knots, they are placed at quantiles of the distinct values instead.
    """
    even = (np.arange(count) + 0.5) / count
    # Rounded, so that the last digit of a sine cannot move a knot to another row.
    quantiles = ((even + np.sin(np.pi / 2 * even) ** 2) / 2).round(6)
    knots = np.unique(np.sort(x)[(quantiles * len(x)).astype(int)])
    if len(knots) > count / 2:
        return knots
    values = np.unique(x)
    return np.unique(values[(quantiles * len(values)).astype(int)])


def spline_basis(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Return the multiquadric basis sqrt((x - knot)^2 + c^2), of shape (knots, len(x)).

    Each function is |x - knot| with its corner rounded, so its coefficient is a change of slope.
    Shrinking the coefficients therefore smooths the curve, which is straight far from the knots.
    """
    padded = np.concatenate([knots[:1], knots, knots[-1:]])
    c = 0.35 * (padded[2:] - padded[:-2])  # most of the way to the next knot, so the bends merge
    basis = x - knots[:, None]
    basis *= basis  # in place, since this array is among the largest of a fit
    basis += c[:, None] ** 2
    return np.sqrt(basis, out=basis)
