"""The self-check behind `day14/exercises.py` and `day15/exercises.py`.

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
from workbook.exercises.exercise import Exercise, attempt, hint_for
from workbook.exercises.own import tidy_id

DAYS = {"day14": day14.EXERCISES, "day15": day15.EXERCISES}
PATIENCE = 30  # CPU seconds for one call

PASSED, FAILED, NOT_TRIED, WRITTEN = "passed", "failed", "not tried", "written"


def example(name: str, number: int = 1) -> tuple[Any, ...]:
    """The arguments that the self-check gives to an exercise, for you to look at and try.

    >>> g, node = example("knock_on_effects", 1)
    >>> node
    'price'
    """
    exercise = _find(name, [exercise for day in DAYS.values() for exercise in day])
    if exercise.own:
        raise ValueError(f"{name} has no shared examples; call own_case for yours.")
    cases = exercise.examples()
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
    [cases] = [exercise.own for exercise in _exercises(day) if exercise.own]
    return cases(student_id)[0].args


def self_check(day: str, namespace: Mapping[str, Any]) -> Callable[..., None]:
    """Make `check`: `check(name)` judges one exercise, and `check()` the whole day.

    Both look at `namespace` when they are called, so a notebook checks what it has defined. A file
    that is run reports once, at `check()`. A file that is imported does not report.
    """
    exercises = _exercises(day)

    def check(name: str | None = None) -> None:
        if namespace.get("__name__") != "__main__":
            return
        if name is None:
            statuses = [_report(exercise, namespace) for exercise in exercises]
            graded = sum(not exercise.written for exercise in exercises)
            print(f"\n{statuses.count(PASSED)} of {graded} passed.")
        elif hasattr(sys, "ps1"):  # only a notebook or a console has a prompt
            _report(_find(name, exercises), namespace)

    return check


def verdict(exercise: Exercise, namespace: Mapping[str, Any]) -> tuple[str, str]:
    """An exercise's status, and a hint about the first case that it fails."""
    student_id = tidy_id(namespace.get("STUDENT_ID"))
    if exercise.own and not student_id:
        return NOT_TRIED, "Set STUDENT_ID, at the top, to get your own case."
    cases = exercise.own(student_id) if exercise.own else exercise.examples()
    fresh = exercise.own(student_id) if exercise.own else exercise.examples()  # theirs to change
    for number, (case, copy) in enumerate(zip(cases, fresh, strict=True), 1):
        with _time_limit():
            outcome = attempt(namespace, exercise.name, copy.args)
        if not outcome.tried and number == 1:
            return NOT_TRIED, ""
        if hint := hint_for(exercise, case, outcome):
            if case.args and not exercise.own:
                hint += f'\nTo see the arguments: example("{exercise.name}", {number})'
            return FAILED, hint
    if exercise.written:
        return WRITTEN, "Your instructor marks this one; read it against the rubric."
    return PASSED, ""


def _report(exercise: Exercise, namespace: Mapping[str, Any]) -> str:
    status, hint = verdict(exercise, namespace)
    print(f"{exercise.name:<22}{status}")
    for line in hint.splitlines():
        print(textwrap.indent(textwrap.fill(line, 88, break_on_hyphens=False), "    "))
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
    if day not in DAYS:
        raise unknown("day", day, DAYS)
    return DAYS[day]


def _find(name: str, exercises: list[Exercise]) -> Exercise:
    by_name = {exercise.name: exercise for exercise in exercises}
    if name not in by_name:
        raise unknown("exercise", name, by_name)
    return by_name[name]
