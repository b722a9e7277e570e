"""The user's data: one column for each measured node, from a file or a frame."""

from os import PathLike
from typing import Any

import polars as pl

from causalkit._columns import Frame, read_columns, read_series
from causalkit._errors import InputError, Option, UnknownName
from causalkit._graphs.checks import check_nodes
from causalkit._names import Names, listing
from causalkit._tables import read_table
from causalkit._tables.grid import Cells, column_places
from causalkit._tables.meaning import as_labels, holds_dates, interpret
from causalkit.dags import observed
from causalkit.report.document import count, every
from causalkit.report.question import Question

MOST_MEASURED = 100  # the claims to test grow with the square of this
FEW_CODES = 12  # as many as the months; more different numbers are likelier to be amounts


def read_sample(
    q: Question, data: Frame, categories: Names, drop_missing: bool, reading: dict[str, Any]
) -> pl.DataFrame:
    """The measured nodes' columns, as floats, booleans or labels.

    `reading` has the options of `read_table`. Incomplete rows stay, for each step to drop what
    it must.
    """
    names = sorted(observed(q.g))
    if len(names) > MOST_MEASURED:
        raise InputError(
            f"The graph has {len(names)} measured nodes, and a report with data takes "
            f"{MOST_MEASURED} at most",
            "mark those that do not bear on the question [latent].",
        )
    labels = [name for name in check_nodes(q.g, categories) if name in names]
    read = read_table if isinstance(data, str | PathLike) else _read_frame
    try:
        table = read(data, columns=names, categories=labels, **reading)
    except UnknownName as error:
        if error.kind != "column":
            raise
        hint = (
            " Each node needs a column of its name, or the mark [latent] in the graph, where a "
            "name with spaces goes in quotation marks."
        )
        raise UnknownName(error.cause, *error.advice, hint, kind=error.kind) from None
    table = pl.DataFrame({name: _node_column(table, name, name in labels) for name in names})
    read_columns(table, names, drop_missing=drop_missing)
    return table


def _read_frame(
    data: Frame, columns: list[str], categories: list[str], **reading: Any
) -> pl.DataFrame:
    """As `read_table`, for a polars or pandas frame."""
    if not isinstance(data, pl.DataFrame) and not hasattr(data, "iloc"):
        raise InputError(
            f"The data must be a file, or a polars or pandas frame, not {type(data).__name__}"
        )
    if extra := reading.keys() - {"missing", "not_missing", "decimal"}:
        raise InputError("The data are a frame, not a file", "leave out ", Option(min(extra)), ".")
    table = pl.DataFrame({name: _frame_column(data, name, name in categories) for name in columns})
    if isinstance(data, pl.DataFrame):
        row_names = [data.to_series()]
    else:  # pandas' totals have their name in the index, or in the first column
        places = data.index.get_level_values(0), data.iloc[:, 0]
        row_names = [pl.Series(map(str, names)) for names in places if names.dtype.kind == "O"]
    return interpret(Cells(table, row_names), categories, **reading)


def _frame_column(data: Frame, name: str, is_label: bool) -> pl.Series:
    """A frame has types, so a few numbers that it keeps as text are meant as labels."""
    try:
        column = read_series(data, name)
    except ValueError:  # dates, or numbers mixed with text; or else no one column has this name
        column_places(list(map(str, data.columns)), [name])
        return (
            data[name] if isinstance(data, pl.DataFrame) else pl.Series(data[name].astype("string"))
        )
    if str(data[name].dtype).lower().startswith(("categor", "enum")):
        return column.cast(pl.Categorical)
    if column.dtype != pl.String or column.cast(pl.Float64, strict=False).count() < column.count():
        return column
    if column.drop_nulls().n_unique() > FEW_CODES and not is_label:
        raise InputError(
            f"Column {name!r} holds numbers as text",
            "convert it, or pass ",
            Option("categories", name),
            " if they are labels.",
        )
    return column.cast(pl.Categorical)


def _node_column(table: pl.DataFrame, name: str, is_label: bool) -> pl.Series:
    """One node's column. A date may be a quantity, so it is a label only if the user says so."""
    if not is_label and holds_dates(table[name]):
        raise InputError(
            f"Column {name!r} holds dates or times",
            "turn them into numbers, such as days since the start, or pass ",
            Option("categories", name),
            " to make each a label.",
        )
    column = read_series(table, name)
    if len(column) and not (column.drop_nans() if column.dtype.is_float() else column).count():
        raise InputError(f"Column {name!r} is empty", "fill it in, or mark that node [latent].")
    return column


def with_event(table: pl.DataFrame, outcome: str, event: str | float | bool | None) -> pl.DataFrame:
    """An outcome of two labels as true or false: whether it is the `event`."""
    if event is None and table[outcome].dtype != pl.String:
        return table
    column = as_labels(table[outcome])
    labels = column.drop_nulls().unique().sort().to_list()
    holds = f"The outcome {outcome!r} holds {listing(labels, most=5)}"
    if len(labels) != 2:
        advice = "make it numbers, or two labels of which "
        raise InputError(holds, advice, Option("event"), " names one.")
    label = None if event is None else as_labels(pl.Series([event])).item()
    if label not in labels:
        first, second = (Option("event", label) for label in labels)
        raise InputError(holds, "say whose chance to estimate, with ", first, " or ", second, ".")
    return table.with_columns(column == label)


def describe(q: Question, table: pl.DataFrame) -> str:
    """How the columns were read, since a code taken for a quantity changes the answer."""
    kinds = {
        "numbers": [c.name for c in table if c.dtype.is_numeric()],
        "true or false": [c.name for c in table if c.dtype == pl.Boolean],
        "categories, with how many": [
            f"{c.name} ({c.drop_nulls().n_unique():,})" for c in table if c.dtype == pl.String
        ],
    }
    words = [f"The data have {count(table.height, 'row')}."]
    words += [f"Read as {kind}: {every(names)}." for kind, names in kinds.items() if names]
    if codes := [n for n in kinds["numbers"] if n != q.outcome and _may_be_codes(table[n])]:
        words.append(
            f"Only a few whole numbers occur in {every(codes)}; if they are codes for labels, say "
            "so with --categories (categories= in Python)."
        )
    return " ".join(words)


def _may_be_codes(column: pl.Series) -> bool:
    values = column.drop_nulls().drop_nans().unique()
    return 2 < len(values) <= FEW_CODES and bool((values % 1 == 0).all())
