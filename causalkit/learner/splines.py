"""The package's one spline basis."""

import numpy as np


def place_knots(x: np.ndarray, count: int) -> np.ndarray:
    """Quantiles that crowd a little towards the tails; for a lumpy column, of its values."""
    even = (np.arange(count) + 0.5) / count
    shares = ((even + np.sin(np.pi / 2 * even) ** 2) / 2).round(6)
    knots = np.unique(np.sort(x)[(shares * len(x)).astype(int)])
    if len(knots) > count / 2:
        return knots
    values = np.unique(x)
    return np.unique(values[(shares * len(values)).astype(int)])


def spline_basis(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """|x - knot|, rounded off. Independent coefficients on these give a smoothing spline."""
    ends = np.concatenate([knots[:1], knots, knots[-1:]])
    out = x - knots[:, None]
    out *= out
    out += (0.35 * (ends[2:] - ends[:-2]))[:, None] ** 2
    return np.sqrt(out, out=out)
