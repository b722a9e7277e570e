"""The table in a grid of cells: which row is its header, and where the wanted columns are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from causalkit._errors import InputError, Option
from causalkit._names import unknown

Rows = Sequence[Sequence[str]]

TOP_ROWS = 60  # where the header is looked for: titles and notes seldom fill more than a page
INVISIBLE = "[\u200b\u200e\u200f\u2060\ufeff]"  # marks of no width, which come with pasted text
NUMBER = re.compile(r"\s*-?[\d.,]+\s*")  # with either decimal mark


class Cells(NamedTuple):
    """What a reader hands on: the wanted columns, with their own types or else as text.

    `row_names` holds the first column, where a row of totals has its name. `usual_decimal`
    is the decimal mark to expect if no cell tells. A workbook's column may mix numbers with text:
    `table` then has all of it as text, and `number_cells` has the numbers, with null for the text.
    """

    table: pl.DataFrame
    row_names: list[pl.Series]
    usual_decimal: str | None = "."
    number_cells: Mapping[str, pl.Series] = {}


def header_index(rows: Rows, wanted: list[str], header_row: int | None) -> int:
    """The first row with the most wanted names; of those, the first that is too full for a title.

    >>> header_index([["Orders", ""], ["", "region"], ["0", "BC"]], [], None)
    1
    """
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(
            "The file is empty where a header should be", "check that it is the right one."
        )
    if header_row is not None:
        if not 1 <= header_row <= len(rows):
            raise InputError(
                f"Rows 1 to {len(rows)} can be the header", "change ", Option("header_row"), "."
            )
        return header_row - 1
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    width = max(map(len, filled))

    def score(i: int) -> tuple[int, bool]:
        # pandas leaves the name of its index, the first column, empty.
        lacks_only_first = len(filled[i]) == width - 1 > 0 and not rows[i][0].strip()
        return count_named(rows[i], wanted), 2 * len(filled[i]) > width or lacks_only_first

    return max(range(len(rows)), key=score)


def count_named(row: Sequence[str], wanted: list[str]) -> int:
    """How many wanted names the row has. Any letter case counts, so that errors can offer it."""
    return len({_tidy(cell).casefold() for cell in row} & {_tidy(n).casefold() for n in wanted})


def column_places(
    header: Sequence[str], wanted: list[str], guessed: bool = False
) -> dict[str, int]:
    """Each wanted column's position. With none wanted, that of every column with a name.

    A header that was `guessed` may be the first row of a table that has none.
    """
    names = [_tidy(cell) for cell in header]
    counts = Counter(filter(None, names))
    mostly_numbers = 2 * sum(bool(NUMBER.fullmatch(name)) for name in names) > counts.total()
    if guessed and mostly_numbers and not count_named(header, wanted):
        raise InputError(
            "The table starts with numbers where the column names should be",
            "add a row of names, or pass ",
            Option("header_row"),
            " if it has one.",
        )
    for name in wanted or counts:
        if _tidy(name) not in counts:
            raise unknown("column", name, counts)
        if re.fullmatch(r"\^.*\$", name):
            raise InputError(f"Polars takes the name {name!r} for a pattern", "rename that column.")
        if counts[_tidy(name)] > 1:
            raise InputError(f"Several columns are named {name!r}", "rename all but one.")
    return {name: names.index(_tidy(name)) for name in wanted or counts}


def _tidy(name: str) -> str:
    words = re.sub(INVISIBLE, "", name).split()
    return unicodedata.normalize("NFC", " ".join(words).strip('"'))
