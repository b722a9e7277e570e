"""Rows of totals, which would pass for units and pull every estimate their way."""

import polars as pl

from causalkit._errors import InputError

SUMMARY = r"(?i)^\s*(grand |sub)?(total|sum|average|mean)s?:?\s*$"
SUBTOTAL = r"(?i)\b(sub)?totals?\b"  # as in "East Total"
FEWEST_TERMS = 10  # a sum of fewer may be matched by chance
VALUE = pl.all()  # of each column in turn


def refuse_totals(table: pl.DataFrame, row_names: list[pl.Series]) -> None:
    """Refuse a first or last row that is named a total or holds one, and a named subtotal.

    `row_names` are the columns in which such a name may stand.
    """
    numbers = table.select(pl.selectors.numeric().cast(pl.Float64).fill_nan(None))
    if numbers.is_empty():
        return
    # Notes may follow the table, so it ends with the last row that holds a number. A total may
    # have an average and a count below it.
    rows = numbers.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
    ends = [*rows.tail(3), *rows.head(1)]
    for names in row_names:
        if names.dtype in (pl.String, pl.Categorical, pl.Enum):
            _refuse_named(numbers, names.cast(pl.String), ends)
    _refuse_summed(numbers, ends)


def _refuse_named(numbers: pl.DataFrame, names: pl.Series, ends: list[int]) -> None:
    for row in ends:
        # A name that repeats is a label, like any other.
        if names[[row]].str.contains(SUMMARY).item() and (names == names[row]).sum() == 1:
            raise _error(row, f"is a row named {names[row]!r}")
    marked = names.str.contains(SUBTOTAL).fill_null(False)
    if marked.any():
        block = marked.shift(fill_value=False).cum_sum()  # each ends with a marked row
        is_sum = _is_half(VALUE, VALUE.sum().over(block)) & ((VALUE != 0).sum().over(block) > 2)
        for row in (marked & numbers.select(pl.any_horizontal(is_sum)).to_series()).arg_true():
            raise _error(row, "holds the sum of the rows above it")


def _refuse_summed(numbers: pl.DataFrame, ends: list[int]) -> None:
    is_sum = _is_half(VALUE.gather(ends), VALUE.sum()) & ((VALUE != 0).sum() > FEWEST_TERMS)
    # Negative values cancel, so their sum may match a row by chance, though not in every column.
    varied = VALUE.head(10 * FEWEST_TERMS).n_unique() > FEWEST_TERMS
    all_match = pl.all_horizontal(is_sum & varied) & (numbers.width > 1)
    for found in numbers.select(is_sum & ((VALUE >= 0).all() | all_match)):
        if found.any():
            raise _error(ends[found.arg_true()[0]], f"holds the sum of column {found.name!r}")


def _is_half(value: pl.Expr, total: pl.Expr) -> pl.Expr:
    """A value that is the sum of the others is half the sum of all, to the digits of 32 bits."""
    return (value * 2 / total - 1).abs() < 1e-6


def _error(row: int, what: str) -> InputError:
    return InputError(
        f"Data row {row + 1:,} {what}, and would count as one more unit",
        "delete every row of totals or averages.",
    )
