"""Control columns as a matrix of numbers, which comes out the same whatever their units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from causalkit._columns import Column, Frame, read_columns
from causalkit._names import listing

MOST_COLUMNS = 2_000  # counting each level of a category
MOST_CELLS = 600_000_000  # rows times those columns
REDUNDANT = 1e-13  # a combination with this share of the largest variance is only rounding


@dataclass(frozen=True)
class Feature:
    """One column of the matrix: a control or the 0/1 flag of one of its levels, standardised."""

    name: str
    level: str | bool | None
    mean: float
    spread: float

    @property
    def label(self) -> str:
        return str(self.name) if self.level is None else f"{self.name}={self.level}"

    def of(self, column: Column, out: np.ndarray | None = None) -> np.ndarray:
        centred = np.subtract(_numbers(column, self.level), self.mean, out=out)
        return np.divide(centred, self.spread, out=centred)


@dataclass(frozen=True)
class Encoding:
    """How controls became a matrix, kept so that new rows can go the same way.

    >>> import polars as pl
    >>> columns = read_columns(pl.DataFrame({"age": [20, 40]}), "age")
    >>> encoding, x = encode(columns, 2)
    >>> x.tolist(), encoding.matrix(pl.DataFrame({"age": [50]})).tolist()
    ([[-1.0], [1.0]], [[2.0]])
    """

    features: tuple[Feature, ...]
    levels: dict[str, tuple | None]  # for each control, the levels seen; None for a number

    def matrix(self, data: Frame) -> np.ndarray:
        """The matrix for the rows of another frame, which needs only the controls."""
        columns = read_columns(data, self.levels, drop_missing=None)
        for name, column in columns.items():
            _check_as_before(column, self.levels[name])
        return _matrix(self.features, columns, len(data))


def encode(columns: dict[str, Column], n: int) -> tuple[Encoding, np.ndarray]:
    """The controls with mean 0 and variance 1, less those that the others already determine."""
    features = [feature for name in sorted(columns, key=str) for feature in expand(columns[name])]
    features.sort(key=lambda feature: _fingerprint(feature, columns[feature.name]))
    x = _matrix(features, columns, n)
    keep = independent_columns(x)
    levels = {name: _levels_present(column) for name, column in columns.items()}
    return Encoding(tuple(compress(features, keep)), levels), x if keep.all() else x.T[keep].T


def expand(column: Column) -> list[Feature]:
    """A number as one feature, a category as one for each level, and a constant as none."""
    levels = _levels_present(column) or (None,)
    features = []
    for level in levels[1:] if len(levels) == 2 else levels:
        values = _numbers(column, level)
        if not is_constant(values):
            mean = values.mean()
            centred = values - mean
            size = centred.max()  # dividing by it first keeps the squares finite in any units
            spread = (
                size * np.linalg.norm(np.divide(centred, size, out=centred)) / len(values) ** 0.5
            )
            features.append(Feature(column.name, level, float(mean), float(spread)))
    return features


def is_constant(values: np.ndarray) -> bool:
    """Whether the values are all the same, but for rounding as in 0.1 + 0.2 and 0.3."""
    low, high = values.min(), values.max()
    return bool(high - low <= 4 * np.finfo(float).eps * max(abs(low), abs(high)))


def _numbers(column: Column, level: str | bool | None) -> np.ndarray:
    if column.levels is None:
        return column.values
    return np.array([float(other == level) for other in column.levels])[column.values]


def _levels_present(column: Column) -> tuple | None:
    if column.levels is None:
        return None
    return tuple(column.levels[code] for code in np.flatnonzero(np.bincount(column.values)))


def _matrix(features: Sequence[Feature], columns: dict[str, Column], n: int) -> np.ndarray:
    x = np.empty((n, len(features)), order="F")
    for j, feature in enumerate(features):
        feature.of(columns[feature.name], out=x[:, j])
    return x


def _fingerprint(feature: Feature, column: Column) -> float:
    """A number to sort by that depends only on the values, so that no name can change a fit."""
    some = feature.of(replace(column, values=column.values[:: 1 + len(column.values) // 1000]))
    return round(float(np.sqrt(np.arange(len(some))) @ some), 3)


def constant_combinations(x: np.ndarray) -> np.ndarray:
    """The weighted sums of standardised columns that do not vary: one set of weights a column."""
    variances, combinations = np.linalg.eigh(x.T @ x / len(x))
    return combinations[:, variances < REDUNDANT * variances.max(initial=1)]


def independent_columns(x: np.ndarray) -> np.ndarray:
    """Which of the centred columns to keep, so that no combination of them is constant.

    Of each constant combination, the column with the largest part in it goes. That is a total
    rather than one of its terms, and a category's most common level.
    """
    constant = constant_combinations(x)
    keep = np.ones(x.shape[1], dtype=bool)
    for _ in range(constant.shape[1]):
        parts = np.linalg.norm(constant, axis=1)
        largest = np.argmax(parts > parts.max() - 1e-6)
        keep[largest] = False
        settled = constant[largest] / parts[largest]
        constant = constant - np.outer(constant @ settled, settled)
    return keep


def check_size(columns: dict[str, Column], n: int) -> dict[str, int]:
    """Refuse controls that would make too large a matrix. Return how many columns each makes."""
    widths = {name: len(_levels_present(column) or [None]) for name, column in columns.items()}
    for name, width in widths.items():
        if width > max(2, n / 2):
            raise ValueError(
                f"Column {name!r} has {width:,} different labels in {n:,} rows, like an id; leave "
                "it out, group its labels, or convert it if it holds numbers."
            )
    total, most = sum(widths.values()), min(MOST_COLUMNS, MOST_CELLS // n)
    if total > most:
        widest = max(widths, key=lambda name: widths[name])
        advice = f"group the levels of {widest!r}" if widths[widest] > 2 else "use fewer controls"
        raise ValueError(
            f"The controls make {total:,} columns, past the limit of {most:,} for {n:,} rows; "
            f"{advice}."
        )
    return widths


def _check_as_before(column: Column, levels: tuple | None) -> None:
    if (column.levels is None) != (levels is None):
        kind = "numbers" if levels is None else f"the labels {listing(levels)}"
        raise ValueError(
            f"Column {column.name!r} held {kind} when the model was fitted; convert it to match."
        )
    if levels and (unseen := sorted(set(column.levels or ()) - set(levels))):
        raise ValueError(
            f"Column {column.name!r} holds {listing(unseen)}, which the model never saw; keep to "
            f"{listing(levels)}, or fit it again with such rows."
        )
