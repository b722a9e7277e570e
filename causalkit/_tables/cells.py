"""From the text in a table's cells to numbers, booleans and labels, without guessing."""

import re
from collections.abc import Collection, Set

import polars as pl

from causalkit._tables.grid import INVISIBLE

EXCEL_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NULL!", "#NAME?", "#SPILL!")
MISSING = ("NA", "N/A", "<NA>", "NaN", "NULL", *EXCEL_ERRORS)
GROUPING = {".": ",", ",": "."}  # the mark between thousands that goes with each decimal mark

# One number, perhaps with a currency, brackets or a unit: "$1,200", "(3.5)", "70 kg".
CURRENCY = r"[A-Z]{3} |[A-Z]{1,2}\$|(?i:kr|rs|rp|fr)\.? "
UNIT = r"\D{0,12}|\D{0,10}m[23]|\D+ per \D+"
AMOUNT = rf"^(?:{CURRENCY})?[^\p{{L}}\d]{{0,3}}\d[\d.,'\s]*(?:[eE][+-]?\d+)?(?:{UNIT})$"
FEW_LABELS = 50
FEWEST_OTHERS = 10  # among fewer, any value may stand apart


def interpret(
    table: pl.DataFrame,
    *,
    decimal: str | None,
    usual_decimal: str | None,
    categories: Collection[str],
    missing: Collection[str],
) -> pl.DataFrame:
    """Give each text column its type. `usual_decimal` is the mark to expect if nothing tells."""
    columns = {c.name: _without_markers(c, missing) for c in table}
    text = [c for c in columns.values() if c.dtype == pl.String and c.name not in categories]
    readings = {c.name: _readings(c, decimal) for c in text}
    # A column that can be read in just one way shows which mark the file uses.
    marks = {mark for ways in readings.values() if len(ways) == 1 for mark in ways}
    for column in text:
        if ways := readings[column.name]:
            columns[column.name] = _one_reading(column, ways, marks or {usual_decimal})
        else:
            columns[column.name] = _labels(column, decimal)
    for name in categories:
        columns[name] = as_labels(columns[name])
    return pl.DataFrame(columns)


def as_labels(column: pl.Series) -> pl.Series:
    """Codes or dates as text, with 2 and 2.0 spelt alike."""
    try:
        text = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)
    except pl.exceptions.PolarsError:
        raise ValueError(
            f"Column {column.name!r} holds {column.dtype}; turn it into numbers or text."
        ) from None
    return _tidy(text).str.replace(r"^(-?\d+)\.0+$", "$1")


def refuse_missing_codes(table: pl.DataFrame, real: Collection[str]) -> None:
    """Surveys write 99 or -999 for "no answer". Far from every other value, that is suspect."""
    for column in table.select(pl.selectors.numeric().cast(pl.Float64).fill_nan(None)):
        for code in column.drop_nulls().min(), column.drop_nulls().max():
            text = str(code).removesuffix(".0")
            if re.fullmatch("-?9+", text) and text not in real and _stands_apart(column, text):
                raise ValueError(
                    f"In column {column.name!r}, {text} lies far from every other value; pass "
                    f"missing={text} if it marks a missing value wherever it occurs, or "
                    f"not_missing={text} if it is real."
                )


def _stands_apart(column: pl.Series, code: str) -> bool:
    value = float(code)
    others = column.filter(column != value).to_numpy()
    if len(others) < FEWEST_OTHERS:
        return False
    low, high = others.min(), others.max()
    only_negative = value <= -99 and low >= 0
    return only_negative or 0 < 3 * (high - low) < max(low - value, value - high)


def _tidy(text: pl.Series) -> pl.Series:
    """Labels that look the same are the same."""
    text = text.str.replace_all(INVISIBLE, "").str.replace_all(r"\s\s+|[^\S ]", " ")
    return text.str.strip_chars().str.normalize("NFC")


def _without_markers(column: pl.Series, missing: Collection[str]) -> pl.Series:
    if column.dtype == pl.String:
        column = column.str.strip_chars()
        gaps = column.str.to_lowercase().is_in(["", *missing])
    elif column.dtype.is_numeric():
        codes = pl.Series(list(missing), dtype=pl.String).cast(pl.Float64, strict=False)
        gaps = column.cast(pl.Float64).is_in(codes.drop_nulls().to_list())
    else:
        return column
    return column.set(gaps.fill_null(False), None) if gaps.any() else column


def _readings(text: pl.Series, decimal: str | None) -> dict[str, pl.Series]:
    """The column as numbers, under each decimal mark with which every cell is one."""
    marks = [
        mark
        for mark in decimal or GROUPING
        if all(_numbers(part, mark).count() == part.count() for part in (text[:100], text))
    ]
    return {mark: _numbers(text, mark) for mark in marks}


def _numbers(text: pl.Series, decimal: str) -> pl.Series:
    """Null where a cell is no number. Marks between thousands must be three digits apart."""
    plain = text.cast(pl.Int64, strict=False)
    if plain.count() < text.count() and decimal == ".":
        plain = text.cast(pl.Float64, strict=False)
    if plain.count() == text.count():
        return plain
    grouping = rf"[{GROUPING[decimal]}'’\s]"
    whole = rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:{grouping}[0-9]{{3}})+)"
    number = rf"(?i)^[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?(?:e[-+]?[0-9]+)?|inf)$"
    digits = text.str.replace_all(grouping, "").str.replace_many([",", "−"], [".", "-"])
    fits = text.str.contains(number).fill_null(False)
    return digits.cast(pl.Float64, strict=False).set(~fits, None)


def _one_reading(text: pl.Series, ways: dict[str, pl.Series], marks: Set[str | None]) -> pl.Series:
    """'1,234' has two readings. It is a decimal if the file is known to write decimals so."""
    first, *others = ways.values()
    if not others or not (differs := first != others[0]).any():
        return first
    cell = text.filter(differs)[0]
    mark = "," if "," in cell else "."
    if marks == {mark}:
        return ways[mark]
    raise ValueError(
        f"In column {text.name!r}, {cell!r} may be a decimal or a number in the thousands; "
        f"pass decimal={mark!r} for the first or decimal={GROUPING[mark]!r} for the second."
    )


def _labels(text: pl.Series, decimal: str | None) -> pl.Series:
    """Booleans or labels, unless the column is numbers gone wrong."""
    text = _tidy(text)
    labels = text.drop_nulls().unique(maintain_order=True)
    if labels.str.to_lowercase().is_in(["true", "false"]).all():
        return text.str.to_lowercase() == "true"
    if any(2 * part.str.contains(AMOUNT).sum() >= part.count() for part in (labels, text)):
        raise _not_numbers(text, decimal)
    twins = labels.filter(labels.str.to_lowercase().is_duplicated())
    if len(labels) <= FEW_LABELS and len(twins):
        first, second, *_ = twins.filter(twins.str.to_lowercase() == twins[0].lower())
        raise ValueError(
            f"Column {text.name!r} has both {first!r} and {second!r}; spell them alike, or pass "
            f"categories={text.name!r} if they differ."
        )
    return text


def _not_numbers(text: pl.Series, decimal: str | None) -> ValueError:
    numbers = max((_numbers(text, mark) for mark in decimal or GROUPING), key=pl.Series.count)
    row = (numbers.is_null() & text.is_not_null()).arg_true()[0]
    cell = text[row]
    if cell == text.name:
        return ValueError(f"Data row {row + 1:,} repeats the header; delete it.")
    if decimal and _readings(text, GROUPING[decimal]):
        advice = f"pass decimal={GROUPING[decimal]!r}"
    elif any(letter.isdigit() for letter in cell):
        advice = "leave only the number in such cells, with any minus sign in front"
    else:
        advice = f"correct it, pass missing={cell!r} if it marks a missing value"
    return ValueError(
        f"Column {text.name!r} looks like numbers, but data row {row + 1:,} has {cell[:60]!r}; "
        f"{advice}, or pass categories={text.name!r} if the column holds labels."
    )
