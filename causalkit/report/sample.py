"""The user's data: one column for each measured node, from a file or a frame."""

from os import PathLike
from typing import Any

import polars as pl

from causalkit.columns import Frame, _series, read_columns
from causalkit.dags import observed
from causalkit.graphs.checks import check_nodes
from causalkit.names import Names
from causalkit.report.document import Block, count, every
from causalkit.report.question import Question
from causalkit.tables import read_table

MOST_MEASURED = 100
FEW_CODES = 12


def read_sample(
    q: Question, data: Frame, categories: Names, drop_missing: bool, reading: dict[str, Any]
) -> pl.DataFrame:
    """The measured nodes' columns. Incomplete rows stay, for each step to drop what it must."""
    names = sorted(observed(q.g))
    if len(names) > MOST_MEASURED:
        raise ValueError(
            f"The graph has {len(names)} measured nodes, and a report with data takes "
            f"{MOST_MEASURED} at most; mark those that do not bear on the question [latent]."
        )
    labels = [name for name in check_nodes(q.g, categories) if name in names]
    if reading and not isinstance(data, str | PathLike):
        raise ValueError(f"{min(reading)}= is not an option for a frame; leave it out.")
    try:
        if isinstance(data, str | PathLike):
            data = read_table(data, columns=names, categories=labels, **reading)
        read_columns(data, names, drop_missing=drop_missing)
    except ValueError as error:
        if not str(error).startswith("There is no column"):
            raise
        raise ValueError(
            f"{error} Each node needs a column of its name, or the mark [latent] in the graph."
        ) from None
    table = pl.DataFrame({name: _series(data, name) for name in names})
    return table.with_columns(_as_labels(table[name]) for name in labels)


def _as_labels(column: pl.Series) -> pl.Series:
    return (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)


def describe(q: Question, table: pl.DataFrame) -> list[Block]:
    """How the columns were read, since a code taken for a quantity changes the answer."""
    numbers = [c for c in table if c.dtype.is_numeric()]
    labels = [
        f"{c.name} ({c.drop_nulls().n_unique():,})" for c in table if not c.dtype.is_numeric()
    ]
    words = [f"The data have {count(table.height, 'row')}."]
    if numbers:
        words.append(f"Read as numbers: {every([c.name for c in numbers])}.")
    if labels:
        words.append(f"Read as categories, with how many: {every(labels)}.")
    if codes := [c.name for c in numbers if c.name != q.outcome and _may_be_codes(c)]:
        words.append(
            f"Only a few whole numbers occur in {every(codes)}; if they are codes for labels, say "
            "so with --categories (categories= in Python)."
        )
    return [" ".join(words)]


def _may_be_codes(column: pl.Series) -> bool:
    values = column.drop_nulls().drop_nans().unique()
    return 2 < len(values) <= FEW_CODES and bool((values % 1 == 0).all())
