"""Grade a class: run every file, mark every answer, and settle each student's result."""

import ast
import pickle
import queue
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from causalkit._progress import progress
from instructor.cells import Cell
from instructor.checks import cases_for
from instructor.marking import UNREADABLE, Attempt, Mark, mark_all
from instructor.sandbox import CAN_FORK, WAITED, Limits, Run, Sandbox
from instructor.solutions import solution_file
from instructor.submissions import Submission
from workbook.exercises import DAYS
from workbook.exercises.exercise import Exercise, Outcome
from workbook.exercises.own import tidy_id

# Libraries that are slow to import, by a word that shows that a file will need them.
LIBRARIES = {
    "causalkit.validation": ["causalkit.validation", "scipy.special"],
    "causalkit.effects": ["causalkit.effects"],
    "draw_dag(": ["matplotlib.backends.backend_agg", "matplotlib.figure", "pygraphviz"],
    "matplotlib": ["matplotlib.pyplot"],
    "pandas": ["pandas", "pyarrow"],
    "scipy": ["scipy.stats"],
    "sklearn": ["sklearn.ensemble", "sklearn.linear_model"],
    "statsmodels": ["statsmodels.api", "statsmodels.formula.api"],
}


@dataclass(frozen=True)
class Result:
    student: str
    marks: dict[str, Mark]  # by exercise; empty if there was nothing to run
    writing: list[tuple[str, str]]  # (exercise, text)
    notes: list[str]

    def points(self, name: str) -> float:
        return self.marks[name].points if self.marks else 0

    @property
    def total(self) -> float:
        return round(sum(mark.points for mark in self.marks.values()), 2)


def grade_class(day: str, submissions: list[Submission], limits: Limits, jobs: int) -> list[Result]:
    """Each student's result, in the order of the submissions."""
    ran = _run_all(day, submissions, limits, jobs)
    marks = iter(mark_all([a for files in ran for _, tries in files.values() for a in tries]))
    return [
        _settle(day, each, {f: (run, [next(marks) for _ in a]) for f, (run, a) in files.items()})
        for each, files in zip(submissions, ran, strict=True)
    ]


def _run_all(
    day: str, submissions: list[Submission], limits: Limits, jobs: int
) -> list[dict[str, tuple[Run, list[Attempt]]]]:
    imports = _given_imports(day)
    every_file = [[imports, *cells] for each in submissions for cells in each.files.values()]
    sandboxes = [Sandbox(limits, _shared_libraries(every_file, jobs)) for _ in range(jobs)]
    idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
    for sandbox in sandboxes:
        idle.put(sandbox)

    def run_files(submission: Submission) -> dict[str, tuple[Run, list[Attempt]]]:
        student = submission.student
        cases = {exercise: cases_for(exercise, student) for exercise in DAYS[day]}
        calls = {e.name: [pickle.dumps(case.args) for case in cases[e]] for e in cases}
        sandbox = idle.get()
        try:
            runs = {
                file: sandbox.run(student, [imports, *cells], calls)
                for file, cells in submission.files.items()
            }
        finally:
            idle.put(sandbox)
        return {
            file: (run, [Attempt(student, e, cases[e], _outcomes(run, e)) for e in cases])
            for file, run in runs.items()
        }

    pool = ThreadPoolExecutor(jobs)
    try:
        return list(progress(pool.map(run_files, submissions), "Grading", len(submissions)))
    finally:
        for sandbox in sandboxes:
            sandbox.cancelled.set()
        pool.shutdown(cancel_futures=True)
        for sandbox in sandboxes:
            sandbox.close()


def _given_imports(day: str) -> Cell:
    """The blank's imports. They run first, so that a slip in that cell costs no answer."""
    statements = ast.parse(solution_file(day).read_bytes()).body
    imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
    return Cell("the workbook's imports", "\n".join(map(ast.unparse, imports)))


def _shared_libraries(files: list[list[Cell]], jobs: int) -> list[str]:
    """The libraries that so many files need that it pays to import them before forking."""
    return [
        library
        for word, libraries in LIBRARIES.items()
        if CAN_FORK and sum(any(word in cell.code for cell in cells) for cells in files) > jobs
        for library in libraries
    ]


def _outcomes(run: Run, exercise: Exercise) -> list[Outcome]:
    """An exercise's outcomes. If its cell broke before defining it, that is the reason."""
    outcomes = run.calls[exercise.name]
    errors = [o.error for cell, o in run.cells.items() if o.error and cell.defines(exercise.name)]
    if errors and not any(outcome.tried for outcome in outcomes):
        return [Outcome(error=f"Its cell did not run to the end. {errors[-1]}")] * len(outcomes)
    return outcomes


def _settle(day: str, submission: Submission, files: dict[str, tuple[Run, list[Mark]]]) -> Result:
    """Give each exercise its best mark among the student's files."""
    notes = list(submission.notes)
    worked = {name: file for name, file in files.items() if _has_work(*file)}
    files = worked or dict(list(files.items())[:1])  # a blank beside the work is no rival to it
    if len(files) > 1:
        totals = (f"{f} {sum(m.points for m in marks):g}" for f, (_, marks) in files.items())
        notes.append(f"the files differ ({', '.join(totals)}): each exercise has its best score")
    best = [
        max(rivals, key=lambda mark: (mark.points, mark.tried))
        for rivals in zip(*(marks for _, marks in files.values()), strict=True)
    ]
    writing = [
        (mark.attempt.exercise.name, mark.attempt.outcomes[0].value)
        for _, marks in files.values()
        for mark in marks
        if mark.attempt.exercise.written and not any(mark.hints)
    ]
    for run, marks in files.values():
        notes += _remarks(day, submission.student, run, marks)
    by_name = {mark.attempt.exercise.name: mark for mark in best}
    return Result(submission.student, by_name, [*dict.fromkeys(writing)], [*dict.fromkeys(notes)])


def _has_work(run: Run, marks: list[Mark]) -> bool:
    return any(mark.tried for mark in marks) or any(cell.error for cell in run.cells.values())


def _remarks(day: str, student: str, run: Run, marks: list[Mark]) -> Iterator[str]:
    """What the instructor should know about one file, apart from wrong answers."""
    claimed = [str(outcome.value) for outcome in run.cells.values() if outcome.value]
    if claimed and tidy_id(claimed[-1]) != tidy_id(student):
        yield f"STUDENT_ID mismatch: {claimed[-1]!r} in the file, but graded as {student!r}"
    if any(mark.tried for mark in marks):
        untried = [mark.attempt.exercise.name for mark in marks if not mark.tried]
        if gone := [name for name in untried if not any(c.defines(name) for c in run.cells)]:
            yield f"renamed or deleted, and so not graded: {', '.join(gone)}"
    else:
        days = [d for d in DAYS if any(c.defines(e.name) for c in run.cells for e in DAYS[d])]
        whose = f": these are the exercises of {days[0]}" if days and day not in days else ""
        yield f"no exercise of this day was tried{whose}"
    broken = [f"in {cell.place}: {o.error}" for cell, o in run.cells.items() if o.error]
    yield from broken[:3]
    if broken[3:]:
        yield f"and {len(broken) - 3} more broken cells"
    for mark in marks:
        name = mark.attempt.exercise.name
        if any(WAITED in hint for hint in mark.hints):
            yield f"{name} hit the wall clock: grade again if the machine was overloaded"
        elif any(hint.startswith(UNREADABLE) for hint in mark.hints):
            yield f"the check of {name} broke on this answer: mark it yourself"
        elif errors := [o.error for o in mark.attempt.outcomes if o.error]:
            yield f"in {name}: {errors[0]}"
