"""CSV and its kin: the csv module reads the top, to find the header, and polars reads the rest."""

import csv
import re
from itertools import islice
from pathlib import Path

import polars as pl

from causalkit._errors import InputError, Option
from causalkit._tables import grid

SEPARATORS = "\t;|,"  # of two that fit equally, the earlier is less likely to be there by chance
MISREAD = (", or pass ", Option("separator"), " or ", Option("header_row"), " if it was misread.")

csv.field_size_limit(2**31 - 1)  # a cell with a map's outline is longer than the default allows


def read(
    path: Path, wanted: list[str], separator: str | None, encoding: str, header_row: int | None
) -> grid.Cells:
    """The wanted columns, as text."""
    try:  # a bad byte matters only in a column that is used; every line end becomes \n
        text = path.read_text(encoding, errors="replace").removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        advice = "in place of ", Option("encoding", encoding), ", try utf-8, cp1252 or utf-16."
        raise InputError(f"{path.name} cannot be decoded", *advice) from None
    lines = [line[0] for line in islice(re.finditer(".*\n|.+", text), grid.TOP_ROWS)]
    separator = _separator(lines, wanted, separator, header_row)
    header, skip_lines, _ = _header(lines, separator, wanted, header_row)
    named, names = grid.count_named(header, wanted), separator.join(header)
    # Python's sign for a bad byte, and half of a UTF-16 letter.
    if re.search("[\ufffd\x00]", names) and not 0 < named == len(wanted):
        raise _encoding_error(path, encoding, text)
    if len(wanted) > 1 and not named:
        cause = f"{path.name} has none of the columns, as its header reads {names[:60]!r}"
        raise InputError(cause, "make the names agree", *MISREAD)
    places = grid.column_places(header, wanted, guessed=header_row is None)
    try:
        body = _split(text, separator, skip_lines, len(header), [0, *places.values()])
    except pl.exceptions.PolarsError:
        raise _quote_error(path.name) from None
    table = pl.DataFrame({name: body[str(place)] for name, place in places.items()})
    if any(column.str.contains("\ufffd", literal=True).any() for column in table):
        raise _encoding_error(path, encoding, text)
    # Files are saved with semicolons in the countries that write decimal commas.
    return grid.Cells(table, [body["0"]], usual_decimal=None if separator == ";" else ".")


def _separator(
    lines: list[str], wanted: list[str], given: str | None, header_row: int | None
) -> str:
    """The one that finds the wanted names, splits the header, and gives most rows its width.

    csv.Sniffer and CleverCSV know nothing of the header, and so split at decimal commas.
    """

    def fit(separator: str) -> tuple[int, bool, int]:
        header, _, below = _header(lines, separator, wanted, header_row)
        is_split = len(header) > 1 and not grid.NUMBER.fullmatch(separator.join(header))  # not 1,5
        return grid.count_named(header, wanted), is_split, list(map(len, below)).count(len(header))

    if given is None:
        # Spaces also part words and align columns, so they count only between R's quoted names.
        return max(SEPARATORS + " " if '" "' in "".join(lines) else SEPARATORS, key=fit)
    given = {"tab": "\t", r"\t": "\t"}.get(given, given)
    if not re.fullmatch(r"[\t -!#-~]", given):  # polars takes one byte, other than the quote
        advice = "pass one mark, as in ", Option("separator", ";"), "."
        raise InputError(f"{given!r} cannot separate cells", *advice)
    return given


def _header(
    lines: list[str], separator: str, wanted: list[str], header_row: int | None
) -> tuple[list[str], int, grid.Rows]:
    """A name for each column, the line that the names end on, and the first rows below."""
    reader = csv.reader(lines, delimiter=separator)
    numbered = [(row, reader.line_num) for row in reader]
    start = grid.header_index([row for row, _ in numbered], wanted, header_row)
    header, end = numbered[start]
    below = [row for row, _ in numbered[start + 1 :] if row]
    # R starts each row with a name of its own, and leaves that column out of the header. A
    # separator at the end of each row also makes one cell more, but an empty one. So
    # does a comma inside a cell, and then only R's quotation marks tell the two apart.
    has_row_names = (
        {len(row) for row in below} == {len(header) + 1}
        and len({row[0] for row in below}) == len(below)
        and any(row[-1].strip() for row in below)
        and (separator != "," or lines[end].startswith('"'))
    )
    return ["", *header] if has_row_names else header, end, below


def _split(
    text: str, separator: str, skip_lines: int, width: int, places: list[int]
) -> pl.DataFrame:
    """The rows that are not blank, with the columns at `places`, each named by its place."""
    # Where no cell starts with a quotation mark, any in the file is text, as in 5" nails.
    quoted = '"' in text and (f'{separator}"' in text or '\n"' in text)
    rows = pl.scan_csv(
        text.encode("utf-8-sig"),  # without that mark, polars would unzip text that starts with x^
        has_header=False,
        schema={str(i): pl.String for i in range(width + 1)},  # one more, to catch a long row
        separator=separator,
        quote_char='"' if quoted else None,
        skip_lines=skip_lines,
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )
    body = rows.select(str(i) for i in {*places, width}).collect()
    # The other columns are parsed only if some cell spans lines, or some row may be blank.
    if quoted and width > 1 and body.height < text.count("\n") - skip_lines:
        _refuse_joined_rows(rows, separator, width)
    filled = pl.any_horizontal(pl.all().str.contains(r"\S")).fill_null(False)
    if not body.select(filled.all()).item():
        body = body.filter(rows.select(filled).collect().to_series())
    if len(long_rows := body[str(width)].str.contains(r"\S").arg_true()):
        raise InputError(
            f"Data row {long_rows[0] + 1:,} has more cells than the {width} in the header",
            f"put quotes round cells that hold {separator!r}, name the first column if it holds "
            "R's row names",
            *MISREAD,
        )
    return body


def _refuse_joined_rows(rows: pl.LazyFrame, separator: str, width: int) -> None:
    """Two stray quotation marks in a column turn the rows between them into one cell."""
    breaks = pl.all().str.count_matches("\n", literal=True)
    # In prose, unlike in rows, a space follows each comma.
    marks = pl.all().str.replace_all(f"{separator} ", "", literal=True)
    whole_rows = marks.str.count_matches(separator, literal=True) == breaks * (width - 1)
    joined = rows.select(pl.any_horizontal((breaks > 0) & whole_rows)).collect().to_series()
    if joined.any():
        raise _quote_error(f"Data row {joined.arg_true()[0] + 1:,}")


def _quote_error(place: str) -> InputError:
    return InputError(
        f'{place} has a quotation mark (") that opens or closes no cell',
        "remove it, or save the file again from a spreadsheet.",
    )


def _encoding_error(path: Path, encoding: str, text: str) -> InputError:
    if text.startswith(("PK\3\4", "PAR1")):
        return InputError(f"{path.name} is not text", "name it .xlsx or .parquet if it is either.")
    return InputError(
        f"{path.name} is not {encoding.upper()} text",
        "save it as CSV UTF-8, or name its encoding, which may be ",
        Option("encoding", "utf-16" if "\0" in text else "cp1252"),
        ".",
    )
