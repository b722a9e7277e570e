"""The pytest test behind every point. `instructor/marking.py` gives it its parameters."""

import pytest

from workbook.exercises.exercise import Case, Exercise, Outcome, hint_for


def test_answer(exercise: Exercise, case: Case, outcome: Outcome) -> None:
    if hint := hint_for(exercise, case, outcome):
        pytest.fail(hint, pytrace=False)
