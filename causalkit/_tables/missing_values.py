"""Missing values: those that are marked, and the survey codes that nobody mentioned."""

import re

import numpy as np
import polars as pl

from causalkit._errors import InputError, Option

MARKERS = (
    *("", "NA", "N/A", "<NA>", "NaN", "NULL"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NULL!", "#NAME?", "#SPILL!"),  # Excel's
)

# What codebooks use for "refused", "does not know" and the like: 9, 98, 777, -1, -999, 99.9.
CODE = r"-?(9+[5-8]?|8+|7+|66+|9+\.9+)|-[1-6]"
FEWEST_OTHERS = 10  # among fewer rows, any value may stand apart
FAR = 3  # a gap of so many ranges, or of so many steps of a scale, is hardly chance
FEWEST_REPEATS = 5  # a long tail leaves single values past a gap, but not this many equal ones


def blank(column: pl.Series, markers: set[str]) -> pl.Series:
    """The column with null for each of the lower-case `markers`. As text too, -1 is -1.0.

    >>> blank(pl.Series([-1.0, -99.9, 3], dtype=pl.Float32), {"-1", "-99.9"}).to_list()
    [None, None, 3.0]
    """
    values = pl.Series(list(markers), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls()
    if column.dtype.is_numeric():
        # A column that was ever stored in 32 bits has -99.9 as -99.90000153.
        found = column.cast(pl.Float64).is_in([*values, *values.cast(pl.Float32)])
    elif column.dtype in (pl.String, pl.Categorical, pl.Enum):
        column = column.str.strip_chars() if column.dtype == pl.String else column
        # Text is not matched by value, as -1.000 may turn out to be in the thousands.
        spellings = [*markers, *map(str, values), *(f"{value:.15g}" for value in values)]
        found = column.cast(pl.String).str.to_lowercase().is_in(spellings)
    else:
        return column
    return pl.select(pl.when(~found).then(column)).to_series() if found.any() else column


def refuse_codes(table: pl.DataFrame, real: set[str]) -> None:
    """Surveys write 99 or -999 for "no answer". Read as an amount, that ruins an estimate."""
    for column in table.select(pl.selectors.numeric().cast(pl.Float64)):
        values = blank(column, real).filter(column.is_finite()).drop_nulls().to_numpy()
        if codes := _codes(values):
            value, it = (codes[0], "it is") if len(codes) == 1 else (codes, "they are")
            raise InputError(
                f"Column {column.name!r} has {', '.join(map(str, codes))}, far from the rest",
                "pass ",
                Option("missing", value),
                f" if {it} code for a missing value in every column, or ",
                Option("not_missing", value),
                f" if {it} real.",
            )


def _codes(values: np.ndarray) -> list[float]:
    """The values at either end that look like codes, and lie past a gap.

    The gap is measured against the ordinary values: from the least to the greatest of those that
    do not look like codes. So the 9 on a scale from 1 to 10 is ordinary.

    >>> _codes(np.array([*range(1, 11), 77, 88, 99, -999]))
    [-999, 77, 88, 99]
    """
    if not len(values) or not (_is_code(values.min()) or _is_code(values.max())):
        return []  # as for most columns, which are thus spared a sort
    levels = np.unique(values)
    low = next((v for v in levels if not _is_code(v)), np.inf)
    high = next((v for v in levels[::-1] if not _is_code(v)), -np.inf)
    ordinary = values[(low <= values) & (values <= high)]
    if low >= high or len(ordinary) < FEWEST_OTHERS:
        return []
    step = np.diff(np.unique(ordinary)).max()
    codes = []
    for edge, outwards in (low, levels[levels < low][::-1]), (high, levels[levels > high]):
        gaps = np.abs(np.diff(outwards, prepend=edge))
        repeats = np.isin(values, outwards).sum() >= FEWEST_REPEATS
        apart = (
            (gaps > FAR * (high - low))
            | (repeats & (gaps >= FAR * step))
            | ((outwards <= -99) & (low >= 0))  # the only negative values, however wide the range
        )
        codes += [_rounded(code) for code in outwards[np.logical_or.accumulate(apart)]]
    return sorted(codes)


def _is_code(value: float) -> bool:
    return bool(re.fullmatch(CODE, str(_rounded(value))))


def _rounded(value: float) -> float:
    """A number as a codebook has it: whole, or with the seven digits that 32 bits keep."""
    return int(value) if value % 1 == 0 else float(f"{value:.7g}")
