"""Find the table in a grid of cells: its header, its columns and its rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import polars as pl

from causalkit._names import unknown

Rows = Sequence[Sequence[str]]

TOP_ROWS = 60  # where the header is looked for
INVISIBLE = "[\u200b\u200e\u200f\u2060\ufeff]"  # marks of no width, which come with pasted text


def header_index(
    rows: Rows, wanted: list[str], header_row: int | None, *, checked: bool = True
) -> int:
    """The first row with the most wanted names; failing that, the first one over half full."""
    if header_row is not None:
        if not 1 <= header_row <= len(rows):
            raise ValueError(f"Rows 1 to {len(rows)} can be the header; change header_row=.")
        return header_row - 1
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    scores = [
        (count_named(row, wanted), 2 * n > max(filled)) for row, n in zip(rows, filled, strict=True)
    ]
    index = scores.index(max(scores))
    numbers = sum(bool(re.fullmatch(r"\s*-?[\d.,]+\s*", cell)) for cell in rows[index])
    if checked and 2 * numbers > filled[index] and not count_named(rows[index], wanted):
        raise ValueError(
            "The table starts with numbers where the column names should be; add a row of "
            "names, or pass header_row= if it has one."
        )
    return index


def count_named(row: Sequence[str], wanted: list[str]) -> int:
    return len({_tidy(cell).casefold() for cell in row} & {_tidy(n).casefold() for n in wanted})


def _tidy(name: str) -> str:
    words = re.sub(INVISIBLE, "", name).split()
    return unicodedata.normalize("NFC", " ".join(words).strip('"'))


def column_places(header: Sequence[str], wanted: list[str]) -> dict[str, int]:
    """Each wanted column's position. With none wanted, that of every column with a name."""
    names = [_tidy(cell) for cell in header]
    counts = Counter(filter(None, names))
    for name in wanted or counts:
        if _tidy(name) not in counts:
            raise unknown("column", name, counts)
        if re.fullmatch(r"\^.*\$", name):
            raise ValueError(f"Polars takes the name {name!r} for a pattern; rename that column.")
        if counts[_tidy(name)] > 1:
            raise ValueError(f"Several columns are named {name!r}; rename all but one.")
    return {name: names.index(_tidy(name)) for name in wanted or counts}


def filled_rows(cells: pl.LazyFrame, places: dict[str, int]) -> tuple[pl.DataFrame, pl.Series]:
    """The columns at `places`, and the first column as text, without blank rows."""
    table = cells.select(
        pl.nth(i).alias(str(k)) for k, i in enumerate([0, *places.values()])
    ).collect()
    filled = pl.any_horizontal(is_filled(pl.all()))
    if not table.select(filled.all()).item():  # only now are the other columns worth a look
        table = table.filter(cells.select(filled).collect(engine="streaming").to_series())
    first, *columns = table
    return pl.DataFrame(dict(zip(places, columns, strict=True))), first.cast(pl.String)


def is_filled(cells: pl.Expr) -> pl.Expr:
    return (cells.cast(pl.String).str.strip_chars() != "").fill_null(False)
