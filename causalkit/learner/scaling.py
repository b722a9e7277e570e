"""Columns on one scale and in one order, so that neither can change a fit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

LONG_TAILED = 2.0  # excess kurtosis past which a column also enters by its normal scores


@dataclass(frozen=True)
class Scale:
    """Maps one column through the broken line that joins the points (`raw`, `scaled`)."""

    column: int
    raw: np.ndarray
    scaled: np.ndarray


def find_scales(X: np.ndarray) -> list[Scale]:
    """A scale for each column that varies, and a second for each lopsided one.

    They are sorted by a fingerprint of the column's ranks, in which repeats show too.
    """
    salt = np.random.default_rng(0).integers(2**20, size=len(X))
    scales: dict[int, list[Scale]] = {}
    for column, x in enumerate(X.T):
        values, ranks, counts = np.unique(x, return_inverse=True, return_counts=True)
        if len(values) < 2:
            continue
        twins = scales.setdefault(int(ranks @ salt), [])
        z = (x - x.mean()) / x.std()
        if any(np.allclose(z, _standardised(X[:, twin.column]), atol=1e-7) for twin in twins):
            continue
        lopsided = abs(np.mean(z * z * z)) > 0.9 or np.mean((z * z) ** 2) - 3 > LONG_TAILED
        if len(values) > 5 and lopsided and not twins:
            twins.append(_normal_scores(column, values, counts))
        twins.append(_linear(column, x, two_valued=len(values) == 2))
    return [scale for key in sorted(scales) for scale in scales[key]]


def rescale(X: np.ndarray, scales: list[Scale]) -> np.ndarray:
    """The scaled columns as the rows of an array, which is how the terms take them."""
    z = np.empty((len(scales), len(X)))
    for row, scale in zip(z, scales, strict=True):
        row[:] = np.interp(X[:, scale.column], scale.raw, scale.scaled)
    return z


def _standardised(x: np.ndarray) -> np.ndarray:
    return (x - x.mean()) / x.std()


def _linear(column: int, x: np.ndarray, two_valued: bool) -> Scale:
    """Standard units, held level once a value is a whole range beyond those seen."""
    span = np.ptp(x)
    raw = np.array([x.min() - span, x.max() + span])
    # In standard units a rare flag would be expected to have a huge effect.
    return Scale(column, raw, (raw - x.mean()) / (span / 2 if two_valued else x.std()))


def _normal_scores(column: int, values: np.ndarray, counts: np.ndarray) -> Scale:
    """What the column would be if it were normal: for a log-normal one, its logarithm."""
    scores = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())
    knots = np.searchsorted(scores, np.linspace(scores[0], scores[-1], 18)[1:-1])
    knots = np.unique([0, *knots, len(values) - 1])
    return Scale(column, values[knots], scores[knots])
