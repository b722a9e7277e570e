"""From text to numbers, without guessing."""

import polars as pl

from causalkit._errors import InputError, Option
from causalkit._tables.grid import Cells

THOUSANDS = {".": ",", ",": "."}  # the mark between thousands that goes with each decimal mark

# An amount is one number, perhaps with a currency, brackets or a unit: "$1,200", "(3.5)", "70 kg".
CURRENCY = r"[A-Z]{3} |[A-Z]{1,2}\$|(?i:kr|rs|rp|fr)\.? "
UNIT = r"\D{0,12}|\D{0,10}m[23]|\D+ per \D+"
AMOUNT = rf"^(?:{CURRENCY})?[^\p{{L}}\d]{{0,3}}\d[\d.,'\s]*(?:[eE][+-]?\d+)?(?:{UNIT})$"
# These only look like one: "1st class", "1 = Poor", and a grade such as "ASA 1".
NUMBERED_LABEL = r"(?i)^\d+(?:(?:st|nd|rd|th)\b|\s*[-–=:.)]\s*\p{L})|^[a-z]{3} \d[a-z]?$"


def parse(texts: list[pl.Series], cells: Cells, decimal: str | None) -> dict[str, pl.Series]:
    """Those of the text columns in which every cell is a number, as numbers."""
    readings = {text.name: _readings(text, decimal, cells) for text in texts}
    # A column that can be read in just one way shows which mark the file uses.
    shown = {mark for ways in readings.values() if len(ways) == 1 for mark in ways}
    return {
        text.name: _one_reading(text, readings[text.name], shown, cells.usual_decimal)
        for text in texts
        if readings[text.name]
    }


def _readings(text: pl.Series, decimal: str | None, cells: Cells) -> dict[str, pl.Series]:
    """The column as numbers, under each decimal mark with which every cell is one."""
    stored = cells.number_cells.get(text.name)  # which are numbers whatever the decimal mark
    typed = text if stored is None else text.set(stored.is_not_null(), None)
    head = typed.head(100)  # a few cells rule out most readings, and cheaply
    marks = [mark for mark in decimal or THOUSANDS if _numbers(head, mark).count() == head.count()]
    ways = {mark: _numbers(typed, mark) for mark in marks}
    return {
        mark: numbers if stored is None else numbers.fill_null(stored)
        for mark, numbers in ways.items()
        if numbers.count() == typed.count()
    }


def _numbers(text: pl.Series, decimal: str) -> pl.Series:
    """Null where a cell is no number. Marks between thousands must be three digits apart."""
    plain = text.cast(pl.Int64, strict=False)
    if plain.count() < text.count() and decimal == ".":
        plain = text.cast(pl.Float64, strict=False)
    if plain.count() == text.count():
        return plain
    grouping = rf"[{THOUSANDS[decimal]}'’\s]"
    whole = rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:{grouping}[0-9]{{3}})+)"
    number = rf"(?i)^[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?(?:e[-+]?[0-9]+)?|inf)$"
    digits = text.str.replace_all(grouping, "").str.replace_many([",", "−"], [".", "-"])
    fits = text.str.contains(number).fill_null(False)
    return digits.cast(pl.Float64, strict=False).set(~fits, None)


def _one_reading(
    text: pl.Series, ways: dict[str, pl.Series], shown: set[str], usual: str | None
) -> pl.Series:
    """'1.234' has two readings. It is a decimal if the file writes its decimals so.

    Other columns may have `shown` the file's mark. Failing that it is the `usual` one, but not
    beside a number like 908: whoever writes three decimals every time would write 908.000.
    """
    first, *others = ways.values()
    if not others or not (differs := first != others[0]).any():
        return first
    cell = text.filter(differs)[0]
    mark = "," if "," in cell else "."
    beside_whole_numbers = (first.filter(~differs) != 0).any()
    if shown == {mark} or (not shown and mark == usual and not beside_whole_numbers):
        return ways[mark]
    raise InputError(
        f"In column {text.name!r}, {cell!r} may be a decimal or a number in the thousands",
        "pass ",
        Option("decimal", mark),
        " for the first or ",
        Option("decimal", THOUSANDS[mark]),
        " for the second.",
    )


def refuse_amounts(text: pl.Series, decimal: str | None) -> None:
    """Text is no labels if half of its cells, or of the different ones, are amounts.

    One "?" or "70 kg" among weights would otherwise make each weight a category.
    """
    amounts = text.filter(text.str.contains(AMOUNT) & ~text.str.contains(NUMBERED_LABEL))
    if 2 * len(amounts) < text.count() and 2 * amounts.n_unique() < text.drop_nulls().n_unique():
        return
    numbers = max((_numbers(text, mark) for mark in decimal or THOUSANDS), key=pl.Series.count)
    wrong = numbers.is_null() & text.is_not_null()
    # A word is shown first, as the other cells may only have the other decimal mark.
    row, *_ = *(wrong & ~text.str.contains(r"\d")).arg_true().head(1), wrong.arg_true()[0]
    cell = text[row]
    if cell == text.name:
        raise InputError(f"Data row {row + 1:,} repeats the header", "delete it.")
    advice: list[str | Option]
    if decimal and _numbers(text, THOUSANDS[decimal]).count() == text.count():
        advice = ["pass ", Option("decimal", THOUSANDS[decimal])]
    elif any(letter.isdigit() for letter in cell):
        advice = ["leave only the number in such cells, with any minus sign in front"]
    else:
        advice = ["correct it, pass ", Option("missing", cell), " if it marks a missing value"]
    raise InputError(
        f"Column {text.name!r} looks like numbers, but data row {row + 1:,} has {cell[:60]!r}",
        *advice,
        ", or pass ",
        Option("categories", text.name),
        " if the column holds labels.",
    )
