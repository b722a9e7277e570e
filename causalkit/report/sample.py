"""The user's data: one column for each measured node, from a file or a frame."""

from os import PathLike
from typing import Any

import polars as pl

from causalkit._columns import Frame, _series, read_columns
from causalkit._graphs.checks import check_nodes
from causalkit._names import Names, listing
from causalkit._tables import read_table
from causalkit._tables.cells import as_labels
from causalkit.dags import observed
from causalkit.effects.study import Label
from causalkit.report.document import Block, count, every
from causalkit.report.question import Question

MOST_MEASURED = 100
FEW_CODES = 12
DATE_OR_TIME = r"^(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d+:\d\d)([ T:].*)?$"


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
        elif not isinstance(data, pl.DataFrame) and not hasattr(data, "iloc"):
            raise ValueError(
                f"The data must be a file, or a polars or pandas frame, not {type(data).__name__}."
            )
        table = pl.DataFrame({name: _column(data, name, name in labels) for name in names})
    except ValueError as error:
        if not str(error).startswith("There is no column"):
            raise
        raise ValueError(
            f"{error} Each node needs a column of its name, or the mark [latent] in the graph, "
            "where a name with spaces goes in quotation marks."
        ) from None
    read_columns(table, names, drop_missing=drop_missing)
    return table


def _column(data: Frame, name: str, is_label: bool) -> pl.Series:
    """One node's column. What may be a quantity is a category only if the user says so."""
    kind = str(dict(zip(data.columns, data.dtypes, strict=True)).get(name)).lower()
    if kind.startswith("date"):
        if not is_label:
            raise _dates_error(name)
        return as_labels(pl.Series(name, data[name]))
    column = _series(data, name).alias(name)
    values = column.drop_nulls().drop_nans() if column.dtype.is_float() else column.drop_nulls()
    if values.is_empty() and len(column):
        raise ValueError(f"Column {name!r} is empty; fill it in, or mark that node [latent].")
    if is_label:
        return as_labels(column)
    if column.dtype == pl.String and len(values) and not kind.startswith(("categor", "enum")):
        _refuse_quantities_as_text(values.unique())
    return column


def _refuse_quantities_as_text(labels: pl.Series) -> None:
    """In a frame, one "?" among ages makes them all text, and so each age a category."""
    if labels.str.contains(DATE_OR_TIME).all():
        raise _dates_error(labels.name)
    if labels.cast(pl.Float64, strict=False).count() > max(FEW_CODES, len(labels) / 2):
        raise ValueError(
            f"Column {labels.name!r} holds numbers as text; convert it, or pass "
            f"categories={labels.name!r} if they are labels."
        )


def _dates_error(name: str) -> ValueError:
    return ValueError(
        f"Column {name!r} holds dates or times; turn them into numbers, such as days since the "
        f"start, or pass categories={name!r} to make each a label."
    )


def with_event(table: pl.DataFrame, outcome: str, event: Label) -> pl.DataFrame:
    """An outcome of two labels as true or false: whether it is the `event`."""
    if event is None and table[outcome].dtype != pl.String:
        return table
    column = as_labels(table[outcome])
    labels = column.drop_nulls().unique().sort().to_list()
    if len(labels) != 2:
        raise ValueError(
            f"The outcome {outcome!r} holds {listing(labels, most=5)}; make it numbers, or two "
            "labels of which event= names one."
        )
    label = None if event is None else as_labels(pl.Series([event])).item()
    if label not in labels:
        raise ValueError(
            f"The outcome {outcome!r} holds {listing(labels)}; say whose chance to estimate, "
            f"with event={labels[0]!r} or event={labels[1]!r}."
        )
    return table.with_columns(column == label)


def describe(q: Question, table: pl.DataFrame) -> list[Block]:
    """How the columns were read, since a code taken for a quantity changes the answer."""
    numbers = [c for c in table if c.dtype.is_numeric()]
    flags = [c.name for c in table if c.dtype == pl.Boolean]
    labels = [f"{c.name} ({c.drop_nulls().n_unique():,})" for c in table if c.dtype == pl.String]
    words = [f"The data have {count(table.height, 'row')}."]
    if numbers:
        words.append(f"Read as numbers: {every([c.name for c in numbers])}.")
    if flags:
        words.append(f"Read as true or false: {every(flags)}.")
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
