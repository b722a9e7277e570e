"""Excel and OpenDocument workbooks, by python-calamine, which keeps the type of each cell."""

import re
import zipfile
import zlib
from datetime import date, datetime
from itertools import islice
from pathlib import Path

import polars as pl
import python_calamine as calamine

from causalkit._errors import InputError, Option
from causalkit._names import listing, unknown
from causalkit._tables import grid

MOST_EMPTY_CELLS = 10_000_000  # calamine spends 32 bytes on each, and aborts if memory runs out


def read(
    path: Path, wanted: list[str], *, sheet: str | int | None, header_row: int | None, **_: object
) -> grid.Cells:
    """The wanted columns of one sheet. A cell that holds an error, such as #N/A, comes as empty."""
    page = _find_sheet(path, sheet, wanted)
    top = _top_rows(page)
    start = grid.header_index(top, wanted, header_row)
    # A stray cell to the right of the last name makes no row.
    width = max((i for i, name in enumerate(top[start], 1) if name.strip()), default=0)
    body = (row[:width] for row in islice(page.iter_rows(empty_as_none=True), start + 1, None))
    rows = [row for row in body if any(_text(cell).strip() for cell in row)]
    columns, number_cells = {}, {}
    for name, place in grid.column_places(top[start], wanted).items():
        cells = [row[place] for row in rows]
        numbers = pl.Series(
            [c if type(c) in (int, float) else None for c in cells], dtype=pl.Float64
        )
        types = set(map(type, cells)) - {type(None)}
        if len(types) == 1 or types == {date, datetime}:  # midnight comes as a plain date
            columns[name] = pl.Series(cells, strict=False)
        else:
            columns[name], number_cells[name] = (
                pl.Series(map(_text, cells), dtype=pl.String),
                numbers,
            )
    row_names = pl.Series([_text(row[0]) for row in rows])
    return grid.Cells(pl.DataFrame(columns), [row_names], number_cells=number_cells)


def _find_sheet(path: Path, sheet: str | int | None, wanted: list[str]) -> calamine.CalamineSheet:
    """The sheet with this name or number, or else the only one with the most wanted names."""
    try:
        if zipfile.is_zipfile(path):
            _refuse_stray_cell(path)
        with calamine.load_workbook(path) as book:
            names = book.sheet_names
            known = {str(i): name for i, name in enumerate(names, 1)} | {n: n for n in names}
            if sheet is not None and str(sheet) not in known:
                raise unknown("sheet", sheet, names)
            names = names if sheet is None else [known[str(sheet)]]
            pages = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path.name} is not a readable workbook ({error})",
            "save it again without a password, or as CSV.",
        ) from None
    found = {
        page: max((grid.count_named(row, wanted) for row in _top_rows(page)), default=-1)
        for page in pages
    }
    best = [page for page, count in found.items() if count == max(found.values())]
    if len(best) > 1 and best[0].height:
        raise InputError(
            f"{path.name} has tables in sheets {listing(page.name for page in best)}",
            "pick one, as in ",
            Option("sheet", best[0].name),
            ".",
        )
    return best[0]


def _refuse_stray_cell(path: Path) -> None:
    """Calamine fills the rectangle up to a sheet's last cell, which an .xlsx file states first."""
    with zipfile.ZipFile(path) as book:
        for part in book.infolist():
            top = book.open(part).read(2048).decode("latin-1")
            if corner := re.search(r'dimension ref="\w+:([A-Z]+)(\d+)"', top):
                width = sum((ord(c) - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                # A sheet with fewer bytes than cells is nearly empty.
                if width * int(corner[2]) > max(MOST_EMPTY_CELLS, part.file_size):
                    raise InputError(
                        f"{path.name} has a stray cell as far out as {corner[1]}{corner[2]}",
                        "delete the rows and columns past the table, or save the sheet as CSV.",
                    )


def _top_rows(page: calamine.CalamineSheet) -> grid.Rows:
    return [[_text(cell) for cell in row] for row in islice(page.iter_rows(), grid.TOP_ROWS)]


def _text(cell: object) -> str:
    """A cell as the sheet shows it: the year 2024 is stored as 2024.0."""
    text = "" if cell is None else str(cell)
    return text.removesuffix(".0") if isinstance(cell, float) else text
