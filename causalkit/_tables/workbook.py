"""Excel and OpenDocument workbooks."""

import logging
from pathlib import Path

import fastexcel
import polars as pl

from causalkit._names import listing, unknown
from causalkit._tables.grid import (
    TOP_ROWS,
    Rows,
    column_places,
    count_named,
    filled_rows,
    header_index,
)

# These would warn on stderr about each empty column and chart sheet.
for library in "fastexcel", "calamine":
    logging.getLogger(library).addHandler(logging.NullHandler())


def read_sheet(
    path: Path, wanted: list[str], sheet: str | int | None, header_row: int | None
) -> tuple[pl.DataFrame, pl.Series]:
    """The wanted columns, and the cells of the first column."""

    def top_of(name: str) -> Rows:
        # Without skip_rows, blank rows at the top would not be counted.
        top = book.load_sheet(name, header_row=None, skip_rows=0, n_rows=TOP_ROWS, dtypes="string")
        return top.to_polars().fill_null("").rows()

    try:
        book = fastexcel.read_excel(path)
        tops = {name: top_of(name) for name in _sheets(book.sheet_names, sheet)}
        name = _only_sheet(path, tops, wanted)
        start = header_index(tops[name], wanted, header_row)
        places = column_places(tops[name][start], wanted)
        body = book.load_sheet(name, header_row=None, skip_rows=start + 1, schema_sample_rows=None)
        cells = body.to_polars().lazy()
    except fastexcel.FastExcelError:
        raise ValueError(
            f"{path.name} is not a readable workbook; save it again without a password, or as CSV."
        ) from None
    return filled_rows(cells, places)


def _sheets(names: list[str], sheet: str | int | None) -> list[str]:
    if sheet is None:
        return names
    by_name = {str(i): name for i, name in enumerate(names, 1)} | {name: name for name in names}
    if str(sheet) not in by_name:
        raise unknown("sheet", sheet, names)
    return [by_name[str(sheet)]]


def _only_sheet(path: Path, tops: dict[str, Rows], wanted: list[str]) -> str:
    found = {
        name: max(count_named(row, wanted) for row in top) for name, top in tops.items() if top
    }
    best = [name for name, count in found.items() if count == max(found.values())]
    if not best:
        raise ValueError(f"{path.name} has no cells to read; check the file and the sheet.")
    if len(best) > 1:
        raise ValueError(
            f"{path.name} has tables in sheets {listing(best)}; pick one, as in sheet={best[0]!r}."
        )
    return best[0]
