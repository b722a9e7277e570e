"""The quick regression on a conditioning set z, which all the claims with that set share.

    E[x | z] = a mean for each cell of the discrete variables
             + a spline of each other variable
             + a multiple of each product of two variables

Arrays hold one variable in each row.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from causalkit._columns import Column
from causalkit._encoding import expand

MOST_ROWS = 25_000  # in one regression, which bounds its memory
MOST_TERMS = 700  # the time grows with their square
FEWEST_SPARE_ROWS = 10  # beyond one for each cell; with fewer, a chi-squared law is no guide
FEW_VALUES = 6  # a number with no more than these, such as a rating, is taken value by value
LEVELS_IN_PRODUCTS = 6  # only the commonest levels have the rows for slopes of their own
HIGHEST_DEGREE = 8  # higher powers are collinear to within the ridge
LONG_TAIL = 6  # standard deviations, which one normal value in 500 million exceeds
RIDGE = 1e-9  # on the diagonal, so that terms may be collinear


@dataclass(frozen=True)
class Variable(Column):
    """A column in a form that depends neither on its units nor on the names of its levels."""

    clusters: np.ndarray | None = None  # each row's cluster, if the rows are not independent

    @classmethod
    def of(cls, column: Column, clusters: np.ndarray | None = None) -> "Variable":
        """A number, standardised; or a category, with its levels numbered from the commonest.

        A number with at most two values is a flag, and so a category.
        """
        codes = column.values
        if column.levels is None:
            values = _standardised(column)
            codes = (values > values.min()).astype(np.intp)
            if (codes & (values < values.max())).any():
                return cls(column.name, values, None, clusters)
        counts = np.bincount(codes)
        first_row = np.full(len(counts), len(codes))  # breaks ties without reading the names
        np.minimum.at(first_row, codes, np.arange(len(codes)))
        rank = np.lexsort((first_row, -counts)).argsort()
        return cls(column.name, rank[codes], tuple(range(np.count_nonzero(counts))), clusters)

    def part(self, rows: np.ndarray | None) -> "Variable":
        """The same variable in some of the rows; `None` is all of them."""
        if rows is None:
            return self
        clusters = None if self.clusters is None else self.clusters[rows]
        some = Variable(self.name, self.values[rows], self.levels, clusters)
        return some if self.levels else Variable(self.name, _standardised(some), None, clusters)

    def indicators(self, most: int) -> np.ndarray:
        """Zeros and ones for the `most` commonest levels, short of the last.

        `expand` would pass over the rows for every level, and a column of ids has thousands.
        """
        return 1.0 * (self.values == np.arange(min(most, len(self.levels or ()) - 1))[:, None])

    @cached_property
    def distinct(self) -> np.ndarray:
        return np.unique(self.values)

    @cached_property
    def short_tailed(self) -> np.ndarray:
        """A number's values; or, if it has a long tail, its normal scores."""
        if self.levels or np.abs(self.values).max() < LONG_TAIL:
            return self.values
        _, codes, counts = np.unique(self.values, return_inverse=True, return_counts=True)
        return ndtri((counts.cumsum() - counts / 2) / len(codes))[codes]


def _standardised(column: Column) -> np.ndarray:
    features = expand(column)
    return features[0].of(column) if features else np.zeros(len(column.values))


@dataclass(frozen=True)
class Regression:
    """Least squares on `terms` and a mean for each cell (by Frisch, Waugh and Lovell's theorem).

    It keeps the inverse of X'X, for all the variables that will be regressed. `np.linalg.lstsq`
    would factor X anew for each, and a large graph would take minutes.
    """

    cells: np.ndarray
    terms: np.ndarray  # X, less its means in each cell
    inverse_gram: np.ndarray
    freedom: int  # rows less parameters

    def residuals(self, x: np.ndarray) -> np.ndarray:
        """What the regression leaves unexplained of each variable in `x`."""
        x = _demean(x.copy(), self.cells)
        return x - x @ self.terms.T @ self.inverse_gram @ self.terms

    def freedom_of(self, residuals: np.ndarray, clusters: np.ndarray | None) -> float:
        """Rows less parameters, where a parameter can cost as much as a whole cluster.

        With H the hat matrix, and e_g the first of the `residuals` in cluster g and zero elsewhere,

            freedom = n (1 - sum of e_g' H e_g / sum of e_g' e_g).

        For k parameters and G clusters, that runs from about n - k if the rows are independent to
        n (G - k) / G if those of a cluster are all alike.
        """
        if clusters is None or not residuals[:1].any():
            return self.freedom
        n, unit = len(clusters), residuals[0] / np.linalg.norm(residuals[0])
        on_terms = csr_array((unit, (clusters, np.arange(n)))) @ self.terms.T
        on_cells = csr_array(
            (unit / np.bincount(self.cells)[self.cells] ** 0.5, (clusters, self.cells))
        )
        return n * (1 - np.sum(on_terms @ self.inverse_gram * on_terms) - np.sum(on_cells.data**2))


def regression_on(
    z: list[Variable], n: int, *, rich: bool = False, linear: bool = False
) -> Regression | None:
    """The regression in `n` rows, or `None` if they are too few.

    A `rich` one has more knots, and products of as high a degree as the rows can bear. A `linear`
    one has only the cells and straight lines.
    """
    cells, discrete, others = _cells(z, n)
    spare = n - int(cells.max()) - 1
    room = min(spare // 2, MOST_TERMS)
    fewest_terms = sum(len(x.levels) - 1 if x.levels else 1 for x in others)
    if spare < FEWEST_SPARE_ROWS or fewest_terms > room:
        return None

    points = len(distinct_rows(z)) if others else n
    room = 0 if linear else min(room, points // 2)
    # The cube root of the rows is the usual rate at which a spline's bias and variance both fade.
    knots = round((1.5 if rich else 0.6) * points ** (1 / 3))
    terms = [_main_effect(x, knots, most=room // (2 * len(others))) for x in others]
    room -= sum(map(len, terms))
    terms += _products(others, discrete, HIGHEST_DEGREE if rich else 2, room, points)

    x = np.concatenate([np.empty((0, n)), *terms])
    # Lengths from before the means go, or a term that the cells fix would be scaled-up rounding.
    lengths = np.sqrt(np.vecdot(x, x)).clip(min=RIDGE)
    scale = np.outer(lengths, lengths)
    x = _demean(x, cells)
    inverse = np.linalg.inv(x @ x.T / scale + RIDGE * np.eye(len(x)))
    rank = round(len(x) - RIDGE * inverse.trace())  # the trace of the hat matrix
    return Regression(cells, x, inverse / scale, spare - rank)


def distinct_rows(z: list[Variable]) -> np.ndarray:
    """All the rows but those that repeat z within a cluster, and so add no new point to a curve."""
    if z[0].clusters is None:
        return np.arange(len(z[0].values))
    table = np.column_stack([z[0].clusters, *(x.values for x in z)])
    return np.sort(np.unique(table, axis=0, return_index=True)[1])


def _cells(z: list[Variable], n: int) -> tuple[np.ndarray, list[Variable], list[Variable]]:
    """Cross the discrete variables into cells, for as long as the cells average four rows.

    Returns each row's cell, the variables that were crossed, and the others.
    """
    cells = np.zeros(n, dtype=np.intp)
    discrete: list[Variable] = []
    others = []
    for x in sorted(z, key=lambda x: -len(x.levels or ())):
        if not x.levels and len(x.distinct) <= FEW_VALUES:
            x = Variable(x.name, x.distinct.searchsorted(x.values), tuple(x.distinct))
        if x.levels:
            present, crossed = np.unique(cells * len(x.levels) + x.values, return_inverse=True)
            if len(present) <= n / 4 or not discrete:
                cells = crossed
                discrete.append(x)
                continue
        others.append(x)
    return cells, discrete, others


def _main_effect(x: Variable, knots: int, most: int) -> np.ndarray:
    """A category's indicators; or up to `most` terms of a number, but always its line.

    The spline is straight past its outer knots, so a cubic follows the tails.
    """
    from causalkit.learner.splines import place_knots, spline_basis  # brings in scikit-learn

    if x.levels:
        return x.indicators(len(x.levels))
    cubic = np.array([x.values, x.values**2, x.values**2 * x.values])
    knots = min(knots, most - len(cubic))
    if knots < 2:
        return cubic[: max(most, 1)]
    return np.vstack([cubic, spline_basis(x.short_tailed, place_knots(x.short_tailed, knots))])


def _products(
    others: list[Variable], discrete: list[Variable], degree: int, room: int, points: int
) -> list[np.ndarray]:
    """All the products of two variables, then of three, and so on, while a whole degree has room.

    Each has a factor from `others`, since the cells stand for the products of `discrete` ones.
    """
    variables = others + discrete
    factors = [x.indicators(LEVELS_IN_PRODUCTS) if x.levels else x.values[None] for x in variables]
    latest = list(enumerate(factors[: len(others)]))
    terms: list[np.ndarray] = []
    for reached in range(2, degree + 1):
        # A number may be a factor again; a category's indicators would only repeat themselves.
        pairs = [
            (j, term)
            for i, term in latest
            for j in range(i + bool(variables[i].levels), len(variables))
        ]
        count = sum(map(len, terms)) + sum(len(term) * len(factors[j]) for j, term in pairs)
        # Past pairs, terms grow only as the root of the rows, since each costs the test a row.
        if count > room or (reached > 2 and count > 5 * points**0.5):
            break
        latest = [(j, (term[:, None] * factors[j]).reshape(-1, term.shape[1])) for j, term in pairs]
        terms += [term for _, term in latest]
    return terms


def _demean(x: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Take from each variable in `x`, in place, its mean in each cell."""
    if not cells.any():
        return np.subtract(x, x.mean(axis=1, keepdims=True), out=x)
    sizes = np.bincount(cells)
    for row in x:
        row -= (np.bincount(cells, row) / sizes)[cells]
    return x


def parts(z: list[Variable], rows: np.ndarray | None = None) -> Iterator[np.ndarray | None]:
    """Halve a long table at the median of each variable in turn; `None` is all of its rows.

    A regression in each part bounds the memory, and keeps growing more flexible with the rows.
    """
    for i, x in enumerate(z):
        values = x.values if rows is None else x.values[rows]
        if len(values) <= MOST_ROWS:
            break
        median = np.partition(values, len(values) // 2)[len(values) // 2]
        low = min(values < median, values <= median, key=lambda low: abs(low.mean() - 0.5))
        if low.any() and not low.all():
            for half in np.flatnonzero(low), np.flatnonzero(~low):
                yield from parts(z[i + 1 :] + z[: i + 1], half if rows is None else rows[half])
            return
    yield rows
