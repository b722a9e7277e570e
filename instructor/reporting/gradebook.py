"""The gradebook: a row a student. Grading again replaces the rows of those graded, and no other."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from instructor.reporting.essay_sheet import EssayMark
from instructor.reporting.records import Record
from instructor.tables import as_number, cell_text, column_key, csv_bytes, read_table, text_cell
from workbook.exercises import DAYS, SHEETS
from workbook.exercises.exercise import Exercise
from workbook.exercises.own import tidy_id

LAST_COLUMNS = ["total", "possible", "notes", "name", "late", "attempts"]
ADJUSTMENT = "adjustment"  # a column that the instructor may add: points given or taken by hand


@dataclass(frozen=True)
class Row:
    student: str
    cells: dict[str, str]  # by column
    record: Record | None  # None for a row that was typed in, or whose reports are gone

    def number(self, column: str) -> float:
        place = f"In the gradebook, {self.student}'s {column}"
        return as_number(self.cells.get(column, ""), place) or 0


def graded(day: str) -> list[Exercise]:
    return [exercise for exercise in DAYS[day] if not exercise.written]


def possible(day: str) -> float:
    """The points of all but the essays."""
    return sum(exercise.points for exercise in graded(day))


def read_gradebook(path: Path, day: str, records: Mapping[str, Record]) -> list[Row]:
    """Its rows; none, if there is no such file or it is not this day's gradebook."""
    names = {column_key(exercise.name): exercise.name for exercise in SHEETS[day]}
    if not path.exists():
        return []
    table = read_table(path, lambda keys: "student" in keys and bool(keys & names.keys()))
    if not table:
        return []
    ours = names | {column: column for column in [ADJUSTMENT, *LAST_COLUMNS]}
    titles = {column_key(title): ours.get(column_key(title), title) for title in table.header}
    unpadded = {student.lstrip("0"): student for student in records}  # as a spreadsheet saves 0123
    rows = []
    for cells in table.rows.values():
        if student := cell_text(cells.pop("student")):
            student = student if student in records else unpadded.get(student, student)
            row = Row(student, {titles[key]: cells[key] for key in cells}, records.get(student))
            for column in [*names.values(), ADJUSTMENT, "total", "possible"]:
                row.number(column)  # refuse it now, and not after the wait
            rows.append(row)
    return rows


def earlier_row(student: str, account: str, rows: list[Row]) -> Row | None:
    """A person's row from before: their account's, even if its id has since been put right."""
    for row in rows:
        if account and row.record and row.record.account == account:
            return row
    return next((row for row in rows if tidy_id(row.student) == tidy_id(student)), None)


def own_cells(row: Row, day: str) -> dict[str, str]:
    """What the instructor added to a row, in columns of their own."""
    ours = {*LAST_COLUMNS, *(exercise.name for exercise in SHEETS[day])}
    return {column: cell for column, cell in row.cells.items() if column not in ours}


def with_totals(day: str, rows: list[Row], marks: Mapping[str, EssayMark]) -> list[Row]:
    """Essays count, in `total` and in `possible`, once the sheet has any mark in it."""
    points = {code: mark.points for code, mark in marks.items() if mark.points is not None}
    begun = {exercise.name for exercise in DAYS[day] if exercise.written and points}
    return [_summed(day, row, row.record, begun, points) if row.record else row for row in rows]


def _summed(day: str, row: Row, record: Record, begun: set[str], points: dict[str, float]) -> Row:
    written = {exercise.name for exercise in DAYS[day] if exercise.written}
    essays = dict.fromkeys(begun, "0")
    for essay in record.essays:
        if essay.question in begun:
            essays[essay.question] = f"{points[essay.code]:g}" if essay.code in points else ""
    as_before = essays == {name: row.cells[name] for name in written & row.cells.keys()}
    if "total" in row.cells and as_before and row.number(ADJUSTMENT) == record.adjustment:
        return row  # even if its total was changed by hand
    row = replace(row, cells={c: row.cells[c] for c in row.cells if c not in written} | essays)
    counted = [exercise for exercise in DAYS[day] if exercise.name in row.cells]
    total = sum(row.number(exercise.name) for exercise in counted) + row.number(ADJUSTMENT)
    sums = {"total": max(0, round(total, 2)), "possible": sum(each.points for each in counted)}
    cells = row.cells | {column: f"{number:g}" for column, number in sums.items()}
    return Row(row.student, cells, replace(record, adjustment=row.number(ADJUSTMENT)))


def awaits_a_mark(row: Row) -> bool:
    """Whether its total lacks an essay that other rows' totals have."""
    return bool(row.record and any(row.cells.get(e.question) == "" for e in row.record.essays))


def gradebook(day: str, rows: list[Row]) -> bytes:
    used = dict.fromkeys(column for row in rows for column in row.cells)
    usual = [*(exercise.name for exercise in DAYS[day]), ADJUSTMENT, *LAST_COLUMNS]
    columns = [column for column in usual if column in used]
    columns += [column for column in used if column not in usual]
    lines = [[text_cell(row.student), *(row.cells.get(c, "") for c in columns)] for row in rows]
    return csv_bytes([["student", *columns], *lines])
