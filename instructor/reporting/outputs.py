"""The folder beside the gradebook: which files it has, and what is written into each."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from instructor.reporting.essay_sheet import EssayMark, with_new_essays
from instructor.reporting.feedback import feedback
from instructor.reporting.gradebook import Row, awaits_a_mark, gradebook
from instructor.reporting.records import Memory, as_json
from instructor.reporting.reports import as_file, misconceptions, score_table, written_answers
from instructor.reporting.saving import keep_earlier, write_all
from instructor.reporting.uploads import Target, feedback_zip, grades_file, scale
from workbook.exercises import DAYS
from workbook.exercises.exercise import seal

ESSAYS, RECORDS, FEEDBACK_ZIP = "essays.csv", "records.json", "feedback.zip"


def folder_of(out: Path, day: str) -> Path:
    return out.with_name(f"{out.stem}-{day}")


def save(
    day: str, out: Path, rows: list[Row], marks: Mapping[str, EssayMark], memory: Memory
) -> Iterator[str]:
    """Write everything, and say what was written. `memory` still has the earlier run's records."""
    folder = folder_of(out, day)
    reports: dict[Path, bytes | None] = {_feedback_file(folder, s): None for s in memory.records}
    records, returns = {}, {}
    for row in rows:
        path = _feedback_file(folder, row.student)
        text = path.read_bytes() if path.exists() else None
        if row.record:
            new = as_file(feedback(day, row, row.record, marks))
            records[row.student] = replace(row.record, feedback_seal=seal(new.decode()))
            if (
                text is None or records[row.student] != row.record
            ):  # or else it may have been edited
                text = new
        reports[path] = text
        if text and (not row.record or row.record.account):
            returns[(row.record and row.record.feedback_name) or path.name] = text

    reports[folder / "summary.txt"] = as_file([*score_table(day, rows), *misconceptions(day, rows)])
    reports[folder / "rubric.txt"] = as_file(written_answers(day, []))
    reports[folder / "written.txt"] = as_file(written_answers(day, rows))
    said: list[str] = []
    if memory.target:
        path = folder / f"{memory.target.site.lower()}.csv"
        reports[path], said = _upload(day, rows, memory.target, path)
    essays = [essay for record in records.values() for essay in record.essays]
    rest = {
        folder / ESSAYS: with_new_essays(folder / ESSAYS, day, essays),
        folder / FEEDBACK_ZIP: feedback_zip(returns),
        folder / RECORDS: as_json(replace(memory, records=records)),
    }
    book = {out: gradebook(day, rows)}
    kept = [keep_earlier(out, book), keep_earlier(folder, reports)]
    write_all({**book, **rest, **reports})

    yield f"Grades: {out} ({sum(bool(row.cells.get('notes')) for row in rows)} with notes to read)"
    yield f"Feedback and this summary: {folder}"
    if essays:
        marked = sum(e.code in marks and marks[e.code].points is not None for e in essays)
        yield f"Essays: {marked} of {len(essays)} have a mark in {folder / ESSAYS}"
    yield from said
    yield from (f"What was different before is kept in {aside}" for aside in kept if aside)


def _feedback_file(folder: Path, student: str) -> Path:
    name = re.sub(r'[\\/:*?"<>|\0]', "_", student)  # a roster can hold any name
    return folder / "feedback" / f"{name}.txt"


def _upload(
    day: str, rows: list[Row], target: Target, path: Path
) -> tuple[bytes | None, list[str]]:
    """The site's file, and what the instructor should know before importing it."""
    out_of = max(row.number("possible") for row in rows)
    factor = scale(target, out_of, sum(exercise.points for exercise in DAYS[day]))
    ready = {
        row.student: (row.record.address, row.number("total") * factor)
        for row in rows
        if row.record and row.record.address and not awaits_a_mark(row)
    }
    scaled = f", scaled from {out_of:g} to the site's {target.out_of:g}" if factor != 1 else ""
    said = [f"For {target.site}: {path}, column {target.column!r}{scaled}"] if ready else []
    if left_out := [row.student for row in rows if row.student not in ready]:
        why = "essay not marked, excused, already graded there, or no account"
        said.append(f"Left out of {path.name} ({why}): {', '.join(left_out)}")
    return grades_file(target, list(ready.values()), out_of) if ready else None, said
