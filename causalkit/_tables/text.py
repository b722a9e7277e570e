"""Comma-, semicolon- and tab-separated text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from causalkit._names import listing
from causalkit._tables.grid import (
    TOP_ROWS,
    Rows,
    column_places,
    count_named,
    filled_rows,
    header_index,
    is_filled,
)

SEPARATORS = "\t;|,"  # of two that fit equally, the earlier is less likely to be there by chance
CHUNK_BYTES = 2**21


def read_text(
    path: Path, wanted: list[str], separator: str | None, encoding: str, header_row: int | None
) -> tuple[pl.DataFrame, pl.Series, str]:
    """The wanted columns as text, the cells of the first column, and the separator."""
    source = _as_utf8(path, encoding)
    lines, line_end = _top_lines(path, source)
    separator = _separator(lines, wanted, separator, header_row)
    rows, last_lines = _split(lines, separator)
    start = header_index(rows, wanted, header_row)
    header = rows[start]
    if "\ufffd" in "".join(header) and not 0 < count_named(header, wanted) == len(wanted):
        raise _encoding_error(path, "cp1252")
    if len(wanted) > 1 and not count_named(header, wanted):
        raise ValueError(
            f"{path.name} has none of the columns {listing(wanted, most=3)}, as its header reads "
            f"{separator.join(header)[:60]!r}; make the names agree, or pass separator= or "
            "header_row= if the header was misread."
        )
    places = column_places(header, wanted)
    # One column more than the header has, to catch rows that spill over.
    schema = {f"column_{i}": pl.String for i in range(len(header) + 1)}
    cells = _scan(source, schema, separator, line_end, last_lines[start])
    try:
        table, first_cells = filled_rows(cells, places | {"": len(header)})
        line_count = sum(chunk.count(line_end.encode()) for chunk in _chunks(source))
        if table.height < line_count - last_lines[start]:  # some cell may span lines
            _refuse_swallowed_rows(path, cells, separator, line_end, len(header))
    except pl.exceptions.PolarsError:
        raise _quote_error(path.name) from None
    if len(spilt := table.select(is_filled(pl.col(""))).to_series().arg_true()):
        advice = f"put quotes round cells that hold {separator!r}"
        if len(spilt) == table.height:
            advice = "give every column a name (R leaves out that of its row names)"
        raise ValueError(
            f"Data row {spilt[0] + 1:,} of {path.name} has more cells than the {len(header)} in "
            f"the header; {advice}, or pass separator= or header_row= if the header was misread."
        )
    if any(column.str.contains("\ufffd", literal=True).any() for column in table):
        raise _encoding_error(path, "cp1252")
    return table.drop(""), first_cells, separator


def _refuse_swallowed_rows(
    path: Path, cells: pl.LazyFrame, separator: str, line_end: str, width: int
) -> None:
    """Two stray quotation marks in a column turn the rows between them into one cell."""
    breaks = pl.all().str.count_matches(line_end, literal=True)
    # In prose, unlike in rows, a space follows each comma.
    marks = pl.all().str.replace_all(f"{separator} ", "", literal=True)
    whole_rows = marks.str.count_matches(separator, literal=True) == breaks * (width - 1)
    found = cells.select(pl.any_horizontal((breaks > 0) & whole_rows)).collect(engine="streaming")
    if width > 1 and len(rows := found.to_series().arg_true()):
        raise _quote_error(f"Data row {rows[0] + 1:,} of {path.name}")


def _quote_error(place: str) -> ValueError:
    return ValueError(
        f'{place} has a quotation mark (") that opens or closes no cell; remove it, or save the '
        "file again from a spreadsheet."
    )


def _top_lines(path: Path, source: Path | bytes) -> tuple[list[str], str]:
    """The first lines, counted as polars counts them, and the mark that ends a line."""
    top = next(_chunks(source), b"").decode("utf-8-sig", errors="replace")
    if not top.strip():
        raise ValueError(f"{path.name} is empty; check that it is the right file.")
    if top.startswith(("PK\3\4", "PAR1")):
        raise ValueError(
            f"{path.name} is not text; name it .xlsx or .parquet if it is one of those."
        )
    if "\0" in top[:8]:
        raise _encoding_error(path, "utf-16")
    line_end = "\r" if "\r\n" not in top and top.count("\r") > top.count("\n") else "\n"
    lines = [re.sub("[\r\n]", "", line) + "\n" for line in top.split(line_end)[:TOP_ROWS]]
    return lines, line_end


def _scan(
    source: Path | bytes, schema: dict[str, Any], separator: str, line_end: str, skip_lines: int
) -> pl.LazyFrame:
    # Where no cell starts with a quotation mark, those in the file are text, as in 5" nails.
    openings = [f'{mark}"'.encode() for mark in (separator, line_end)]
    quoted = any(
        b'"' in chunk and (chunk.startswith(b'"') or any(mark in chunk for mark in openings))
        for chunk in _chunks(source)
    )
    return pl.scan_csv(
        source,
        has_header=False,
        schema=schema,
        separator=separator,
        eol_char=line_end,
        quote_char='"' if quoted else None,
        skip_lines=skip_lines,
        encoding="utf8-lossy",  # a bad byte matters only in a column that is used
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
        glob=False,
    )


def _chunks(source: Path | bytes) -> Iterator[bytes]:
    with BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def _as_utf8(path: Path, encoding: str) -> Path | bytes:
    try:
        return path if encoding == "utf-8" else path.read_bytes().decode(encoding).encode()
    except (UnicodeError, LookupError):
        raise ValueError(
            f"{path.name} cannot be read with encoding={encoding!r}; the usual ones are utf-8, "
            "cp1252 and utf-16."
        ) from None


def _encoding_error(path: Path, likely: str) -> ValueError:
    return ValueError(
        f"{path.name} is not UTF-8 text; save it as CSV UTF-8, or name its encoding, which may be "
        f"encoding={likely!r}."
    )


def _separator(
    lines: list[str], wanted: list[str], given: str | None, header_row: int | None
) -> str:
    """The separator that finds the wanted names and gives most rows the header's width."""

    def fit(separator: str) -> tuple[int, bool, int]:
        rows, _ = _split(lines, separator)
        header = rows[header_index(rows, wanted, header_row, checked=False)]
        return count_named(header, wanted), len(header) > 1, Counter(map(len, rows))[len(header)]

    if given is None:
        return max(SEPARATORS, key=fit)
    given = {"tab": "\t", r"\t": "\t"}.get(given, given)
    if not re.fullmatch(r"[\t -!#-~]", given):
        raise ValueError(f"{given!r} cannot separate cells; pass one mark, as in separator=';'.")
    return given


def _split(lines: list[str], separator: str) -> tuple[Rows, list[int]]:
    """The first rows, and the line that each ends on."""
    reader = csv.reader(lines, delimiter=separator)
    rows, last_lines = [], []
    try:
        for row in reader:
            rows.append(row)
            last_lines.append(reader.line_num)
    except csv.Error:  # an endless cell: the rows before it are enough
        pass
    return rows or [[]], last_lines
