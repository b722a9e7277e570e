"""Excel and OpenDocument workbooks, by python-calamine, which keeps the type of each cell."""

import re
import zipfile
import zlib
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import python_calamine as calamine

from causalkit._errors import InputError, Option
from causalkit._names import listing, unknown
from causalkit._tables import grid

MOST_EMPTY_CELLS = 10_000_000  # calamine spends 32 bytes on each, and aborts if memory runs out
FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*>(?!</)')  # as in <c r="B7"><v>1</v></c>


def read(
    path: Path, wanted: list[str], sheet: str | int | None, header_row: int | None
) -> grid.Cells:
    """The wanted columns of one sheet. A cell that holds an error, such as #N/A, comes as empty."""
    try:
        page = _best_sheet(path, _load_sheets(path, sheet), wanted)
    except calamine.CalamineError as error:
        raise InputError(
            f"{path.name} is not a readable workbook ({error})",
            "save it again without a password, or as CSV.",
        ) from None
    top = _top_rows(page)
    start = grid.header_index(top, wanted, header_row)
    # A stray cell to the right of the last name makes no row.
    width = max((i for i, name in enumerate(top[start], 1) if name.strip()), default=0)
    body = (row[:width] for row in islice(page.iter_rows(empty_as_none=True), start + 1, None))
    rows = [row for row in body if any(_text(cell).strip() for cell in row)]
    columns, number_cells = {}, {}
    for name, place in grid.column_places(top[start], wanted, guessed=header_row is None).items():
        cells = [row[place] for row in rows]
        types = set(map(type, cells)) - {type(None)}
        if len(types) == 1 or types == {date, datetime}:  # midnight comes as a plain date
            columns[name] = pl.Series(cells, strict=False)
        else:
            columns[name] = pl.Series(map(_text, cells), dtype=pl.String)
            number_cells[name] = pl.Series(
                [cell if type(cell) in (int, float) else None for cell in cells], dtype=pl.Float64
            )
    row_names = pl.Series([_text(row[0]) for row in rows])
    return grid.Cells(pl.DataFrame(columns), [row_names], number_cells=number_cells)


def _load_sheets(path: Path, sheet: str | int | None) -> list[calamine.CalamineSheet]:
    """The sheet with this name or number, or else all of them."""
    with calamine.load_workbook(path) as book:
        names = book.sheet_names
        known = {str(i): name for i, name in enumerate(names, 1)} | {name: name for name in names}
        if sheet is not None and str(sheet) not in known:
            raise unknown("sheet", sheet, names)
        names = names if sheet is None else [known[str(sheet)]]
        for name in names:
            _refuse_stray_cell(name, _sheet_xml(path, name))
        return [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]


def _best_sheet(
    path: Path, pages: list[calamine.CalamineSheet], wanted: list[str]
) -> calamine.CalamineSheet:
    """The only sheet with the most wanted names in one row."""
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


def _sheet_xml(path: Path, name: str) -> bytes:
    """An .xlsx file is a zip archive, with a link from each sheet's name to its XML.

    Any other file gives nothing, and is left for calamine to read or refuse.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            tabs = ElementTree.XML(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
            ids = {tab.get("name"): id_ for tab in tabs for key, id_ in tab.items() if "}id" in key}
            links = ElementTree.XML(archive.read("xl/_rels/workbook.xml.rels"))
            targets = {link.get("Id"): link.attrib["Target"] for link in links}
            return archive.read("xl/" + targets[ids[name]].removeprefix("/xl/"))
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError):
        return b""


def _refuse_stray_cell(name: str, xml: bytes) -> None:
    """Calamine fills the rectangle up to the furthest cell, whatever size the sheet states."""
    last_rows = {cell[1].decode(): int(cell[2]) for cell in FILLED_CELL.finditer(xml)}
    column = max(last_rows, key=lambda letters: (len(letters), letters), default="")
    row = max(last_rows.values(), default=0)
    width = sum((ord(letter) - 64) * 26**i for i, letter in enumerate(reversed(column)))
    if width * row > max(MOST_EMPTY_CELLS, len(xml)):  # fewer bytes than cells: nearly empty
        raise InputError(
            f"Sheet {name!r} has a stray cell as far out as {column}{row}",
            "delete the rows and columns past its table, or pick another with ",
            Option("sheet"),
            ".",
        )


def _top_rows(page: calamine.CalamineSheet) -> grid.Rows:
    return [[_text(cell) for cell in row] for row in islice(page.iter_rows(), grid.TOP_ROWS)]


def _text(cell: object) -> str:
    """A cell as the sheet shows it: the year 2024 is stored as 2024.0."""
    text = "" if cell is None else str(cell)
    return text.removesuffix(".0") if isinstance(cell, float) else text
