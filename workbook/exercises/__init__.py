"""The self-check behind each sheet of exercises, such as `day14/exercises.py`.

It knows a right answer when it sees one, and has a hint for a wrong one, but holds no solutions.
Students' files import `example`, `own_case` and `self_check` from here, so those names stay.
"""

import contextlib
import signal
import sys
import textwrap
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from causalkit._names import unknown
from workbook.exercises import day14, day15
from workbook.exercises.answers import Malformed, Wrong
from workbook.exercises.exercise import Case, Exercise, Outcome, attempt, fault_in
from workbook.exercises.own import tidy_id
from workbook.exercises.terms import installed_term

SHEETS = {"day14": day14.EXERCISES, "day15": day15.EXERCISES}
DAYS = {day: [each for each in sheet if each.points] for day, sheet in SHEETS.items()}  # as set
TERM = installed_term()
PATIENCE = 30  # CPU seconds for one call

PASSED, FAILED, NOT_TRIED = "passed", "failed", "not tried"
WRITTEN, ANSWERED, DROPPED = "written", "answered", "dropped"


def example(name: str, number: int = 1) -> tuple[Any, ...]:
    """The arguments that the self-check gives to an exercise, for you to look at and try.

    >>> g, node = example("knock_on_effects", 1)
    >>> node
    'price'
    """
    exercise = _find(name, [exercise for sheet in SHEETS.values() for exercise in sheet])
    cases = exercise.puzzle(TERM) if exercise.puzzle else exercise.examples()
    if number not in range(1, len(cases) + 1):
        raise ValueError(f"The examples of {name} are numbered from 1 to {len(cases)}.")
    return cases[number - 1].args


def own_case(day: str, student_id: str) -> tuple[Any, ...]:
    """The graph and the data of your own case, the day's last exercise.

    >>> draft, data = own_case("day14", "ada")
    >>> data.shape
    (2000, 7)
    """
    if not tidy_id(student_id):
        raise ValueError("Set STUDENT_ID first: your own case is made from it.")
    for exercise in _exercises(day):
        if exercise.own:
            return exercise.own(student_id, TERM)[0].args
    raise ValueError(f"The exercises of {day} have no case of your own.")


def self_check(day: str, namespace: Mapping[str, Any]) -> Callable[..., None]:
    """Make `check`: `check(name)` judges one exercise, and `check()` the whole day.

    Both look at `namespace` when they are called, so a notebook checks what it has defined. A file
    that is run reports once, at `check()`. A file that is imported does not report.
    `check(name, practice=answer)` judges an answer to the practice case, `example(name)`.
    """
    exercises = _exercises(day)

    def check(name: str | None = None, practice: Any = None) -> None:
        if namespace.get("__name__") != "__main__":
            return
        if name is None:
            statuses = [_report(each.name, *verdict(each, namespace)) for each in DAYS[day]]
            judged = sum(not each.written for each in DAYS[day]) - statuses.count(ANSWERED)
            rest = " Your own case is left to the grader." * (ANSWERED in statuses)
            print(f"\n{statuses.count(PASSED)} of {judged} passed.{rest}")
        elif practice is not None:
            _report("the practice case", *_on_practice(_find(name, exercises), practice))
        elif hasattr(sys, "ps1"):  # only a notebook or a console has a prompt
            _report(name, *verdict(_find(name, exercises), namespace))

    return check


def verdict(exercise: Exercise, namespace: Mapping[str, Any]) -> tuple[str, str]:
    """An exercise's status, and a hint."""
    if not exercise.points:
        return DROPPED, "Your instructor has dropped this exercise."
    if exercise.own:
        return _on_own_case(exercise, exercise.own, namespace)
    if exercise.puzzle:
        return _on_puzzle(exercise, exercise.puzzle, namespace)
    for number, (case, outcome) in enumerate(_calls(exercise, exercise.examples, namespace), 1):
        if not outcome.tried and number == 1:
            return NOT_TRIED, ""
        if fault := fault_in(exercise, case, outcome):
            return FAILED, _with_input(fault, exercise, number) if case.args else str(fault)
    if exercise.written:
        return WRITTEN, "Your instructor marks this one; read it against the rubric."
    return PASSED, ""


def _on_puzzle(
    exercise: Exercise, parts: Callable[[str], list[Case]], namespace: Mapping[str, Any]
) -> tuple[str, str]:
    """One hint for every wrong answer: a hint that changed would lead to the right one by steps."""
    calls = list(_calls(exercise, lambda: parts(TERM), namespace))
    if not calls[0][1].tried:
        return NOT_TRIED, ""
    faults = [fault_in(exercise, *call) for call in calls]
    if hint := _about_form(faults):
        return FAILED, hint
    return (FAILED, f"Not all of it is right. {exercise.revisit}") if any(faults) else (PASSED, "")


def _on_own_case(
    exercise: Exercise, own: Callable[[str, str], list[Case]], namespace: Mapping[str, Any]
) -> tuple[str, str]:
    """Only the form of the student's own answer, and then the practice cases."""
    student_id = tidy_id(namespace.get("STUDENT_ID"))
    if not student_id:
        return NOT_TRIED, "Set STUDENT_ID, at the top, to get your own case."
    calls = list(_calls(exercise, lambda: own(student_id, TERM), namespace))
    if not calls[0][1].tried:
        return NOT_TRIED, ""
    if hint := _about_form([fault_in(exercise, *call) for call in calls]):
        return FAILED, hint
    faults = [fault_in(exercise, *call) for call in _calls(exercise, exercise.examples, namespace)]
    if _about_form(faults):  # the answer was typed in, or its code is for this one case
        return ANSWERED, (
            "Its form is right; only the grader says whether the answer is. To test your method, "
            f'solve example("{exercise.name}") and run check("{exercise.name}", practice=answer).'
        )
    for number, fault in enumerate(faults, 1):
        if fault:
            return FAILED, f"On a practice case: {_with_input(fault, exercise, number)}"
    return PASSED, ""


def _on_practice(exercise: Exercise, answer: Any) -> tuple[str, str]:
    if not exercise.own:
        raise ValueError(f'{exercise.name} has no practice case; run check("{exercise.name}").')
    fault = fault_in(exercise, *next(_calls(exercise, exercise.examples, {exercise.name: answer})))
    return (FAILED, str(fault)) if fault else (PASSED, "")


def _calls(
    exercise: Exercise, cases: Callable[[], list[Case]], namespace: Mapping[str, Any]
) -> Iterator[tuple[Case, Outcome]]:
    for case, copy in zip(cases(), cases(), strict=True):  # the copy is the student's to change
        with _time_limit():
            outcome = attempt(namespace, exercise.name, copy.args)
        yield case, outcome


def _about_form(faults: list[Wrong | None]) -> str:
    return next((str(fault) for fault in faults if isinstance(fault, Malformed)), "")


def _with_input(fault: Wrong, exercise: Exercise, number: int) -> str:
    return f'{fault}\nTo see the arguments: example("{exercise.name}", {number})'


def _report(name: str, status: str, hint: str) -> str:
    print(f"{name:<21} {status}")
    for line in hint.splitlines():
        text = textwrap.indent(textwrap.fill(line, 88, break_on_hyphens=False), "    ")
        encoding = sys.stdout.encoding or "utf-8"  # an error may quote what a terminal cannot show
        print(text.encode(encoding, "backslashreplace").decode(encoding))
    return status


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    """Break an endless loop. Windows has no such timer, and there Ctrl-C must do."""
    if not hasattr(signal, "SIGPROF") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def give_up(*_: object) -> None:
        raise TimeoutError(f"still running after {PATIENCE} seconds; is there an endless loop?")

    before = signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, PATIENCE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def _exercises(day: str) -> list[Exercise]:
    if day not in SHEETS:
        raise unknown("day", day, SHEETS)
    return SHEETS[day]


def _find(name: str, exercises: list[Exercise]) -> Exercise:
    by_name = {exercise.name: exercise for exercise in exercises}
    if name not in by_name:
        raise unknown("exercise", name, by_name)
    return by_name[name]
