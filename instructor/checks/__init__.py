"""The grader's checks: the self-check's judges, on inputs that the student has not seen."""

from functools import cache

from instructor.checks import day14, day15
from workbook.exercises.exercise import Case, Exercise

FURTHER = day14.FURTHER | day15.FURTHER


def cases_for(exercise: Exercise, student: str) -> list[Case]:
    """The cases that a student is graded on. Each carries an equal share of the points."""
    return exercise.own(student) if exercise.own else _shared_cases(exercise)


@cache
def _shared_cases(exercise: Exercise) -> list[Case]:
    # A puzzle with one fixed answer has no further inputs.
    return FURTHER.get(exercise.name, exercise.examples)()
