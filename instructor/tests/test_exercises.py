"""Right answers score, wrong ones get their hint, and the self-check and the grader agree."""

import re

import pandas as pd
import polars as pl
import pytest

from instructor.blanks import as_notebook, blank_module
from instructor.reports import possible
from instructor.solutions import solutions
from instructor.tests.answers import RIGHT, WRONG
from instructor.tests.classroom import answering, graded, solved
from workbook.exercises import DAYS, verdict

EXERCISES = {exercise.name: exercise for day in DAYS for exercise in DAYS[day]}
DAY_OF = {exercise.name: day for day in DAYS for exercise in DAYS[day]}
LABELS = [f"{name}-{number}" for number, (name, _, _) in enumerate(WRONG)]


def right_otherwise(day):
    return answering(solved(day), {name: RIGHT[name] for name in RIGHT if DAY_OF[name] == day})


def run(source):
    namespace = {"__name__": "student"}
    exec(source, namespace)
    return namespace


def one_wrong_file(number):
    """Wrong answers share files: each goes into the first with no answer to its exercise."""
    return f"wrong{[name for name, _, _ in WRONG[:number]].count(WRONG[number][0])}"


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    def grade(day):
        files = {
            "solved.py": solved(day, "solved"),
            "solved_notebook.ipynb": as_notebook(solved(day, "solved_notebook")),
            "blank.py": blank_module(day),
            "blank_notebook.ipynb": as_notebook(blank_module(day)),
            "otherwise.py": right_otherwise(day),
        }
        for number, (name, body, _) in enumerate(WRONG):
            if DAY_OF[name] == day:
                file = f"{one_wrong_file(number)}.py"
                files[file] = answering(files.get(file, solved(day)), {name: body})
        return graded(tmp_path_factory.mktemp(day), day, files)

    return {day: grade(day) for day in DAYS}


@pytest.mark.parametrize("day", DAYS)
@pytest.mark.parametrize("student", ["solved", "solved_notebook"])
def test_the_solutions_score_everything(classes, day, student):
    row = classes[day].rows[student]
    assert row["total"] == row["possible"] == str(possible(day)) and row["notes"] == ""


@pytest.mark.parametrize("day", DAYS)
@pytest.mark.parametrize("student", ["blank", "blank_notebook"])
def test_the_blanks_score_nothing(classes, day, student):
    assert classes[day].total(student) == 0
    assert classes[day].feedback(student).count("not tried") == len(DAYS[day])


@pytest.mark.parametrize("day", DAYS)
def test_other_right_answers_in_other_forms_score_everything(classes, day):
    assert classes[day].total("otherwise") == possible(day), classes[day].feedback("otherwise")


@pytest.mark.parametrize("day", DAYS)
def test_the_self_check_passes_right_answers_and_skips_blanks(day):
    for source in solved(day), right_otherwise(day):
        namespace = run(source)
        statuses = [verdict(exercise, namespace)[0] for exercise in DAYS[day]]
        assert statuses == ["written" if e.written else "passed" for e in DAYS[day]]
    blank = run(blank_module(day)) | {"STUDENT_ID": "ada"}
    assert {verdict(exercise, blank) for exercise in DAYS[day]} == {("not tried", "")}


@pytest.mark.parametrize(
    ("name", "reshape"),
    [
        ("find_missing_arrows", lambda arrows: pl.DataFrame(arrows, ["a", "b"], orient="row")),
        ("reversible_arrows", pd.DataFrame),
        ("claims_from_parents", lambda claims: pd.DataFrame(claims, columns=["a", "b", "given"])),
        ("predict_slopes", pd.DataFrame),
        ("hide_the_arrow", lambda weight: pd.Series({"weight": weight})),
        ("split_the_gap", pl.DataFrame),
        ("spend_under_plan", lambda spend: pl.DataFrame({"spend": [spend]})),
        ("sort_the_controls", lambda labels: pd.DataFrame([labels])),
    ],
)
def test_a_right_answer_may_come_as_a_table(name, reshape):
    right = solutions(DAY_OF[name])[name]
    namespace = {name: lambda *args: reshape(right(*args)), "STUDENT_ID": "ada"}
    assert verdict(EXERCISES[name], namespace) == ("passed", "")


def test_every_graded_exercise_has_a_typical_wrong_answer():
    assert {name for name, _, _ in WRONG} == {n for n, e in EXERCISES.items() if not e.written}


@pytest.mark.parametrize(("name", "body", "hint"), WRONG, ids=LABELS)
def test_a_wrong_answer_gets_its_hint_from_the_self_check(name, body, hint):
    status, text = verdict(EXERCISES[name], run(answering(solved(DAY_OF[name]), {name: body})))
    assert status == "failed" and hint in text


@pytest.mark.parametrize("number", range(len(WRONG)), ids=LABELS)
def test_a_wrong_answer_loses_points_and_gets_its_hint_from_the_grader(classes, number):
    name, _, hint = WRONG[number]
    grades, student = classes[DAY_OF[name]], one_wrong_file(number)
    assert float(grades.rows[student][name]) < EXERCISES[name].points
    assert hint in grades.feedback(student)


def test_a_partly_right_answer_gets_part_of_the_points(classes):
    assert classes["day14"].rows["wrong0"]["predict_slopes"] == "2.5"  # five stories of six


@pytest.mark.parametrize("day", DAYS)
def test_the_gradebook_keeps_its_columns_and_points(classes, day):
    columns = {
        "day14": "knock_on_effects delivery_dag unroll_loop predict_slopes block_the_paths "
        "claims_from_parents judge_drafts reversible_arrows hide_the_arrow find_missing_arrows",
        "day15": "three_questions split_the_gap spend_under_plan sort_the_controls "
        "cheapest_controls fool_the_regression effect_on_the_rest value_of_targeting "
        "run_your_study",
    }[day].split()
    assert list(classes[day].rows["solved"]) == ["student", *columns, "total", "possible", "notes"]
    assert possible(day) == {"day14": 20, "day15": 20}[day]


@pytest.mark.parametrize("day", DAYS)
def test_written_answers_are_collected_with_the_rubric(classes, day):
    [name] = [exercise.name for exercise in DAYS[day] if exercise.written]
    written = (classes[day].reports / "written.txt").read_text(encoding="utf-8")
    assert "| Rubric | Marks |" in written
    assert "== blank ==\n    (no answer)" in written
    assert f"== solved ==\n    {solutions(day)[name]().strip()[:50]}" in written


def test_the_summary_puts_the_hardest_first_and_counts_hints(classes):
    summary = (classes["day14"].reports / "summary.txt").read_text(encoding="utf-8")
    means = [int(mean) for mean in re.findall(r"(?m)^\w+ +(\d+)%", summary)]
    assert len(means) == sum(not exercise.written for exercise in DAYS["day14"])
    assert means == sorted(means) and means[0] < means[-1]
    assert "1 x That doubles the slope" in summary


@pytest.mark.parametrize("day", DAYS)
def test_the_text_states_each_exercises_points(day):
    stated = re.findall(r"(?m)^# \*After [\d.]+ (\d|Marked)", solved(day))
    assert stated == [str(exercise.points or "Marked") for exercise in DAYS[day]]
