"""Grade a class: run every file, mark every answer, and settle each student's result."""

import ast
import pickle
import queue
import textwrap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from causalkit._progress import progress
from instructor.cells import Cell
from instructor.checks import cases_for
from instructor.collecting.submissions import Submission
from instructor.marking import Attempt, CheckBroke, Mark, mark_all
from instructor.sandbox import CAN_FORK, Limits, Run, Sandbox
from instructor.solutions import solved_sheet
from workbook.exercises import DAYS
from workbook.exercises.exercise import Exercise, Outcome

# Libraries that are slow to import, by a word that shows that a file will need them.
LIBRARIES = {
    "causalkit.validation": ["causalkit.validation", "scipy.special"],
    "causalkit.effects": [
        "causalkit.effects",
        "causalkit.learner",
        "sklearn.linear_model",
        "sklearn.tree",
        "statsmodels.regression.linear_model",
    ],
    "draw_dag(": ["matplotlib.backends.backend_agg", "matplotlib.figure", "pygraphviz"],
    "matplotlib": ["matplotlib.pyplot"],
    "pandas": ["pandas", "pyarrow"],
    "scipy": ["scipy.stats"],
    "sklearn": ["sklearn.ensemble", "sklearn.linear_model"],
    "statsmodels": ["statsmodels.api", "statsmodels.formula.api"],
}


@dataclass(frozen=True)
class Result:
    submission: Submission
    marks: dict[str, Mark]  # by exercise; empty if there was nothing to run
    writing: dict[str, str]  # by exercise
    remarks: list[str]  # for the student
    notes: list[str]  # for the instructor: only what needs a decision

    def points(self, name: str) -> float:
        return self.marks[name].points if self.marks else 0


Marked = tuple[Run, list[Mark]]  # one file


def grade_class(
    day: str, term: str, submissions: list[Submission], limits: Limits, jobs: int
) -> list[Result]:
    """Each student's result, in the order of the submissions."""
    ran = _run_all(day, term, submissions, limits, min(jobs, len(submissions)) or 1)
    marks = iter(mark_all([attempt for files in ran for _, tries in files for attempt in tries]))
    return [
        _settle(day, term, each, [(run, [next(marks) for _ in tries]) for run, tries in files])
        for each, files in zip(submissions, ran, strict=True)
    ]


def _run_all(
    day: str, term: str, submissions: list[Submission], limits: Limits, jobs: int
) -> list[list[tuple[Run, list[Attempt]]]]:
    imports = _given_imports(day)
    every_file = [[imports, *cells] for each in submissions for cells in each.programs]
    sandboxes = [Sandbox(limits, _shared_libraries(every_file, jobs)) for _ in range(jobs)]
    idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
    for sandbox in sandboxes:
        idle.put(sandbox)

    def run_files(submission: Submission) -> list[tuple[Run, list[Attempt]]]:
        student = submission.person.case_id
        cases = {exercise: cases_for(day, exercise, student, term) for exercise in DAYS[day]}
        calls = {e.name: [pickle.dumps(case.args) for case in cases[e]] for e in cases}
        sandbox = idle.get()
        try:
            runs = [sandbox.run(student, [imports, *c], calls, term) for c in submission.programs]
        finally:
            idle.put(sandbox)
        return [
            (run, [Attempt(student, e, cases[e], _outcomes(run, e)) for e in cases]) for run in runs
        ]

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
    statements = ast.parse(solved_sheet(day)).body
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
    broken = [o for cell, o in run.cells.items() if o.error and cell.defines(exercise.name)]
    if broken and not any(outcome.tried for outcome in outcomes):
        error = f"Its cell did not run to the end. {broken[-1].error}"
        return [replace(broken[-1], error=error)] * len(outcomes)
    return outcomes


def _settle(day: str, term: str, submission: Submission, files: list[Marked]) -> Result:
    """Give each exercise its best mark among the student's files."""
    person = submission.person
    files = [file for file in files if _has_work(*file)] or files[:1]  # a blank is no rival to work
    best = [
        max(rivals, key=lambda mark: (mark.points, mark.tried))
        for rivals in zip(*(marks for _, marks in files), strict=True)
    ]
    runs = [run for run, _ in files]
    writing = {e.name: _writing(e, submission, files) for e in DAYS[day] if e.written}
    marks = {mark.attempt.exercise.name: mark for mark in best if not mark.attempt.exercise.written}

    both = [fault for entry in person.entries for fault in entry.faults]
    both += _missing(day, runs, best) if runs else [] if both else ["nothing was handed in"]
    if submission.terms and term not in submission.terms:
        both.append("the file is from another term's copy, whose puzzles differ")
    broken = [f"in {c.place}: {o.error}" for run in runs for c, o in run.cells.items() if o.error]
    remarks, notes = [*both, *broken[:3]], [*person.notes, *both]
    if len(files) > 1:
        remarks.append("your files differ, so each exercise has its best score")
    if person.mistyped:  # the id may be a classmate's, so the student is not told it
        remarks.append("the STUDENT_ID in your file is not the id that your own case was graded on")
        ids = f"{person.mistyped[0]!r} in the file, but graded as {person.case_id!r}"
        notes.append(f"STUDENT_ID mismatch: {ids}")
    notes += _to_decide(list(marks.values()), broken)
    writing = {name: text for name, text in writing.items() if text}
    return Result(submission, marks, writing, [*dict.fromkeys(remarks)], [*dict.fromkeys(notes)])


def _has_work(run: Run, marks: list[Mark]) -> bool:
    return any(mark.tried for mark in marks) or any(cell.error for cell in run.cells.values())


def _writing(exercise: Exercise, submission: Submission, files: list[Marked]) -> str:
    """All that was written for a question: returned, in Markdown, or failing those, in its cell."""
    returned = [run.calls[exercise.name][0].value for run, _ in files]
    loose = [source.writing[exercise.name] for source in submission.sources]
    texts = [textwrap.dedent(text).strip() for text in returned if isinstance(text, str)]
    texts = [*(texts or [each.code for each in loose]), *(each.prose for each in loose)]
    return "\n\n".join({" ".join(text.split()): text for text in texts if text}.values())


def _missing(day: str, runs: list[Run], marks: list[Mark]) -> Iterator[str]:
    def defined(name: str) -> bool:
        return any(cell.defines(name) for run in runs for cell in run.cells)

    if not any(mark.tried for mark in marks):
        days = [each for each in DAYS if any(defined(exercise.name) for exercise in DAYS[each])]
        whose = f": these are the exercises of {days[0]}" if days and day not in days else ""
        yield f"no exercise of this day was tried{whose}"
        return
    untried = [mark.attempt.exercise for mark in marks if not mark.tried]
    if gone := [each.name for each in untried if not (each.written or defined(each.name))]:
        yield f"renamed or deleted, and so not graded: {', '.join(gone)}"


def _to_decide(marks: list[Mark], broken: list[str]) -> Iterator[str]:
    """Points that may have been lost for something other than a wrong answer."""
    failed = []
    for mark in marks:
        name, outcomes = mark.attempt.exercise.name, mark.attempt.outcomes
        if any(outcome.waited for outcome in outcomes):
            yield f"{name} hit the wall clock: grade again if the machine was overloaded"
        elif any(isinstance(fault, CheckBroke) for fault in mark.faults):
            yield f"the check of {name} broke on this answer: mark it yourself"
        elif any(outcome.error for outcome in outcomes):
            failed.append(name)
    if failed and broken:
        yield f"a broken cell may have cost {', '.join(failed)} ({broken[0]})"
