"""Turn results into rows of the gradebook, and set them among the rows that it already has."""

from collections.abc import Iterator
from dataclasses import replace

from causalkit._names import listing
from instructor.collecting.roster import Roster
from instructor.collecting.submissions import Submission
from instructor.grading import Result
from instructor.reporting.copies import essay_fingerprint, fingerprints, same_code
from instructor.reporting.essay_sheet import Essay, new_essay, unsigned
from instructor.reporting.feedback import explain
from instructor.reporting.gradebook import Row, earlier_row, graded, own_cells
from instructor.reporting.records import Record
from instructor.reporting.uploads import Target, address_of, feedback_name
from instructor.tables import cell_text, printable, text_cell
from workbook.exercises.own import tidy_id


def merge(
    day: str, results: list[Result], earlier: list[Row], roster: Roster, target: Target | None
) -> list[Row]:
    """A new row for each who handed something in or had no row. The other rows stay."""
    fresh, kept = [], {row.student: row for row in earlier}
    accounts = {row.record.account for row in earlier if row.record}

    def turn(result: Result) -> tuple[bool, bool]:
        """An earlier row goes first to its own account, which may have another id by now."""
        person = result.submission.person
        return not person.entries, person.account not in accounts

    for result in sorted(results, key=turn):
        person = result.submission.person
        before = earlier_row(person.student, person.account, list(kept.values()))
        if before and not person.entries:
            continue
        fresh.append(_new_row(day, result, before, roster, target))
        if before:
            del kept[before.student]
    # Someone who was thought absent may turn out to be one whose id was in doubt.
    taken = {tidy_id(row.student) for row in fresh}
    others = [row for row in kept.values() if tidy_id(row.student) not in taken]
    return sorted([*_flag_copies(fresh, others), *others], key=lambda row: row.student)


def _new_row(
    day: str, result: Result, before: Row | None, roster: Roster, target: Target | None
) -> Row:
    submission, person = result.submission, result.submission.person
    old = before.record if before and before.record else Record()
    names = [
        person.enrolled.name if person.enrolled else "",
        *(e.label.name for e in person.entries),
    ]
    essays = [
        _essay(person.student, question, unsigned(text, [person.case_id, *names]), old)
        for question, text in result.writing.items()
    ]
    notes = list(result.notes)
    if roster.people and not person.enrolled:
        notes.append("not on the roster")
    tried = {name: mark for name, mark in result.marks.items() if mark.tried}
    record = Record(
        person.account,
        person.case_id,
        result.remarks,
        hints={name: list(explain(mark)) for name, mark in tried.items()},
        ideas={name: sorted({f.idea for f in mark.faults if f}) for name, mark in tried.items()},
        essays=essays,
        fingerprints=fingerprints(day, submission.programs),
        address=address_of(person, target, roster) if target else {},
        feedback_name=feedback_name(person, day),
        feedback_seal=old.feedback_seal,
    )
    if not roster.people and old.address:  # an earlier run may have had the roster
        record = replace(record, address=old.address)
    if not person.site and old.feedback_name:  # their file was fixed, and graded by itself
        record = replace(record, account=old.account, feedback_name=old.feedback_name)
    cells = {each.name: f"{result.points(each.name):g}" for each in graded(day)}
    cells |= {"notes": text_cell(printable("; ".join(notes)))}
    cells |= dict(_from_the_site(submission, next(filter(None, names), "")))
    if before:
        shown = {c: before.cells[c] for c in ("name", "late", "attempts") if c in before.cells}
        cells = shown | cells | own_cells(before, day)
    return Row(person.student, cells, record)


def _essay(student: str, question: str, text: str, old: Record) -> Essay:
    """An essay that has not changed keeps its code, and so its mark."""
    same = (e for e in old.essays if (e.question, e.text.split()) == (question, text.split()))
    return next(same, new_essay(student, question, text))


def _from_the_site(submission: Submission, name: str) -> Iterator[tuple[str, str]]:
    person = submission.person
    handed_in_as = person.entries[0].name if person.entries else ""
    if not name and tidy_id(person.student) not in tidy_id(handed_in_as):
        name = handed_in_as  # such as a repository's
    if name:
        yield "name", text_cell(printable(name))
    if submission.late is not None:
        yield "late", "yes" if submission.late else "no"
    if submission.attempts:
        yield "attempts", str(submission.attempts)


def _flag_copies(fresh: list[Row], others: list[Row]) -> Iterator[Row]:
    records = {row.student: row.record for row in [*fresh, *others] if row.record}
    essays = {s: {essay_fingerprint(e.text) for e in r.essays} - {""} for s, r in records.items()}
    for row in fresh:
        mine, rest = records[row.student], sorted(records.keys() - {row.student})
        alike = {
            "code": [s for s in rest if same_code(mine.fingerprints, records[s].fingerprints)],
            "essay": [s for s in rest if essays[row.student] & essays[s]],
        }
        flags = [f"identical {what} to {listing(who, 3)}" for what, who in alike.items() if who]
        notes = "; ".join(filter(None, [cell_text(row.cells["notes"]), *flags]))
        yield replace(row, cells=row.cells | {"notes": text_cell(notes)})
