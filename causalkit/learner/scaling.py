"""Columns on one scale, so that their units and origins cannot change a fit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

# Past either of these a column also enters by its normal scores.
SKEWNESS = 0.9
KURTOSIS = 5.0
WILD = 3.1416  # ranges of the other rows, from their middle; not round, as data often are


@dataclass(frozen=True)
class Scale:
    """Maps one column through the broken line that joins the points (`raw`, `scaled`)."""

    column: int
    raw: np.ndarray
    scaled: np.ndarray


@dataclass(frozen=True)
class Scaling:
    """From a table to the array `z` that terms take, which has one feature in each row.

    The scales come first. Then each category gets a flag for the level that had none.
    """

    scales: list[Scale]
    flags: list[list[int]]  # for each category, which scales are its flags

    def __call__(self, X: np.ndarray) -> np.ndarray:
        z = np.empty((len(self.scales) + len(self.flags), len(X)))
        for j, scale in enumerate(self.scales):
            z[j] = np.interp(X[:, scale.column], scale.raw, scale.scaled)
        for *flags, last in self.categories:
            # Minus the sum of the others, but counted, since rounding would give it a third value.
            off = sum(self.scales[j].scaled[0] + 2 for j in flags)
            z[last] = -off - 2 * (z[flags] > 0).sum(axis=0)
        return z

    @property
    def categories(self) -> list[list[int]]:
        return [[*flags, len(self.scales) + k] for k, flags in enumerate(self.flags)]


def find_scaling(X: np.ndarray) -> Scaling:
    """A scale for each column that varies, and a second for each lopsided one."""
    scales: list[Scale] = []
    flags = {}
    for column, x in enumerate(X.T):
        values, counts = np.unique(x, return_counts=True)
        if len(values) == 2:
            flags[len(scales)] = x == values[1]
        if len(values) > 1:
            scales.append(_linear(column, x, is_flag=len(values) == 2))
        if len(values) > 5 and _lopsided(x):
            scales.append(_normal_scores(column, values, counts))
    return Scaling(scales, _categories(flags))


def _linear(column: int, x: np.ndarray, is_flag: bool) -> Scale:
    """Standard units, held level once a value is a whole range beyond those seen."""
    x, is_wild = _without_wild_values(x)
    span = np.ptp(x)
    raw = np.array([x.min(), x.max()]) + (0 if is_wild else np.array([-span, span]))
    # In standard units a rare flag would be expected to have a huge effect.
    return Scale(column, raw, (raw - x.mean()) / (span / 2 if is_flag else x.std()))


def _without_wild_values(x: np.ndarray) -> tuple[np.ndarray, bool]:
    """Pulls in a row or two so far out that the column's slope would be theirs alone."""
    low, high = np.sort(x)[[2, -3]] if len(x) > 20 else (0, 0)
    usual = np.abs(x - (low + high) / 2) <= WILD * (high - low)
    if low == high or usual.all():
        return x, False
    return x.clip(x[usual].min(), x[usual].max()), True


def _lopsided(x: np.ndarray) -> bool:
    z = (x - x.mean()) / x.std()
    return bool(abs(np.mean(z * z * z)) > SKEWNESS or np.mean((z * z) ** 2) > KURTOSIS)


def _normal_scores(column: int, values: np.ndarray, counts: np.ndarray) -> Scale:
    """What the column would be if it were normal: for a log-normal one, its logarithm."""
    scores = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())
    inner = np.searchsorted(scores, np.linspace(scores[0], scores[-1], 18)[1:-1])
    knots = np.unique([0, *inner, len(values) - 1])
    return Scale(column, values[knots], scores[knots])


def _categories(flags: dict[int, np.ndarray]) -> list[list[int]]:
    """Sets of flags that are never on together, as those of one category's levels are."""
    sets: list[tuple[list[int], np.ndarray]] = []
    for j in sorted(flags, key=lambda j: -flags[j].sum()):
        for members, covered in sets:
            if not (covered & flags[j]).any():
                members.append(j)
                covered |= flags[j]
                break
        else:
            sets.append(([j], flags[j].copy()))
    return [members for members, _ in sets if len(members) > 1]
