"""CSV files that go through a spreadsheet: rosters, gradebooks and the essay sheet."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from instructor.cells import as_text

MOST_BYTES = 50_000_000
TITLE_ROWS = 10  # how far down the header is looked for
FORMULA = re.compile(r"\s*[=+@-]")


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: dict[int, dict[str, str]]  # by a spreadsheet's row number, then by `column_key`
    delimiter: str


def column_key(title: str) -> str:
    """A column's title in a form that retyping does not change: "sis_user_id" for "SIS User ID"."""
    return re.sub(r"[\s_-]+", "_", title.strip().casefold())


def read_text(path: Path) -> str:
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} is larger than {MOST_BYTES // 10**6} MB; is it the right file?")
    text = as_text(path.read_bytes())
    if "\N{REPLACEMENT CHARACTER}" in text or "\0" in text:
        raise ValueError(f'{path} is not UTF-8 text; in a spreadsheet, save it as "CSV UTF-8".')
    return text


def read_table(path: Path, is_header: Callable[[set[str]], bool]) -> Table | None:
    """The rows below the first row whose column keys pass `is_header`, if one does."""
    text = read_text(path) + "\n\n"  # so that the last row is empty, unless a quote is left open
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        except csv.Error:  # with the wrong delimiter, a quote can swallow the whole file
            continue
        for number, header in enumerate(rows[:TITLE_ROWS], 1):
            if is_header({column_key(title) for title in header}):
                if rows[-1]:
                    raise ValueError(f"Row {len(rows)} of {path} opens a quote, and none ends it.")
                return Table(header, _by_column(path, header, rows[number:], number + 1), delimiter)
    return None


def _by_column(
    path: Path, header: list[str], rows: list[list[str]], first: int
) -> dict[int, dict[str, str]]:
    keys, found = [column_key(title) for title in header], {}
    if twice := [key for key in keys if key and keys.count(key) > 1]:
        raise ValueError(f"{path} has two columns called {twice[0]!r}; rename one.")
    for number, row in enumerate(rows, first):
        cells = [cell.strip() for cell in row] + [""] * (len(keys) - len(row))
        if any(cells[len(keys) :]):
            raise ValueError(
                f"Row {number} of {path} has more cells than the header; put quotes round a cell "
                "that has a comma in it."
            )
        if any(cells) and list(map(column_key, row)) != keys:  # two pasted files repeat the header
            found[number] = dict(zip(keys, cells, strict=False))
    return found


def as_number(cell: str, place: str) -> float | None:
    """A cell's number, with a decimal point or comma; None if the cell is empty."""
    try:
        number = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")) if cell else None
    except ValueError:
        number = math.nan
    if number is not None and not math.isfinite(number):
        raise ValueError(f"{place} is {cell[:40]!r}; write a number, or leave it empty.")
    return number


def text_cell(text: str) -> str:
    """A spreadsheet takes a cell that starts like a formula for one, unless ' comes first."""
    text = "\n".join(map(printable, text.split("\n")))
    return f"'{text}" if FORMULA.match(text) else text


def cell_text(cell: str) -> str:
    """The text that `text_cell` was given."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def csv_text(rows: Iterable[Sequence[str]], delimiter: str = ",", line_end: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(rows)
    return text.getvalue()


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    text = csv_text(rows)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark
