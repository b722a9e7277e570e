"""Homework, gradebooks and a roster that were made with version 0.1.0 keep their marks."""

import shutil
from pathlib import Path

import jupytext
import pytest

from instructor.blanks import as_notebook
from instructor.tests.classroom import graded, read_csv
from workbook.exercises import DAYS

RELEASED = Path(__file__).with_name("released")
ROSTER = f"--roster={RELEASED / 'roster.txt'}"
POINTS_THEN = {"day14": [1, 2, 1, 3, 3, 2, 2, 2, 2, 2], "day15": [1, 2, 2, 3, 2, 2, 3, 2, 3]}


@pytest.fixture(params=POINTS_THEN)
def day(request):
    points = [exercise.points for exercise in DAYS[request.param] if not exercise.written]
    if points != POINTS_THEN[request.param]:
        pytest.skip("the instructor has changed this day's exercises or points")
    return request.param


@pytest.mark.parametrize("form", ["py", "ipynb"])
def test_homework_with_a_typed_own_case_gets_the_same_gradebook(tmp_path, day, form):
    [file] = (RELEASED / day).iterdir()
    student, stored, _ = file.name.split(".")
    text = file.read_text("utf-8")
    if form != stored:
        as_module = form == "py"
        text = (
            jupytext.writes(jupytext.reads(text, "ipynb"), "py:percent")
            if as_module
            else as_notebook(text)
        )
    grades = graded(tmp_path, day, {f"{student}.{form}": text}, ROSTER)
    assert (tmp_path / "grades.csv").read_text() == (RELEASED / f"{day}.csv").read_text()
    [essay] = read_csv(grades.reports / "essays.csv")
    assert "instructor" not in essay["answer"]  # the question's older wording is no part of it


def test_a_gradebook_keeps_its_rows_when_a_latecomer_is_graded_into_it(tmp_path, day):
    shutil.copy(RELEASED / f"{day}.csv", tmp_path / "grades.csv")
    rows = graded(tmp_path, day, {"s1010.py": ""}, ROSTER).rows
    *others, _ = read_csv(RELEASED / f"{day}.csv")
    assert [rows[row["student"]] for row in others] == others and "empty" in rows["s1010"]["notes"]
