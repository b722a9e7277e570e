"""From a file to a table that a study can trust.

A library turns each format's bytes into cells: polars for text (`delimited`) and Parquet, and
calamine for workbooks (`excel`). What the cells mean is decided once, for files and frames alike
(`meaning`). Whatever would need a guess is an error that names the way out.
"""

from pathlib import Path

import polars as pl

from causalkit._errors import InputError
from causalkit._files import FilePath, existing_file
from causalkit._names import Names, as_names
from causalkit._tables import delimited, excel, grid, meaning


def read_table(
    path: FilePath,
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

    Most files need no option: the separator, the header and the decimal mark are found. Where
    a file can be read in two ways, the error names the option that settles it.

    Parameters
    ----------
    path
        The file. Its ending gives the format.
    columns
        The columns to read, in this order. By default, all that have a name.
    categories
        Columns that hold labels, even if these look like numbers or dates. They become text.
    missing
        What marks a missing value in any column, besides an empty cell, NA, N/A, NaN, NULL and
        Excel's errors. Text matches in any letter case, and a number by value: -1 is also -1.0.
    not_missing
        What only looks missing, such as NA for North America, or a real 999 far from the rest.
    separator
        For text: the character between cells, or "tab".
    decimal
        The decimal mark, "." or ",". The other one may then group thousands.
    encoding
        For text that is not UTF-8: such as "cp1252" or "utf-16".
    sheet
        For a workbook: a sheet's name, or its number from 1. By default, the one that has the
        `columns`.
    header_row
        The row of column names, counting from 1. The rows above it are skipped.

    Raises
    ------
    ValueError
        If the file cannot be read, or holds what would mislead an estimate: text among numbers,
        "North" beside "north", a row of totals, or a code such as -999.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "shop.csv")
    ...     _ = path.write_text("Orders in May\\n\\nregion; spend\\nBC;1,5\\nQC;NA\\n")
    ...     read_table(path).to_dict(as_series=False)
    {'region': ['BC', 'QC'], 'spend': [1.5, None]}
    """
    path, wanted = existing_file(path), as_names(columns)
    if path.suffix.lower() in (".csv", ".tsv", ".tab", ".txt", ".dat", ""):
        cells = delimited.read(path, wanted, separator, encoding, header_row)
    elif path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        cells = excel.read(path, wanted, sheet, header_row)
    elif path.suffix.lower() in (".parquet", ".pq"):
        cells = _read_parquet(path, wanted)
    else:
        raise InputError(
            f"{path.name} is not CSV, TSV, Parquet or Excel", "save it as one of those."
        )
    if cells.table.is_empty():
        raise InputError(f"{path.name} has no rows of data", "check that it is the right file.")
    return meaning.interpret(cells, as_names(categories), missing, not_missing, decimal)


def _read_parquet(path: Path, wanted: list[str]) -> grid.Cells:
    """The wanted columns, with the types that they were saved with."""
    try:
        scan = pl.scan_parquet(path, glob=False)
        places = grid.column_places(scan.collect_schema().names(), wanted)
        table = scan.select(pl.nth(i).alias(name) for name, i in places.items()).collect()
        return grid.Cells(table, scan.select(pl.first()).collect().get_columns())
    except pl.exceptions.PolarsError:
        raise InputError(f"{path.name} is not a readable Parquet file", "save it again.") from None
