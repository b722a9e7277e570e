"""Rows of totals, which would pass for units and pull every estimate their way."""

from collections.abc import Collection

import polars as pl

SUMMARY = r"(?i)^\s*(grand |sub)?(total|sum|average|mean)s?:?\s*$"
SUBTOTAL = r"(?i)\b(sub)?totals?\b"  # as in "East Total"
FEWEST_TERMS = 10  # a sum of fewer may be matched by chance


def refuse_totals(table: pl.DataFrame, first_cells: pl.Series, categories: Collection[str]) -> None:
    """`first_cells` is the file's first column, which names the rows even if it was not read."""
    numbers = table.select(pl.selectors.numeric().cast(pl.Float64))
    if not numbers.width:
        return
    # Notes may follow the table, so it ends with the last row that holds a number.
    rows = numbers.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
    ends = [*rows.tail(3), *rows.head(1)]
    labels = [c for c in table if c.dtype == pl.String and c.name not in categories]
    for names in [first_cells, *labels] if len(first_cells) else labels:
        _refuse_named(names, ends)
        _refuse_subtotals(numbers, names)
    _refuse_summed(numbers, ends)


def _refuse_named(names: pl.Series, ends: list[int]) -> None:
    for row in ends:
        # A name that repeats is a label, like any other.
        if names[[row]].str.contains(SUMMARY).item() and (names == names[row]).sum() == 1:
            raise _error(row, f"is a row named {names[row]!r}")


def _refuse_subtotals(numbers: pl.DataFrame, names: pl.Series) -> None:
    marked = names.str.contains(SUBTOTAL).fill_null(False)
    if not marked.any():
        return
    block = marked.shift(fill_value=False).cum_sum()  # each ends with a marked row
    value = pl.all()
    is_sum = _is_half(value, value.sum().over(block)) & ((value != 0).sum().over(block) > 2)
    found = marked & numbers.select(pl.any_horizontal(is_sum)).to_series()
    if found.any():
        raise _error(found.arg_true()[0], "holds the sum of the rows above it")


def _refuse_summed(numbers: pl.DataFrame, ends: list[int]) -> None:
    value = pl.all()
    telling = ((value > 0).sum() > FEWEST_TERMS) & (value >= 0).all()
    for found in numbers.select(_is_half(value.gather(ends), value.sum()) & telling):
        if found.any():
            raise _error(ends[found.arg_true()[0]], f"holds the sum of column {found.name!r}")


def _is_half(value: pl.Expr, total: pl.Expr) -> pl.Expr:
    """A value that is the sum of the others is half the sum of all."""
    return (value * 2 / total - 1).abs() < 1e-6


def _error(row: int, what: str) -> ValueError:
    return ValueError(
        f"Data row {row + 1:,} {what}, and would count as one more unit; delete every row of "
        "totals or averages."
    )
