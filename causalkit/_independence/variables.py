"""Columns in a form that does not depend on their units or on the names of their categories."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from causalkit._columns import Column

FEWEST_IN_LEVEL = 5  # rows, for a level to be compared with the rest


@dataclass(frozen=True)
class Variable:
    """Standardised numbers, or for a category codes from 0, the commonest level first."""

    values: np.ndarray
    levels: int = 0  # 0 for a number
    testable: int = 0  # how many of the first levels have enough rows, and leave enough over

    @cached_property
    def distinct(self) -> np.ndarray:
        return np.unique(self.values)

    def part(self, rows: np.ndarray | None) -> "Variable":
        """The same variable in some of the rows; `None` is all of them."""
        if rows is None:
            return self
        values = self.values[rows]
        return replace(self, values=values if self.levels else standardise(values))


def as_variable(column: Column) -> Variable:
    """A number with at most two values is a flag, and so a category."""
    values = column.values
    if column.levels is None:
        low, high = values.min(), values.max()
        if ((values != low) & (values != high)).any():
            return Variable(standardise(values))
        values = (values == high).astype(np.intp)
    counts = np.bincount(values)
    first = np.full(len(counts), len(values))
    np.minimum.at(first, values, np.arange(len(values)))
    order = np.lexsort((first, -counts))
    counts = counts[order]
    testable = np.minimum(counts, len(values) - counts.cumsum()) >= FEWEST_IN_LEVEL
    return Variable(order.argsort()[values], int(np.count_nonzero(counts)), int(testable.sum()))


def indicators(codes: np.ndarray, count: int) -> np.ndarray:
    """One row of zeros and ones for each of the first `count` levels."""
    return (codes == np.arange(count)[:, None]).astype(float)


def middle_and_spread(values: np.ndarray) -> tuple[float, float]:
    """The median, and a spread that is the standard deviation if the values are normal.

    A few wild values move neither, and many equal ones do not make the spread zero.
    """
    ordered = np.sort(values)
    n = len(ordered)
    middle, whole = ordered[n // 2], ordered[-1] - ordered[0]
    spread = max(
        (ordered[-1 - n // 10] - ordered[n // 10]) / 2.56,
        (ordered[-1 - n // 100] - ordered[n // 100]) / 12,
    )
    return middle, spread if spread > 1e-12 * whole else abs(values - middle).mean()


def standardise(values: np.ndarray) -> np.ndarray:
    """The values less their median, in units of their spread."""
    middle, spread = middle_and_spread(values)
    return (values - middle) / (spread or 1)


def squash(standard: np.ndarray) -> np.ndarray:
    """Into (-1, 1), in the same order: like a rank, but rounding error cannot break its ties."""
    return standard / np.sqrt(4 + standard * standard)
