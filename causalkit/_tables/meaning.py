"""What cells mean for a study. Every table passes through here once, from a file or a frame."""

import polars as pl

from causalkit._errors import InputError, Option
from causalkit._names import Names, as_names, unknown
from causalkit._tables import missing_values, numbers, totals
from causalkit._tables.grid import INVISIBLE, Cells

FEW_LABELS = 50  # among more, such as ids or free text, two may differ by letter case on purpose

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE_OR_TIME = (
    r"(?i)^([a-z]+, |[a-z]{3} )?("  # perhaps a weekday
    r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d"  # 5.1.24, 2024-01-05, 2024/1/5
    rf"|\d{{1,4}}(st|nd|rd|th|\.)?[-/ ]?{MONTH}[-/ ,]*\d{{2,4}}"  # 05-Jan-24, 05JAN2024
    rf"|{MONTH}[-/ ]\d\d?(st|nd|rd|th)?[-/ ,]+\d{{2,4}}"  # January 5, 2024
    r"|\d+:\d\d"  # 9:30
    r")([ T:,].*)?$"
)


def interpret(
    cells: Cells,
    categories: list[str],
    missing: Names = (),
    not_missing: Names = (),
    decimal: str | None = None,
) -> pl.DataFrame:
    """Numbers, booleans and tidy labels, with null for what is missing.

    What would mislead an estimate is an error. The options are those of `read_table`.
    """
    if decimal not in (None, *numbers.THOUSANDS):
        advice = "pass ", Option("decimal", "."), " or ", Option("decimal", ","), "."
        raise InputError(f"{decimal!r} is no decimal mark", *advice)
    for name in categories:
        if name not in cells.table.columns:
            raise unknown("column", name, cells.table.columns)
    real = {str(value).lower() for value in as_names(not_missing)}
    markers = {str(m).lower() for m in [*missing_values.MARKERS, *as_names(missing)]} - real
    # Markers go first by their spelling, since "NA" is no number. Then they go by value.
    columns = {column.name: missing_values.blank(column, markers) for column in cells.table}
    text = [c for c in columns.values() if c.dtype == pl.String and c.name not in categories]
    columns |= numbers.parse(text, cells, decimal)
    labels = {c.name: _labels(c, decimal) for c in text if columns[c.name].dtype == pl.String}
    columns |= labels | {name: as_labels(columns[name]) for name in categories}
    table = pl.DataFrame([missing_values.blank(column, markers) for column in columns.values()])
    totals.refuse_totals(table, [*cells.row_names, *labels.values()])
    missing_values.refuse_codes(table, real)
    return table


def as_labels(column: pl.Series) -> pl.Series:
    """Codes, dates or text as tidy labels, with 2 and 2.0 spelt alike.

    >>> as_labels(pl.Series([2.0, 2.5, float("nan")])).to_list()
    ['2', '2.5', None]
    """
    column = column.fill_nan(None) if column.dtype.is_float() else column
    try:
        text = column.dt.to_string() if column.dtype == pl.Duration else column.cast(pl.String)
    except pl.exceptions.PolarsError:
        raise InputError(
            f"Column {column.name!r} holds {column.dtype}", "turn it into numbers or text."
        ) from None
    return _tidy(text).str.replace(r"^(-?\d+)\.0+$", "$1")


def holds_dates(column: pl.Series) -> bool:
    """Whether the column is dates or times, or text that mostly spells them.

    >>> holds_dates(pl.Series(["05-Jan-24"])), holds_dates(pl.Series(["May 2024"]))
    (True, False)
    """
    if column.dtype != pl.String:
        return column.dtype.is_temporal()
    return 2 * column.str.contains(DATE_OR_TIME).sum() > column.count()


def _labels(text: pl.Series, decimal: str | None) -> pl.Series:
    """Booleans or labels, unless the column is numbers gone wrong, or spells a label two ways."""
    text = _tidy(text)
    labels = text.drop_nulls().unique(maintain_order=True)
    if labels.str.to_lowercase().is_in(["true", "false"]).all():
        return text.str.to_lowercase() == "true"
    if not holds_dates(labels):  # 5.1.2024 looks like a number
        numbers.refuse_amounts(text, decimal)
    twins = labels.filter(labels.str.to_lowercase().is_duplicated())
    if len(labels) <= FEW_LABELS and len(twins):
        first, second, *_ = twins.filter(twins.str.to_lowercase() == twins[0].lower())
        raise InputError(
            f"Column {text.name!r} has both {first!r} and {second!r}",
            "spell them alike, or pass ",
            Option("categories", text.name),
            " if they differ.",
        )
    return text


def _tidy(text: pl.Series) -> pl.Series:
    """Labels that look the same are the same."""
    text = text.str.replace_all(INVISIBLE, "").str.replace_all(r"\s\s+|[^\S ]", " ")
    return text.str.strip_chars().str.normalize("NFC")
