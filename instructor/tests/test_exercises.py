"""Right answers score, wrong ones get their hint, and the self-check and the grader agree."""

import copy
import re
from itertools import product

import pandas as pd
import polars as pl
import pytest

from instructor.blanks import as_notebook
from instructor.checks import cases_for
from instructor.reporting.gradebook import possible
from instructor.sheets import blank_module
from instructor.solutions import solutions
from instructor.tests.answers import PLAUSIBLE, RIGHT, WRONG
from instructor.tests.classroom import answering, graded, solved, typed_in
from workbook.exercises import DAYS, SHEETS, example, own_case, self_check, verdict
from workbook.exercises.exercise import attempt, fault_in

EXERCISES = {exercise.name: exercise for day in DAYS for exercise in DAYS[day]}
DAY_OF = {exercise.name: day for day in SHEETS for exercise in SHEETS[day]}
WRONG = [each for each in WRONG if each[0] in EXERCISES]  # an instructor may drop any
LABELS = [f"{name}-{number}" for number, (name, _, _) in enumerate(WRONG)]


def right_otherwise(day):
    bodies = {name: RIGHT[name] for name in RIGHT if DAY_OF[name] == day}
    return answering(solved(day, "otherwise"), bodies)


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
                files[file] = answering(files.get(file, solved(day, file[:-3])), {name: body})
        return graded(tmp_path_factory.mktemp(day), day, files)

    return {day: grade(day) for day in DAYS}


@pytest.mark.parametrize("day", DAYS)
@pytest.mark.parametrize("student", ["solved", "solved_notebook"])
def test_the_solutions_score_everything(classes, day, student):
    row = classes[day].rows[student]
    assert row["total"] == row["possible"] == f"{possible(day):g}"
    assert classes[day].notes(student) == ""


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
    if name not in EXERCISES:
        pytest.skip("the instructor has dropped this exercise")
    right = solutions(DAY_OF[name])[name]
    namespace = {name: lambda *args: reshape(right(*args)), "STUDENT_ID": "ada"}
    assert verdict(EXERCISES[name], namespace) == ("passed", "")


@pytest.mark.parametrize(("name", "body", "hint"), WRONG, ids=LABELS)
def test_a_wrong_answer_gets_its_hint_from_the_self_check(name, body, hint):
    exercise = EXERCISES[name]
    status, text = verdict(exercise, run(answering(solved(DAY_OF[name]), {name: body})))
    assert status == "failed" and (exercise.revisit if exercise.puzzle else hint) in text


@pytest.mark.parametrize("name", sorted(PLAUSIBLE.keys() & EXERCISES.keys()))
def test_a_plausible_wrong_program_fails_both_the_self_check_and_the_grader(name):
    exercise, day = EXERCISES[name], DAY_OF[name]
    for expression in PLAUSIBLE[name]:
        namespace = run(answering(solved(day), {name: f"return {expression}"}))
        cases = cases_for(day, exercise, "instructor")
        outcomes = [attempt(namespace, name, copy.deepcopy(case.args)) for case in cases]
        assert not outcomes[0].error, expression
        assert any(map(fault_in, [exercise] * len(cases), cases, outcomes)), expression
        assert verdict(exercise, namespace)[0] == "failed", expression


def test_a_wrong_method_that_an_own_case_can_let_through_fails_on_practice():
    body = """results = check_dseparation_implications(args[1], args[0], method="linear")
        pairs = [(r["u"], r["v"]) for r in results if not r["implication_holds"]]
        return [sorted(pair, key=args[1].columns.index) for pair in pairs[:2]]"""
    namespace = run(answering(solved("day14"), {"find_missing_arrows": body}))
    status, hint = verdict(EXERCISES["find_missing_arrows"], namespace)
    assert status == "failed" and hint.startswith("On a practice case")


def test_the_hint_for_a_puzzle_is_the_same_whatever_is_wrong():
    def hints(name, answers):
        return {verdict(EXERCISES[name], {name: answer}) for answer in answers}

    signs = ["positive", "negative", "zero"]
    for name, choices in {
        "predict_slopes": list(product(signs, signs)),
        "sort_the_controls": ["needed", "harmful", "sharpens", "blurs"],
    }.items():
        right = solutions(DAY_OF[name])[name]()
        answers = [right | {part: choice} for part in right for choice in choices]
        wrong = ("failed", f"Not all of it is right. {EXERCISES[name].revisit}")
        assert hints(name, answers) == {("passed", ""), wrong}
        assert not [part for part in right if part in wrong[1]]
    # Nor does a fault of form, which is named, show whether the part before it is right.
    labels = [right | {"city": choice, "alerts": "?"} for choice in choices]
    assert len(hints("sort_the_controls", labels)) == 1


def test_the_self_check_says_the_same_of_any_well_formed_answer_to_the_own_case():
    draft, data = own_case("day15", "ada")
    right = solutions("day15")["run_your_study"](draft, data)
    answers = [right, right | {"controls": []}, *(right | {"effect": n} for n in range(16))]
    answers += [right | {"backwards": node} for node in draft.predecessors("coupon")]
    namespaces = [{"run_your_study": answer, "STUDENT_ID": "ada"} for answer in answers]
    [(status, _)] = {verdict(EXERCISES["run_your_study"], each) for each in namespaces}
    assert status == "answered"


def test_no_typed_answer_fits_all_the_practice_cases():
    drafts = [case.args[0] for case in EXERCISES["find_missing_arrows"].examples()]
    studies = [case.args[0] for case in EXERCISES["run_your_study"].examples()]
    assert not set.intersection(*map(set, drafts))
    assert not set.intersection(*({*g.predecessors("coupon")} for g in studies))


def test_an_answer_to_the_practice_case_is_judged(capsys):
    namespace = run(typed_in("day15", "ada")) | {"__name__": "__main__"}
    check = self_check("day15", namespace)
    right = solutions("day15")["run_your_study"](*example("run_your_study"))
    capsys.readouterr()
    check("run_your_study", practice=right)
    assert capsys.readouterr().out.split() == ["the", "practice", "case", "passed"]
    check("run_your_study", practice=right | {"controls": []})
    assert "Every backdoor path must be blocked" in " ".join(capsys.readouterr().out.split())
    check()
    assert "Your own case is left to the grader" in capsys.readouterr().out


@pytest.mark.parametrize("number", range(len(WRONG)), ids=LABELS)
def test_a_wrong_answer_loses_points_and_gets_its_hint_from_the_grader(classes, number):
    name, _, hint = WRONG[number]
    grades, student = classes[DAY_OF[name]], one_wrong_file(number)
    assert float(grades.rows[student][name]) < EXERCISES[name].points
    assert hint in grades.feedback(student)


def test_a_partly_right_answer_gets_part_of_the_points(classes):
    points = float(classes["day14"].rows["wrong0"]["predict_slopes"])
    assert points == round(EXERCISES["predict_slopes"].points * 5 / 6, 2)  # five stories of six


@pytest.mark.parametrize("name", [name for name in EXERCISES if EXERCISES[name].written])
def test_written_answers_are_collected_with_the_rubric(classes, name):
    day = DAY_OF[name]
    written = (classes[day].reports / "written.txt").read_text(encoding="utf-8")
    assert "| Rubric | Marks |" in written
    assert "== blank ==\n    (no answer)" in written
    assert "== blank_notebook ==\n    (no answer)" in written
    assert f"== solved ==\n    {solutions(day)[name]().strip()[:50]}" in written


def test_the_summary_puts_the_hardest_first_and_counts_hints(classes):
    summary = (classes["day14"].reports / "summary.txt").read_text(encoding="utf-8")
    means = [int(mean) for mean in re.findall(r"(?m)^\w+ +(\d+)%", summary)]
    assert len(means) == sum(not exercise.written for exercise in DAYS["day14"])
    assert means == sorted(means) and means[0] < means[-1]
    assert "1 x That doubles the slope" in summary


def test_the_summary_counts_a_misconception_once_a_student_whatever_it_was_about(classes):
    summary = " ".join((classes["day14"].reports / "summary.txt").read_text("utf-8").split())
    assert "2 x It matters both when a collider appears" in summary  # on different arrows
    for idea in "Predicting is not causing", "An arrow follows", "An effect that passes", "Mark as":
        assert f"1 x {idea}" in summary


def test_a_wrong_answer_needs_no_decision_and_gets_no_note(classes):
    assert {each.notes("wrong0") for each in classes.values()} == {""}
