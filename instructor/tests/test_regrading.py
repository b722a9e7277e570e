"""Marking essays, and grading again: one class, taken through it step by step."""

import json
import shutil

import jupytext
import pytest

from instructor.blanks import as_notebook
from instructor.cells import read_cells
from instructor.collecting.essays import loose_writing
from instructor.reporting.copies import fingerprints, same_code
from instructor.reporting.gradebook import possible
from instructor.sheets import blank_module
from instructor.tests.classroom import answering, graded, read_csv, solved, typed_in, write_csv
from instructor.tests.sites import ADA, BEN, CAI, DEE, canvas, export
from workbook.exercises import DAYS

DAY, ESSAY = "day14", "reply_to_marketing"
FULL = possible(DAY)
OUT_OF = sum(exercise.points for exercise in DAYS[DAY] if exercise.written)
QUESTION = "# | Proposes something that would settle the question, and says why it would | 1 |\n"


def work(student, essay, **bodies):
    return answering(typed_in(DAY, student.id), {ESSAY: f"return {essay!r}", **bodies})


def in_markdown(module, text):
    assert QUESTION in module
    return module.replace(QUESTION, f"{QUESTION}\n# %% [markdown]\n# {text}\n")


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "roster.csv").write_text(export("canvas"), "utf-8")
    files = {
        canvas(ADA, "s1001.py"): work(ADA, "=Apples.\nFrom Ada King, S1001"),
        canvas(BEN, "s1003.py"): work(BEN, "Beans; café", unroll_loop="return 1 / 0"),
        canvas(CAI, "s1010.ipynb"): as_notebook(in_markdown(blank_module(DAY), "Cherries.")),
    }
    graded(folder, DAY, files, f"--roster={folder / 'roster.csv'}")
    return folder


@pytest.fixture
def folder(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "term")


def again(folder, files=None, *options):
    """With no files, only the totals are summed again."""
    (folder / "again").mkdir(exist_ok=True)
    roster = f"--roster={folder / 'roster.csv'}"
    return graded(folder, DAY, files or {}, roster, *options, download="again")


def mark(folder, marks, **dialect):
    sheet = folder / f"grades-{DAY}" / "essays.csv"
    rows = read_csv(sheet)
    for row in rows:
        for word in (word for word in marks if word in row["answer"]):
            row["mark"], row["comment"] = marks[word]
    write_csv(sheet, rows, **dialect)
    return sheet


def test_the_sheet_has_every_essay_as_text_and_no_names(first_run):
    sheet = first_run / f"grades-{DAY}" / "essays.csv"
    answers = sorted(row["answer"] for row in read_csv(sheet))
    assert answers == ["'=Apples.\nFrom [name], [name]", "Beans; café", "Cherries."]
    rubric = (sheet.parent / "rubric.txt").read_text("utf-8")
    assert "| Rubric | Marks |" in rubric and "s10" not in rubric + sheet.read_text("utf-8")


def test_marks_and_comments_are_read_back_and_the_sheet_is_left_as_it_is(folder):
    sheet = mark(
        folder, {"Apples": ("3,5", "Say why; briefly."), "Beans": ("0", "")}, delimiter=";"
    )
    before = sheet.read_bytes()
    grades = again(folder)
    assert sheet.read_bytes() == before
    assert [grades.rows[s.id][ESSAY] for s in (ADA, BEN, CAI, DEE)] == ["3.5", "0", "", "0"]
    assert (grades.total(ADA.id), float(grades.rows[ADA.id]["possible"])) == (
        FULL + 3.5,
        FULL + OUT_OF,
    )
    assert f"3.5 of {OUT_OF:g} Say why; briefly." in grades.feedback(ADA.id)
    uploaded = [row["SIS User ID"] for row in read_csv(grades.reports / "canvas.csv")[1:]]
    assert uploaded == [ADA.id, BEN.id, DEE.id]  # Cai's total is not final


@pytest.mark.parametrize(("cell", "words"), [("good", "write a number"), ("99", "from 0 to")])
def test_a_bad_mark_is_refused_by_its_row_and_nothing_changes(folder, capsys, cell, words):
    mark(folder, {"Apples": (cell, "")})
    before = (folder / "grades.csv").read_bytes()
    with pytest.raises(SystemExit):
        again(folder)
    error = capsys.readouterr().err
    assert "The mark in row" in error and words in error
    assert (folder / "grades.csv").read_bytes() == before


@pytest.mark.parametrize("name", [canvas(BEN, "s1003-1.py", upload=1), "s1003.py"])
def test_regrading_one_student_changes_one_row_and_keeps_their_essays_mark(folder, name):
    mark(folder, dict.fromkeys(["Apples", "Beans", "Cherries"], ("1", "")))
    before = again(folder)
    summary = (before.reports / "summary.txt").read_text("utf-8")
    (before.reports / "feedback" / "s1001.txt").write_text("My own words.")
    after = graded(folder, DAY, {name: work(BEN, "Beans; café")}, download="one")
    assert [s for s in after.rows if after.rows[s] != before.rows[s]] == [BEN.id]
    assert after.total(BEN.id) == FULL + 1 and after.feedback(ADA.id) == "My own words."
    uploaded = read_csv(after.reports / "canvas.csv")
    assert [row["SIS User ID"] for row in uploaded[1:]] == [
        *after.rows
    ] and "Day 14 (55)" in uploaded[0]
    now = (after.reports / "summary.txt").read_text("utf-8")
    assert "4 graded" in now and "raised an error" in summary and "raised an error" not in now


def test_a_file_graded_by_itself_does_not_part_a_row_from_its_account(folder):
    graded(folder, DAY, {"s1003.py": work(BEN, "")}, download="one")
    rows = graded(folder, DAY, {canvas(BEN, "a.py"): work(BEN, "")}, download="two").rows
    assert list(rows) == [ADA.id, BEN.id, CAI.id, DEE.id]


def test_a_rewritten_essay_gets_a_new_row_and_the_old_mark_stays_in_the_sheet(folder):
    sheet = mark(folder, {"Beans": ("2", "Fair.")}, delimiter=";")
    before = sheet.read_text("utf-8-sig")
    again(folder)
    grades = again(folder, {"s1003.py": work(BEN, "Lentils; red")})
    now = sheet.read_text("utf-8-sig")
    assert now.startswith(before) and f';{ESSAY};"Lentils; red";' in now
    assert grades.rows[BEN.id][ESSAY] == "" and "Fair." not in grades.feedback(BEN.id)


def test_an_adjustment_and_the_instructors_own_columns_outlast_a_regrade(folder):
    rows = [row | {"Adjustment": "-2", "Seen": "yes"} for row in read_csv(folder / "grades.csv")]
    write_csv(folder / "grades.csv", rows, delimiter=";")
    grades = again(folder, {"s1003.py": work(BEN, "")})
    assert [grades.total(s.id) for s in (ADA, BEN, DEE)] == [FULL - 2, FULL - 2, 0]
    assert {row["Seen"] for row in grades.rows.values()} == {"yes"}
    assert "adjustment -2" in grades.feedback(BEN.id)


def test_a_copy_that_comes_later_by_itself_takes_nobodys_row(folder):
    before = read_csv(folder / "grades.csv")
    copy = {"Eve Fox_5_assignsubmission_file/s1001.py": work(ADA, "")}
    grades = graded(folder, DAY, copy, download="one")
    assert [grades.rows[row["student"]] for row in before] == before
    assert "identical code to 's1001'" in grades.rows["Eve Fox 5"]["notes"]


def test_a_row_follows_its_account_when_the_roster_puts_its_id_right(tmp_path):
    files = {canvas(ADA, "a.py"): work(BEN, "Ada's"), canvas(BEN, "b.py"): work(CAI, "Ben's")}
    graded(tmp_path, DAY, files)
    mark(tmp_path, {"Ada's": ("1", ""), "Ben's": ("2", "")})
    (tmp_path / "roster.csv").write_text(export("canvas"), "utf-8")
    rows = graded(tmp_path, DAY, {}, f"--roster={tmp_path / 'roster.csv'}").rows
    assert [rows[student.id][ESSAY] for student in (ADA, BEN, CAI)] == ["1", "2", "0"]


def test_another_terms_class_is_not_mixed_in(folder, capsys):
    with pytest.raises(SystemExit):
        again(folder, {"s2001.py": solved(DAY, "s2001", "spring")}, "--term=spring")
    assert "give --out another name" in capsys.readouterr().err


@pytest.mark.parametrize("form", [str, as_notebook], ids=["module", "notebook"])
def test_an_essay_is_found_wherever_it_is_under_its_question(form):
    def found(module):
        loose = loose_writing(form(module), DAY)[ESSAY]
        return loose.prose, loose.code

    blank, check = blank_module(DAY), f'check("{ESSAY}")\n'
    assert found(blank) == found(blank.replace("Marketing has drawn", "Marketing drew")) == ("", "")
    assert found(in_markdown(blank, "One.\n#\n# ## Two")) == ("One.\n\n## Two", "")
    assert found(blank.replace(QUESTION, f"{QUESTION}# Typed on.\n")) == ("Typed on.", "")
    assert found(blank.replace(check, f"{check}\n# %% [markdown]\n# Below.\n")) == ("Below.", "")
    assert (
        found(blank.replace("Your reply, as text.", "In the docstring."))[1]
        == '"""In the docstring."""'
    )


def test_identical_code_is_known_whatever_its_comments_form_or_id():
    def same(other):
        one, two = (fingerprints(DAY, [read_cells(text, DAY)]) for text in (solved(DAY), other))
        return same_code(one, two)

    disguised = typed_in(DAY, "eve").replace("    return", "    # mine\n    return")
    assert same(disguised) and same(json.dumps(jupytext.reads(disguised, "py:percent")))
    names = ["knock_on_effects", "unroll_loop", "claims_from_parents", "judge_drafts"]
    assert not same(answering(solved(DAY), dict.fromkeys(names, "return 1")))
    blank = fingerprints(DAY, [read_cells(blank_module(DAY), DAY)])
    assert not same_code(blank, blank)
    assert not same(f"def unroll_loop(): return {'1 + ' * 900}1")
