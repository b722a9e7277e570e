"""Columns in a form that does not depend on their units or on the names of their categories."""

from dataclasses import dataclass, replace

import numpy as np

from causalkit.columns import Column

FEWEST_IN_LEVEL = 5  # rows, for a category to be tested by itself
FEW_VALUES = 6  # a number with no more than these can be conditioned on value by value


@dataclass(frozen=True)
class Variable:
    """Numbers, or for a category codes from 0, the commonest level first."""

    values: np.ndarray
    levels: int = 0  # 0 for a number
    common: int = 0  # how many of the levels have enough rows to test

    def take(self, rows: np.ndarray | slice) -> "Variable":
        """The same variable in some of the rows."""
        return replace(self, values=self.values[rows])


def as_variable(column: Column) -> Variable:
    """A number with at most two values is a flag, and so a category."""
    values = column.values
    if column.levels is None:
        low, high = values.min(), values.max()
        if ((values != low) & (values != high)).any():
            return Variable(values)
        values = (values == high).astype(np.intp)
    counts = np.bincount(values)
    first = np.full(len(counts), len(values))
    np.minimum.at(first, values, np.arange(len(values)))
    codes = np.lexsort((first, -counts)).argsort().astype(np.int32)
    common = np.count_nonzero(counts >= FEWEST_IN_LEVEL)
    return Variable(codes[values], int(np.count_nonzero(counts)), int(common))


def indicators(codes: np.ndarray, count: int) -> np.ndarray:
    """One row of zeros and ones for each of the first `count` levels."""
    return (codes == np.arange(count)[:, None]).astype(float)


def middle_and_spread(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's median, and a spread that is about the standard deviation of normal data.

    A few wild values move neither. The spread is zero only for a constant.
    """
    ordered = np.sort(rows, axis=-1)
    n = rows.shape[-1]
    middle = ordered[..., n // 2, None]
    spread = (ordered[..., -1 - n // 10, None] - ordered[..., n // 10, None]) / 2.56
    whole = ordered[..., -1:] - ordered[..., :1]
    tied = spread <= 1e-9 * whole  # four in five values are the same
    if tied.any():
        spread = np.where(tied, abs(rows - middle).mean(axis=-1, keepdims=True), spread)
    return middle, spread


def standardise(rows: np.ndarray) -> np.ndarray:
    """Each row less its median, in units of its spread."""
    middle, spread = middle_and_spread(rows)
    return (rows - middle) / np.where(spread > 0, spread, 1)


def squash(standard: np.ndarray) -> np.ndarray:
    """Into (-1, 1), in the same order: like a rank, but smooth, and needing no sort."""
    return standard / np.sqrt(4 + standard * standard)
