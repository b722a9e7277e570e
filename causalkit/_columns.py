"""From a polars or pandas frame to checked columns: numbers, or categories."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from causalkit._errors import InputError, Option
from causalkit._names import Names, as_names, unknown

Frame = Any  # a polars or pandas DataFrame


@dataclass(frozen=True)
class Column:
    """One column: floats, or for a category each row's position in the sorted `levels`."""

    name: str
    values: np.ndarray
    levels: tuple[Any, ...] | None = None


def read_columns(
    data: Frame, names: Names, *, drop_missing: bool | None = False
) -> dict[str, Column]:
    """The named columns, by row position. Text, categorical and boolean ones are categories.

    A missing or infinite value is an error, unless `drop_missing` asks to leave its row out. It
    is None where the user has no such option.

    >>> read_columns(pl.DataFrame({"region": ["QC", "BC", "QC"]}), "region")["region"]
    Column(name='region', values=array([1, 0, 1]), levels=('BC', 'QC'))
    """
    if isinstance(data, pl.LazyFrame) or not hasattr(data, "columns"):
        raise ValueError(f"The data must be a polars or pandas frame, not {type(data).__name__}.")
    series = {name: read_series(data, name) for name in as_names(names)}
    missing = {name: _missing(column) for name, column in series.items() if _has_missing(column)}
    if missing and not drop_missing:
        counts = ", ".join(f"{name!r} has {rows.sum():,}" for name, rows in missing.items())
        cause = f"Some values are missing or infinite ({counts})"
        if drop_missing is None:
            raise InputError(cause, "fill them in, or take those rows out of the frame.")
        raise InputError(
            cause,
            "fill them in, or pass ",
            Option("drop_missing", True),
            " to leave those rows out.",
        )
    if missing:
        complete = complete_rows(data, missing)
        series = {name: column.gather(complete) for name, column in series.items()}
    if any(column.is_empty() for column in series.values()):
        raise ValueError("The data have no complete rows; check the table and its filters.")
    return {name: _column(name, column) for name, column in series.items()}


def complete_rows(data: Frame, names: Names) -> np.ndarray:
    """The positions of the rows that `drop_missing=True` keeps."""
    missing = [_missing(read_series(data, name)) for name in as_names(names)]
    return np.flatnonzero(~np.any(missing, axis=0))


def take_rows(data: Frame, rows: np.ndarray) -> Frame:
    """The rows at these ascending positions, from either kind of frame."""
    if len(rows) == len(data):  # spare a large frame the copy
        return data
    return data.iloc[rows] if hasattr(data, "iloc") else data[rows]


def read_series(data: Frame, name: str) -> pl.Series:
    """One column of either kind of frame, as floats, booleans or text."""
    try:
        column = data.get_column(name) if isinstance(data, pl.DataFrame) else data[name]
    except (KeyError, TypeError, pl.exceptions.ColumnNotFoundError):
        raise unknown("column", name, data.columns) from None
    if not isinstance(column, pl.Series):
        if column.ndim > 1:
            raise ValueError(f"Several columns are named {name!r}; rename all but one.")
        if column.dtype.kind in "fiu":  # plain numbers can skip the trip through Arrow
            return pl.Series(column.to_numpy(dtype=float, na_value=np.nan))
        if column.dtype == "category":  # its labels may be numbers or intervals
            column = column.cat.rename_categories(str)
        try:
            column = pl.Series(pl.from_pandas(column))
        except (TypeError, ValueError):
            raise ValueError(f"Column {name!r} mixes types; make it all numbers or text.") from None
    if column.dtype.is_numeric() or column.dtype == pl.Null:
        return column if column.dtype == pl.Float64 else column.cast(pl.Float64)
    if column.dtype == pl.Boolean:
        return column
    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        return column.cast(pl.String)
    raise ValueError(f"Column {name!r} holds {column.dtype}; turn it into a number or a category.")


def _has_missing(column: pl.Series) -> bool:
    return column.has_nulls() or (
        column.dtype.is_float() and not np.isfinite(column.to_numpy()).all()
    )


def _missing(column: pl.Series) -> np.ndarray:
    present = (
        column.is_finite().fill_null(False) if column.dtype.is_float() else column.is_not_null()
    )
    return ~present.to_numpy()


def _column(name: str, column: pl.Series) -> Column:
    if column.dtype.is_float():
        return Column(name, column.to_numpy())
    codes = column.rank("dense").to_numpy().astype(np.int64) - 1
    return Column(name, codes, tuple(column.unique().sort()))
