"""What grading leaves behind: the gradebook, feedback, written answers and a summary."""

import csv
import io
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

import networkx as nx
import polars as pl

from instructor.grading import Result
from instructor.marking import Mark
from instructor.solutions import solution_file, solutions
from workbook.exercises import DAYS
from workbook.exercises.exercise import Exercise


def graded(day: str) -> list[Exercise]:
    return [exercise for exercise in DAYS[day] if not exercise.written]


def possible(day: str) -> int:
    return sum(exercise.points for exercise in DAYS[day])


def gradebook(day: str, results: list[Result]) -> bytes:
    names = [exercise.name for exercise in graded(day)]
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["student", *names, "total", "possible", "notes"])
    for result in results:
        numbers = [f"{n:g}" for n in (*map(result.points, names), result.total, possible(day))]
        writer.writerow([_as_text(result.student), *numbers, _as_text("; ".join(result.notes))])
    text = table.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def _as_text(cell: str) -> str:
    """A spreadsheet takes a cell that starts like a formula for one, unless ' comes first."""
    cell = _printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def reports(day: str, results: list[Result]) -> dict[str, bytes]:
    """The text files, by their paths within the reports' folder."""
    files = {
        "summary.txt": [*score_table(day, results), *_common_hints(day, results)],
        "written.txt": list(_written_answers(day, results)),
    }
    for result in results:
        name = re.sub(r"[\\/]", "_", result.student)  # a roster can hold any name
        files[f"feedback/{name}.txt"] = list(_feedback(day, result))
    return {
        name: "".join(f"{_printable(line)}\n" for line in lines).encode()
        for name, lines in files.items()
    }


def _indented(text: str) -> Iterator[str]:
    for line in text.splitlines():
        parts = textwrap.wrap(line, 96, break_on_hyphens=False)
        yield from [f"    {part}" for part in parts] or [""]


def _feedback(day: str, result: Result) -> Iterator[str]:
    yield f"{result.student}, {day}: {result.total:g} of {possible(day)}"
    yield from (f"Note: {note}" for note in result.notes)
    yield ""
    for name, mark in result.marks.items():
        exercise = mark.attempt.exercise
        if not mark.tried:
            yield f"{name:<22}not tried"
        elif exercise.written and not any(mark.hints):
            yield f"{name:<22}collected; your instructor marks it"
        else:
            yield f"{name:<22}{mark.points:g} of {exercise.points}"
            yield from _explain(mark)


def _explain(mark: Mark) -> Iterator[str]:
    """Each different hint, with the first input that drew it."""
    shown = {""}
    for case, hint in zip(mark.attempt.cases, mark.hints, strict=True):
        if hint not in shown:
            shown.add(hint)
            yield from _indented(hint)
            if case.args:
                yield from _indented(f"(The input: {'; '.join(map(_describe, case.args))})")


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


def score_table(day: str, results: list[Result]) -> Iterator[str]:
    """The exercises, hardest first."""
    mean = _mean([result.total for result in results])
    yield f"{day}: {len(results)} graded, mean {mean:.1f} of {possible(day)}"
    yield ""
    yield f"{'exercise':<22}{'mean':>5}{'full':>7}{'part':>7}{'zero':>7}{'not tried':>11}"
    for exercise in _hardest_first(day, results):
        shares = _shares(exercise, results)
        untried = sum(not (r.marks and r.marks[exercise.name].tried) for r in results)
        full, zero = shares.count(1), shares.count(0)
        counts = f"{full:>7}{len(shares) - full - zero:>7}{zero - untried:>7}{untried:>11}"
        yield f"{exercise.name:<22}{_mean(shares):>5.0%}{counts}"


def _common_hints(day: str, results: list[Result]) -> Iterator[str]:
    for exercise in _hardest_first(day, results):
        marks = [result.marks[exercise.name] for result in results if result.marks]
        firsts = Counter(next(filter(None, m.hints)) for m in marks if m.tried and any(m.hints))
        if firsts:
            yield from ("", f"{exercise.name}: the commonest hints")
        for hint, students in firsts.most_common(3):
            yield from _indented(f"{students} x {hint}")


def _hardest_first(day: str, results: list[Result]) -> list[Exercise]:
    return sorted(graded(day), key=lambda exercise: _mean(_shares(exercise, results)))


def _shares(exercise: Exercise, results: list[Result]) -> list[float]:
    return [result.points(exercise.name) / exercise.points for result in results]


def _mean(numbers: list[float]) -> float:
    return sum(numbers) / len(numbers)


def _written_answers(day: str, results: list[Result]) -> Iterator[str]:
    """Each written exercise with its rubric, a model answer, and what everyone wrote."""
    cells = solution_file(day).read_text(encoding="utf-8").split("\n# %%")
    for name in (exercise.name for exercise in DAYS[day] if exercise.written):
        position = next(i for i, cell in enumerate(cells) if f"def {name}(" in cell)
        yield from (line[2:] for line in cells[position - 1].splitlines()[1:])
        answers = [("A model answer", [solutions(day)[name]()])]
        answers += [(result.student, _writing(result, name)) for result in results]
        for heading, texts in answers:
            for text in texts:
                yield from (f"== {heading} ==", *_indented(textwrap.dedent(text).strip()), "")


def _writing(result: Result, name: str) -> list[str]:
    """What a student wrote, or else whether there may be something to read in their file."""
    if texts := [text for exercise, text in result.writing if exercise == name]:
        return texts
    if result.marks and result.marks[name].tried:
        return [f"(not collected, so read it in the student's file: {result.marks[name].hints[0]})"]
    return ["(no answer)"]
