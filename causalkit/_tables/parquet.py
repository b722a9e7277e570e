"""Parquet files, by polars."""

from pathlib import Path

import polars as pl

from causalkit._errors import InputError
from causalkit._tables.grid import Cells, column_places


def read(path: Path, wanted: list[str], **_: object) -> Cells:
    """The wanted columns, with the types that they were saved with."""
    try:
        scan = pl.scan_parquet(path, glob=False)
        places = column_places(scan.collect_schema().names(), wanted)
        table = scan.select(pl.nth(i).alias(name) for name, i in places.items()).collect()
        return Cells(table, scan.select(pl.first()).collect().get_columns())
    except pl.exceptions.PolarsError:
        raise InputError(f"{path.name} is not a readable Parquet file", "save it again.") from None
