"""Grade a class's download: python -m instructor.grade day14 submissions.zip --out grades.csv"""

import argparse
import glob
import sys
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import joblib

from instructor.arguments import path, show_any_name, term_name
from instructor.collecting.claims import Person
from instructor.collecting.downloads import read_download
from instructor.collecting.owners import identify
from instructor.collecting.roster import Roster, read_roster
from instructor.collecting.sites import as_time
from instructor.collecting.submissions import (
    ATTEMPTS,
    check_ids,
    check_term,
    submission_of,
    with_typed_id,
)
from instructor.grading import grade_class
from instructor.reporting.essay_sheet import read_marks
from instructor.reporting.gradebook import Row, earlier_row, possible, read_gradebook, with_totals
from instructor.reporting.outputs import ESSAYS, RECORDS, folder_of, save
from instructor.reporting.records import Memory, recall
from instructor.reporting.reports import score_table
from instructor.reporting.rows import merge
from instructor.reporting.uploads import target_of
from instructor.sandbox import Limits
from workbook.exercises import DAYS

ON_WINDOWS = (
    "On Windows, the files and the processes that a submission makes are not limited. "
    "See docs/instructors.md for grading in a container."
)


@dataclass(frozen=True)
class Options:
    roster: Path | None = None
    term: str = ""
    attempt: str = ATTEMPTS[0]
    due: datetime | None = None
    typed_ids: bool = False
    column: str = ""
    limits: Limits = field(default_factory=Limits)
    jobs: int = 1


def grade(day: str, download: Path, out: Path, options: Options) -> None:
    """Write the gradebook to `out`, and the reports to a folder beside it."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise ValueError(f"--out must name a .csv file, such as grades.csv, not {out}.")
    if options.roster and options.roster.resolve() == out.resolve():
        raise ValueError(f"{out} is the roster; give --out another name.")
    folder = folder_of(out, day)
    roster = read_roster(options.roster) if options.roster else Roster()
    memory = recall(folder / RECORDS)
    earlier = read_gradebook(out, day, memory.records)
    read_marks(folder / ESSAYS, day)  # all that can be refused is refused before the wait

    people = _who_handed_in(day, download, out, roster, earlier, options)
    submissions = [submission_of(person, options.attempt, options.due) for person in people]
    check_term(submissions, options.term)
    points = {exercise.name: exercise.points for exercise in DAYS[day]}
    staying = _staying(earlier, people)
    _check_alike(day, out, staying, memory, Memory(options.term, points))
    target = target_of(day, roster, people, options.column)
    if earlier and memory.target and not (options.roster or options.column):
        target = memory.target
    folder.mkdir(parents=True, exist_ok=True)

    print(f"Grading {sum(bool(person.entries) for person in people)} in {download} ...", flush=True)
    results = grade_class(day, options.term, submissions, options.limits, options.jobs)
    marks = read_marks(folder / ESSAYS, day)
    rows = with_totals(day, merge(day, results, earlier, roster, target), marks)
    said = list(save(day, out, rows, marks, Memory(options.term, points, target, memory.records)))
    print(*score_table(day, rows), "", *said, sep="\n")
    if staying:
        print(f"Not in this download, and kept as they were: {len(staying)}")
    if roster.people and (others := [p.student for p in people if not p.enrolled]):
        print(f"Graded, but not on the roster: {', '.join(map(repr, others))}")


def _who_handed_in(
    day: str, download: Path, out: Path, roster: Roster, earlier: list[Row], options: Options
) -> list[Person]:
    endings = [".old*", *(f"-{each}*" for each in DAYS)]
    ours = [out, *(p for end in endings for p in out.parent.glob(glob.escape(out.stem) + end))]
    entries = read_download(download, day, skip=[*ours, *filter(None, [options.roster])])
    if not entries and not earlier:
        raise ValueError(f"{download} is empty; put a file or a folder for each student in it.")
    records = {row.student: row.record for row in earlier if row.record and row.record.account}
    graded = [Person(student, each.case_id, each.account) for student, each in records.items()]
    people = identify(entries, roster, graded)
    if options.typed_ids:
        return [with_typed_id(person) for person in people]
    check_ids(people)
    return people


def _staying(earlier: list[Row], people: list[Person]) -> list[Row]:
    """The rows with work in them that this download does not replace."""
    replaced = [earlier_row(p.student, p.account, earlier) for p in people if p.entries]
    students = {row.student for row in replaced if row}
    worked = [row for row in earlier if (row.record.account if row.record else row.number("total"))]
    return [row for row in worked if row.student not in students]


def _check_alike(day: str, out: Path, staying: list[Row], then: Memory, now: Memory) -> None:
    """Refuse to mix two classes, or two ways of counting, in one gradebook."""
    for row in staying:
        same = then.points == now.points if row.record else row.number("possible") >= possible(day)
        if not same or then.term != now.term:
            term = f"the term {then.term!r}" if then.term else "no term"
            how = term if same else "other points"
            raise ValueError(
                f"{out} has students such as {row.student!r} who were graded with {how}, and are "
                "not in this download. Grade them all, or give --out another name."
            )


def _deadline(text: str) -> datetime | None:
    try:
        return as_time(text if ":" in text else f"{text} 23:59:59")
    except ValueError:
        raise argparse.ArgumentTypeError('write it as "2027-01-10 17:00"') from None


def main(arguments: list[str] | None = None) -> None:
    show_any_name()
    parser = argparse.ArgumentParser(
        "python -m instructor.grade",
        description="Grade a day's exercises for a whole class, or again for some of it.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("day", choices=DAYS)
    add("download", type=path, help="a course site's zip file, a folder of submissions, or one")
    add("--out", type=path, default="grades.csv", help="the gradebook")
    add("--roster", type=path, help="the course site's export of its gradebook, or ids, one a line")
    add("--term", type=term_name, default="", help="the term that the copy was released for")
    add("--attempt", choices=ATTEMPTS, default=Options.attempt, help="which of several counts")
    add("--due", type=_deadline, help="the deadline, where the download has times")
    add("--typed-ids", action="store_true", help="draw every own case from its file's STUDENT_ID")
    add("--column", default="", help="the assignment's name in Canvas")
    add("--seconds", type=float, default=Limits.seconds, help="CPU time for one cell or call")
    add("--megabytes", type=int, default=Limits.megabytes, help="memory for one submission")
    add("--jobs", type=int, default=joblib.cpu_count(), help="submissions to run at once")
    given = vars(parser.parse_args(arguments))
    limits = Limits(given.pop("seconds"), given.pop("megabytes"))
    if not (0 < limits.seconds <= 3600 and limits.megabytes >= 500 and given["jobs"] > 0):
        parser.error("--seconds must be 0 to 3600, --megabytes 500 or more, and --jobs 1 or more.")
    if sys.platform == "win32":
        print(ON_WINDOWS, file=sys.stderr)
    day, download, out = (given.pop(name) for name in ("day", "download", "out"))
    try:
        grade(day, download, out, Options(limits=limits, **given))
    except (ValueError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped before the end; no grades were written.")


if __name__ == "__main__":
    main()
