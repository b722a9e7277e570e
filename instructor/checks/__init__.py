"""The grader's checks: the self-check's judges, on inputs that the student has not seen."""

from functools import cache

from instructor.solutions import solutions
from workbook.exercises.exercise import Case, Exercise


def cases_for(day: str, exercise: Exercise, student: str, term: str = "") -> list[Case]:
    """The cases that a student is graded on. Each carries an equal share of the points."""
    return exercise.own(student, term) if exercise.own else _shared_cases(day, exercise, term)


@cache
def _shared_cases(day: str, exercise: Exercise, term: str) -> list[Case]:
    if exercise.puzzle:
        return exercise.puzzle(term)
    return solutions(day).get(f"further_{exercise.name}", exercise.examples)()
