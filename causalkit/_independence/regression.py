"""Regression on a conditioning set: group means, smooth curves, and products of curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from causalkit._independence.terms import curve, with_products
from causalkit._independence.variables import Variable

RIDGE = 1e-11  # on the diagonal, so that terms may be collinear
MOST_TERMS = 700
FEW_VALUES = 6  # a number with no more than these is conditioned on value by value
FEWEST_SPARE_ROWS = 10


@dataclass(frozen=True)
class Regression:
    """Least squares on one mean for each group, plus `terms`. Arrays hold one variable a row."""

    groups: np.ndarray
    sizes: np.ndarray
    terms: np.ndarray  # less their group means
    whitener: np.ndarray  # makes the terms orthonormal
    freedom: float  # rows less parameters

    def residuals(self, rows: np.ndarray) -> np.ndarray:
        """What the regression leaves unexplained of each row."""
        rows = rows.copy()
        _remove_group_means(rows, self.groups, self.sizes)
        if len(self.terms):
            rows -= rows @ self.terms.T @ self.whitener.T @ self.whitener @ self.terms
        return rows


def regression_on(
    given: Sequence[Variable], n: int, *, rich: bool = False, indexes: Sequence[Variable] = ()
) -> Regression | None:
    """A regression that grows more flexible with the `n` rows, or `None` if they are too few.

    A `rich` one has several times the terms. Each of the `indexes` gets a curve and no products.
    """
    groups, loose, grouped = _groups(given, n)
    sizes = np.bincount(groups)
    spare = n - len(sizes)
    room = min(spare // 2, MOST_TERMS)
    if spare < FEWEST_SPARE_ROWS or sum(max(z.levels - 1, 1) for z in loose) > room:
        return None
    if not loose:
        return Regression(groups, sizes, np.empty((0, n)), np.empty((0, 0)), spare)

    pieces = round(min((1.3 if rich else 0.7) * n ** (1 / 3), room / 2 / len(loose) - 3))
    curves = [curve(z, pieces) for z in loose]
    curves += [curve(index, min(pieces - 2, round(n**0.25))) for index in indexes]
    pairs = comb(len(loose) + len(grouped), 2)
    wanted = max(pairs, round((2.5 if rich else 0.25) * n**0.5))
    terms = with_products(curves, loose, grouped, min(wanted, room - sum(map(len, curves))))
    return _least_squares(terms, groups, sizes)


def _least_squares(terms: np.ndarray, groups: np.ndarray, sizes: np.ndarray) -> Regression:
    from scipy.linalg.lapack import dtrtri  # slow to import

    explained = _remove_group_means(terms, groups, sizes)
    gram = terms @ terms.T
    # Lengths from before the means went, or a term that the groups fix would be scaled-up noise.
    lengths = np.sqrt(gram.diagonal() + explained)
    lengths[lengths == 0] = 1
    gram = gram / lengths / lengths[:, None] + RIDGE * np.eye(len(terms))
    inverse, _ = dtrtri(np.linalg.cholesky(gram), lower=True)
    rank = len(terms) - RIDGE * (inverse**2).sum()
    return Regression(groups, sizes, terms, inverse / lengths, len(groups) - len(sizes) - rank)


def _remove_group_means(rows: np.ndarray, groups: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """In place. Returns the sum of squares that each row loses."""
    if len(sizes) == 1:
        means = rows.mean(axis=1, keepdims=True)
        rows -= means
        return means**2 @ sizes
    lost = np.empty(len(rows))
    for i, row in enumerate(rows):
        means = np.bincount(groups, row) / sizes
        row -= means[groups]
        lost[i] = means**2 @ sizes
    return lost


def _groups(given: Sequence[Variable], n: int) -> tuple[np.ndarray, list[Variable], list[Variable]]:
    """Cross the discrete variables into groups, for as long as the groups average four rows.

    Returns each row's group, the variables that are left loose, and those that were crossed.
    """
    groups = np.zeros(n, dtype=np.intp)
    loose: list[Variable] = []
    grouped: list[Variable] = []
    for z in sorted(given, key=lambda z: -z.levels):
        if len(z.distinct) == 1:
            continue
        if z.levels or len(z.distinct) <= FEW_VALUES:
            z = Variable(z.distinct.searchsorted(z.values), len(z.distinct))
            cells, crossed = np.unique(groups * z.levels + z.values, return_inverse=True)
            if len(cells) <= n / 4 or not grouped:
                groups = crossed
                grouped.append(z)
                continue
        loose.append(z)
    return groups, loose, grouped
