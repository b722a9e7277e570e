"""Regression on a conditioning set: group means, smooth curves, and products of curves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, islice, product

import numpy as np

from causalkit.independence.variables import FEW_VALUES, Variable, indicators, squash, standardise

RIDGE = 1e-10  # on the diagonal, so that terms may be collinear
MOST_TERMS = 700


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
        rows = _less_group_means(rows, self.groups, self.sizes)
        if len(self.terms):
            rows -= rows @ self.terms.T @ self.whitener.T @ self.whitener @ self.terms
        return rows


def regression_on(
    given: Sequence[Variable], n: int, *, rich: bool = False, indexes: Sequence[np.ndarray] = ()
) -> Regression | None:
    """The most flexible regression that `n` rows can bear, or `None` if they bear none."""
    from scipy.linalg.lapack import dtrtri

    groups, loose, grouped = _groups(given, n)
    sizes = np.bincount(groups)
    if not loose:
        return Regression(groups, sizes, np.empty((0, n)), np.empty((0, 0)), n - len(sizes))

    room = min((n - len(sizes)) // 3, MOST_TERMS)
    pieces = round(min(n ** (1 / 3) * (1.3 if rich else 0.8), room / 2 / len(loose) - 2))
    blocks = [_main_effect(z, pieces) for z in loose]
    if sum(map(len, blocks)) > min(2 * room, MOST_TERMS):
        return None
    blocks += [_splines(standardise(index), min(pieces, 6)) for index in indexes]
    room -= sum(map(len, blocks))
    most = int(min(room, (3 if rich else 0.6) * n**0.5))
    terms = np.vstack(blocks + _products(loose, grouped, max(most, 0), 14 if rich else 6))

    lengths = np.sqrt(np.einsum("ij,ij->i", terms, terms)) + 1e-100
    terms = _less_group_means(terms, groups, sizes)
    gram = terms @ terms.T / lengths / lengths[:, None] + RIDGE * np.eye(len(terms))
    inverse, _ = dtrtri(np.linalg.cholesky(gram), lower=True)
    rank = len(terms) - RIDGE * (inverse**2).sum()
    return Regression(groups, sizes, terms, inverse / lengths, n - len(sizes) - rank)


def _less_group_means(rows: np.ndarray, groups: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    if len(sizes) == 1:
        return rows - rows.mean(axis=1, keepdims=True)
    left = np.empty(rows.shape)
    for row, out in zip(rows, left, strict=True):
        np.subtract(row, (np.bincount(groups, row) / sizes)[groups], out=out)
    return left


def _groups(given: Sequence[Variable], n: int) -> tuple[np.ndarray, list[Variable], list[Variable]]:
    """Cross the discrete variables into groups, for as long as the groups average four rows.

    Returns each row's group, the variables that are left loose, and those that were crossed.
    """
    groups = np.zeros(n, dtype=np.intp)
    loose, grouped = [], []
    for z in sorted(given, key=lambda z: -z.levels):
        distinct = np.unique(z.values)
        if len(distinct) == 1:
            continue
        if z.levels or len(distinct) <= FEW_VALUES:
            codes = distinct.searchsorted(z.values)
            z = Variable(codes, len(distinct))
            cells, crossed = np.unique(groups * z.levels + codes, return_inverse=True)
            if len(cells) <= n / 4 or not grouped:
                groups = crossed
                grouped.append(z)
                continue
        loose.append(z if z.levels else Variable(standardise(z.values)))
    return groups, loose, grouped


def _main_effect(z: Variable, pieces: int) -> np.ndarray:
    if z.levels:
        return indicators(z.values, min(z.levels - 1, MOST_TERMS + 1))
    return _splines(z.values, pieces) if pieces > 0 else z.values[None]


def _splines(z: np.ndarray, pieces: int) -> np.ndarray:
    """Cubic B-splines. The knots are quantiles, closer in the tails, where the data spread out."""
    from scipy.interpolate import BSpline

    distinct = np.unique(z)
    if len(distinct) < 3 or pieces < 1:
        return z[None]
    shares = (1 - np.cos(np.linspace(0, np.pi, pieces + 1))) / 2
    knots = np.unique(distinct[np.rint(shares * (len(distinct) - 1)).astype(int)])
    padded = np.concatenate([knots[[0, 0, 0]], knots, knots[[-1, -1, -1]]])
    return BSpline.design_matrix(z, padded, 3, extrapolate=True).T.toarray(order="C")


def _products(
    loose: list[Variable], grouped: list[Variable], most: int, degree: int
) -> list[np.ndarray]:
    """Products of shapes of two or three variables, simplest first."""
    variables = loose + grouped

    @cache
    def shape(i: int, k: int) -> np.ndarray:
        z = variables[i]
        if z.levels:
            return (z.values == k).astype(float)
        if k < 2:
            return z.values ** (k + 1)
        return (
            squash(z.values)
            if k == 2
            else shape(i, 2) * (2 * shape(i, k - 1) if k > 3 else 2 * shape(i, 2))
            - (shape(i, k - 2) if k > 4 else shape(i, 2) if k == 4 else 1)
        )

    def recipes() -> Iterator[list[tuple[int, int]]]:
        for total in range(2, degree + 1):
            for ways, cost in ((2, total), (3, total - 1), (4, total - 2)):
                for chosen in combinations(range(len(variables)), ways):
                    if chosen[0] >= len(loose):
                        break
                    numbers = [i for i in chosen if not variables[i].levels]
                    labels = [i for i in chosen if variables[i].levels]
                    for ks in product(range(max(cost - ways + 1, 0)), repeat=len(numbers)):
                        if sum(ks) == cost - ways:
                            for ls in product(*(range(variables[i].levels - 1) for i in labels)):
                                yield list(zip(numbers + labels, ks + ls, strict=True))

    out = []
    for recipe in islice(recipes(), most):
        term = shape(*recipe[0]) * shape(*recipe[1])
        for factor in recipe[2:]:
            term *= shape(*factor)
        out.append(term)
    return out
