"""One correlation matrix of numbers and category indicators, and regressions read off it."""

from dataclasses import dataclass

import numpy as np

from causalkit._columns import Column

MOST_INDICATORS = 3000  # in the whole matrix
BATCH = 2**20  # numbers worked on at once
RIDGE = 1e-12  # on the diagonal, so that collinear columns can be factored
NOTHING = 1e-9  # a share of a column's variance that is only rounding error


@dataclass(frozen=True)
class Correlations:
    """The correlations in `n` rows. The matrix ends with a constant, to pad short sets with."""

    matrix: np.ndarray
    places: dict[str, range]  # a category with too many levels has none
    n: int

    def factor(self, places: np.ndarray) -> np.ndarray:
        """Cholesky factors of submatrices: each row is one column, regressed on those before it.

        A squared diagonal entry is the share of that column's variance that is left.
        """
        ridge = RIDGE * np.eye(places.shape[-1])
        return np.linalg.cholesky(self.matrix[places[..., :, None], places[..., None, :]] + ridge)


def correlations_of(columns: dict[str, Column]) -> Correlations:
    """Summed over blocks of rows, so that a long table is never copied whole."""
    n = len(next(iter(columns.values())).values)
    places = _places(columns, n)
    size = sum(map(len, places.values())) + 1
    step = max(BATCH // size, 2048)
    products, mean = np.zeros((size, size)), np.zeros(size)
    for done in range(0, n, step):
        rows = min(step, n - done)
        block = np.empty((size, rows))
        block[-1] = 0
        for name, at in places.items():
            values = columns[name].values
            if columns[name].levels is None:  # less the first value, a constant is exactly zero
                np.subtract(values[done : done + rows], values[0], out=block[at.start])
            else:
                block[at] = values[done : done + rows] == np.arange(1, len(at) + 1)[:, None]
        own_mean = block.sum(axis=1) / rows
        block -= own_mean[:, None]
        products += block @ block.T
        if n > step:  # what lies between the blocks' means (Chan, Golub and LeVeque 1979)
            shift = own_mean - mean
            products += np.outer(shift, shift * (done * rows / (done + rows)))
            mean += shift * (rows / (done + rows))
    spread = np.sqrt(products.diagonal())
    spread[spread == 0] = 1
    return Correlations(products / spread / spread[:, None], places, n)


def _places(columns: dict[str, Column], n: int) -> dict[str, range]:
    """One place for a number, and for a category one for each level but the first."""
    places, start, room = {}, 0, MOST_INDICATORS
    for column in sorted(columns.values(), key=lambda column: len(column.levels or ())):
        width = max(len(column.levels or ()) - 1, 1)
        room -= width - 1
        if room >= 0 and (width == 1 or width <= n / 2):
            places[column.name] = range(start, start + width)
            start += width
    return places
