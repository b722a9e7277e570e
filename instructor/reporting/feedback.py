"""What goes back to a student. It is made from their own row, and so holds nothing of another's."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import networkx as nx
import polars as pl

from instructor.marking import Mark
from instructor.reporting.essay_sheet import EssayMark
from instructor.reporting.gradebook import ADJUSTMENT, Row
from instructor.reporting.records import Record
from workbook.exercises import DAYS


def feedback(day: str, row: Row, record: Record, marks: Mapping[str, EssayMark]) -> Iterator[str]:
    yield f"{row.student}, {day}: {row.number('total'):g} of {row.number('possible'):g}"
    yield from (f"Note: {remark}" for remark in record.remarks)
    yield ""
    essays = {essay.question: marks.get(essay.code) for essay in record.essays}
    for exercise in DAYS[day] if record.account else ():
        name = exercise.name
        score = f"{row.number(name):g} of {exercise.points:g}"
        if name in essays:
            status = score if row.cells.get(name) else "collected; your instructor marks it"
            yield f"{name:<21} {status}"
            yield from indented(mark.comment if (mark := essays[name]) else "")
        elif name in record.hints or row.number(name):
            yield f"{name:<21} {score}"
            yield from (line for hint in record.hints.get(name, []) for line in indented(hint))
        else:
            yield f"{name:<21} not tried"
    if adjustment := row.number(ADJUSTMENT):
        yield f"{ADJUSTMENT:<21} {adjustment:+g}"


def indented(text: str) -> Iterator[str]:
    for line in text.splitlines():
        parts = textwrap.wrap(line, 96, break_on_hyphens=False)
        yield from [f"    {part}" for part in parts] or [""]


def explain(mark: Mark) -> Iterator[str]:
    """Each different hint, with the first input that drew it."""
    shown = set()
    for case, fault in zip(mark.attempt.cases, mark.faults, strict=True):
        if fault and str(fault) not in shown:
            shown.add(str(fault))
            yield str(fault)
            if case.args:
                yield f"(The input: {'; '.join(map(_describe, case.args))})"


def _describe(value: Any) -> str:
    if isinstance(value, nx.DiGraph):
        parts = [f"{a} -> {b}" for a, b in value.edges] + list(nx.isolates(value))
        parts += [f"{node} latent" for node, latent in value.nodes(data="latent") if latent]
        return f"a graph ({', '.join(parts)})"
    if isinstance(value, pl.DataFrame):
        rows = value.rows() if value.height <= 10 else f"{value.height:,} rows"
        return f"a table of {', '.join(value.columns)} ({rows})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_describe(item)}" for key, item in value.items()) + "}"
    return repr(value)
