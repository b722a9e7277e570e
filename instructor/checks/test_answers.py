"""The pytest test behind every point. `instructor/marking.py` gives it its parameters."""

from workbook.exercises.exercise import Case, Exercise, Outcome, fault_in


def test_answer(exercise: Exercise, case: Case, outcome: Outcome) -> None:
    if fault := fault_in(exercise, case, outcome):
        raise fault
