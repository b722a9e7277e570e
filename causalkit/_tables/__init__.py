"""Read a table as people save it. Polars parses; what it would have to guess is an error."""

from os import PathLike
from pathlib import Path

import polars as pl

from causalkit._names import Names, as_names, unknown
from causalkit._tables.cells import GROUPING, MISSING, interpret, refuse_missing_codes
from causalkit._tables.grid import column_places
from causalkit._tables.text import read_text
from causalkit._tables.totals import refuse_totals
from causalkit._tables.workbook import read_sheet

PARQUET = (".parquet", ".pq")
WORKBOOK = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TEXT = (".csv", ".tsv", ".tab", ".txt", ".dat", "")


def read_table(
    path: str | PathLike[str],
    *,
    columns: Names | None = None,
    categories: Names = (),
    missing: Names = (),
    not_missing: Names = (),
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    header_row: int | None = None,
) -> pl.DataFrame:
    """A CSV, TSV, Parquet or Excel file as a polars frame of numbers, booleans and labels.

    Only `columns` are read, if given. `categories` hold labels even if they look like numbers.
    Empty cells, NA, N/A, NaN, NULL and Excel's errors become null; `missing` adds to that list
    and `not_missing` takes from it. The rest say how the file was saved, and an error names the
    one that is needed. `sheet` and `header_row` count from 1.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "shop.csv")
    ...     _ = path.write_text("Orders in May\\n\\nregion; spend\\nBC;1,5\\nQC;NA\\n")
    ...     read_table(path).to_dict(as_series=False)
    {'region': ['BC', 'QC'], 'spend': [1.5, None]}
    """
    path, wanted, categories = Path(path).expanduser(), as_names(columns), as_names(categories)
    if decimal not in (None, *GROUPING):
        raise ValueError(f"{decimal!r} is no decimal mark; pass decimal='.' or decimal=','.")
    if path.is_dir():
        raise ValueError(f"{path} is a folder; name one file that holds the whole table.")
    if not path.is_file():
        raise ValueError(f"There is no file {path}; check its name and folder.")
    if path.suffix.lower() in PARQUET:
        table, first_cells = _read_parquet(path, wanted), pl.Series(dtype=pl.String)
    elif path.suffix.lower() in WORKBOOK:
        table, first_cells = read_sheet(path, wanted, sheet, header_row)
    elif path.suffix.lower() in TEXT:
        table, first_cells, separator = read_text(path, wanted, separator, encoding, header_row)
    else:
        raise ValueError(f"{path.name} is not CSV, TSV, Parquet or Excel; save it as one of those.")
    if table.is_empty():
        raise ValueError(f"{path.name} has no rows of data; check that it is the right file.")
    for name in categories:
        if name not in table.columns:
            raise unknown("column", name, table.columns)
    table = interpret(
        table,
        decimal=decimal,
        usual_decimal=None if separator == ";" else ".",  # semicolons often mean decimal commas
        categories=categories,
        missing=_lower([*MISSING, *as_names(missing)]) - _lower(as_names(not_missing)),
    )
    refuse_totals(table, first_cells, categories)
    refuse_missing_codes(table, real=_lower(as_names(not_missing)))
    return table


def _lower(markers: list[str]) -> set[str]:
    return {str(marker).lower() for marker in markers}


def _read_parquet(path: Path, wanted: list[str]) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(path, glob=False)
        places = column_places(scan.collect_schema().names(), wanted)
        return scan.select(**{name: pl.nth(i) for name, i in places.items()}).collect()
    except pl.exceptions.PolarsError:
        raise ValueError(f"{path.name} is not a readable Parquet file; save it again.") from None
