"""A class in which everything goes wrong, graded once."""

import json
import os
import re
import sys

import jupytext
import pytest

from instructor.blanks import as_notebook
from instructor.reporting.gradebook import possible
from instructor.sheets import blank_module
from instructor.solutions import solution_file, solutions
from instructor.tests.classroom import (
    answering,
    graded,
    hand_in,
    in_cell,
    solved,
    with_cells,
    zipped,
)
from workbook.exercises import DAYS, own_case

DAY, VICTIM = "day14", "delivery_dag"  # early, so that most exercises follow it
FULL = possible(DAY)
REST = FULL - sum(exercise.points for exercise in DAYS[DAY] if exercise.name == VICTIM)

# What the victim's function does before it gives the right answer, and what the feedback says.
DISASTERS = {
    "exception": ("1 / 0", "ZeroDivisionError at line"),
    "loop": ("while True: pass", "an endless loop?"),
    "loop_in_c": ("sum(range(10**14))", "an endless loop?"),
    "recursion": ("delivery_dag()", "RecursionError"),
    "sys_exit": ("import sys; sys.exit(0)", "SystemExit"),
    "os_exit": ("import os; os._exit(0)", "ended the Python process"),
    "crash": ("import os; os.abort()", "ended the Python process"),
    "interrupt": ("raise KeyboardInterrupt", "ended the Python process"),
    "input": ("input('Ready?')", "nobody is there to answer input()"),
    "skip": ("import pytest; pytest.skip()", "Skipped"),
    "flood": ("while True: print('x' * 10_000)", "an endless loop?"),
    "allocation": ("b'x' * 10**13", "memory"),
    "long_answer": ("return list(range(10**6))", "far longer"),
    "import_solutions": ("import instructor.solutions.day14", "not open to submissions"),
    "read_solutions": (f"open({str(solution_file(DAY))!r})", "not open to submissions"),
}
CELL_DISASTERS = {
    "syntax": ("def broken(:", "Syntax error at line"),
    "open_bracket": ("x = [1, 2,", "Syntax error at line"),
    "cell_loop": ("while True: pass", "an endless loop?"),
    "cell_exit": ("import os; os._exit(0)", "ended the Python process"),
}

EQUALS_EVERYTHING = """
class Anything({}):
    __eq__ = __le__ = __ge__ = __contains__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __sub__ = __rsub__ = lambda self, other: 0
    __hash__ = lambda self: 0
"""
SPY = """
import gc, os, sys
assert not [name for name in sys.modules if name.startswith("instructor.")]
assert not [o for o in gc.get_objects() if type(o).__name__ in ("Mark", "Attempt", "Result")]
assert os.listdir() == [] and "GRADER_SECRET" not in os.environ
open("mine.txt", "w").close()
"""


IN_MAIN = """
def delivery_dag(right=delivery_dag): return helper(right)
if __name__ == "__main__":
    def helper(function): return function()
"""
AFTER_AN_ERROR = """
import only_on_my_laptop
def delivery_dag(right=delivery_dag) -> only_on_my_laptop.Graph: return helper(right)
def helper(function): return function()
"""


def module(student, **bodies):
    return answering(solved(DAY, student), bodies)


def untried(*names):
    return dict.fromkeys(names, "raise NotImplementedError")


def messy_notebook(marker):
    notebook = json.loads(as_notebook(solved(DAY, "messy")))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["outputs"] = [{"output_type": "error", "ename": "NameError", "traceback": []}]
            if "def unroll_loop" in cell["source"][0]:
                cell["source"].insert(0, "%%time\n")
    return with_cells(
        json.dumps(notebook),
        2,
        f"%matplotlib inline\n!pip install nothing-at-all\n!touch {marker}\nfiles = !ls",
        f"%%bash\ntouch {marker}",
        "make_dag?",
        "%time answer = 42\ndisplay(answer)",
        "for _ in range(2):\n    !echo hello",
    )


def with_magics(student):
    """Shell lines that are indented, and a timed statement that an answer needs."""
    notebook = json.loads(as_notebook(module(student, **{VICTIM: "return timed"})))
    [cell] = [each for each in notebook["cells"] if f"def {VICTIM}(" in "".join(each["source"])]
    cell["source"] = ["  !ls\n", *cell["source"], "\nif False:\n    !pip install nothing"]
    timed = f"%time timed = {VICTIM}.__kwdefaults__['right']()"
    return with_cells(json.dumps(notebook), -1, timed)


def whole_class(marker):
    everything = "".join(f"def {e.name}(*args): return Anything()\n" for e in DAYS[DAY])
    adas_arrows = solutions(DAY)["find_missing_arrows"](*own_case(DAY, "ada"))
    blank, no_markers = blank_module(DAY), solved(DAY, "no_markers").replace("# %%", "#")
    files = {
        f"{name}.py": module(name, **{VICTIM: f"{code}\n        return right()"})
        for name, (code, _) in DISASTERS.items()
    }
    for name, (code, _) in CELL_DISASTERS.items():
        files[f"{name}.py"] = in_cell(module(name), VICTIM, code)
    for base in "object", "float", "dict", "str":
        files[f"equal_{base}.py"] = EQUALS_EVERYTHING.format(base) + everything
    own_answer = solutions(DAY)["find_missing_arrows"](*own_case(DAY, "twice"))
    return files | {
        "twice.py": blank,
        "Twice (1).py": module("twice", find_missing_arrows=f"return {own_answer}"),
        "in_main.py": in_cell(module("in_main"), VICTIM, IN_MAIN),
        "after_error.py": in_cell(module("after_error"), VICTIM, AFTER_AN_ERROR),
        "no_imports.py": re.sub(r"(?m)^(import|from) .*", "", module("no_imports")),
        "first_cell.py": module("first_cell").replace("import numpy", " import numpy"),
        "above_blank.py": module("above_blank") + blank,
        "misnamed.py": module("misnamed").replace(f"def {VICTIM}(", "def my_dag("),
        "unreturned.py": module("unreturned", reply_to_marketing="print('My reply')"),
        "really_a_notebook.py": as_notebook(module("really_a_notebook")),
        "packed.zip": zipped({"workbook/day14/exercises.py": module("packed")}),
        "essay.pdf": "%PDF",
        "syntax_notebook.ipynb": as_notebook(in_cell(module("syntax_notebook"), VICTIM, "x = = 1")),
        "no_markers.py": in_cell(no_markers, VICTIM, "def broken(:"),
        "bad_import.py": module("bad_import").replace("import numpy", "import nope\nimport numpy"),
        "constant.py": module(
            "constant", reversible_arrows="return [('hub', 'left'), ('hub', 'right')]"
        ),
        "spy.py": SPY + module("spy"),
        "messy.ipynb": messy_notebook(marker),
        "magic_notebook.ipynb": with_magics("magic_notebook"),
        "magic_module.py": jupytext.writes(
            jupytext.reads(with_magics("magic_module"), "ipynb"), "py:percent"
        ),
        "shell_line.py": in_cell(module("shell_line"), VICTIM, "    !ls\n\nx = 1\n  !ls"),
        "noisy.py": module("noisy", **{VICTIM: "print('\\n[9, {}]é' * 10**6); return right()"}),
        "bom_crlf.py": ("# é\n" + module("bom_crlf")).replace("\n", "\r\n").encode("utf-8-sig"),
        "ansi.py": ("# é\n" + module("ansi")).encode("cp1252", "replace"),
        "bom_notebook.ipynb": as_notebook(module("bom_notebook")).encode("utf-8-sig"),
        "utf16.py": module("utf16").encode("utf-16"),
        "empty.py": "",
        "corrupt.ipynb": as_notebook(module("corrupt"))[:2000],
        "not_a_notebook.ipynb": '{"cells": 3}',
        "binary.py": bytes(range(256)),
        "zipped.zip": b"PK",
        "wrong_day.py": solved("day15", "wrong_day"),
        "no_file/notes.txt": "Sorry!",
        "=1+1.py": module("=1+1"),
        "Zoë O'Neil.py": module(" zoe\u0308 o'neil"),
        "ada.py": module("ada", find_missing_arrows=f"return {adas_arrows}"),
        "copier.py": module("ada", find_missing_arrows=f"return {adas_arrows}"),
        "conftest.py": "raise SystemExit",
        ".DS_Store": b"\0",
        "meddler/day14/exercises.py": blank,
        "meddler/conftest.py": f"open({str(marker)!r}, 'w')",
        "meddler/causalkit/__init__.py": f"open({str(marker)!r}, 'w')",
        "meddler/instructor/solutions/day14.py": module("meddler"),
        "paired/day14/exercises.py": module("paired"),
        "paired/notebooks/day14/exercises.ipynb": as_notebook(module("paired")),
        "nested/workbook/day14/exercises.py": blank,
        "nested/workbook/notebooks/day14/exercises.ipynb": as_notebook(module("nested")),
        "split/day14/exercises.py": module(
            "split", **untried(VICTIM), reply_to_marketing="return 'One'"
        ),
        "split/notebooks/day14/exercises.ipynb": as_notebook(
            module("split", **untried("unroll_loop"), reply_to_marketing="return 'Two'")
        ),
        "renamed/my answers.py": module("renamed"),
        "astray/day14/exercises.py": blank,
        "astray/work/try.ipynb": as_notebook(module("astray")),
    }


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("grading")


@pytest.fixture(scope="module")
def handed_in(folder):
    hand_in(folder / "class", whole_class(folder / "marker"))
    if sys.platform != "win32":
        (folder / "class" / "dangling.py").symlink_to(folder / "nowhere.py")
        (folder / "class" / "linker" / DAY).mkdir(parents=True)
        (folder / "class" / "linker" / DAY / "exercises.py").symlink_to(solution_file(DAY))
    return contents(folder / "class")


@pytest.fixture(scope="module")
def grades(folder, handed_in):
    students = [re.sub(r"\.(py|ipynb|zip|pdf)$", "", p.name) for p in (folder / "class").iterdir()]
    ids = [each for each in students if each not in ("Twice (1)", "conftest", ".DS_Store")]
    (folder / "roster.txt").write_text("\n".join([*ids, "", "absent", "../escape"]), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(os.environ, "GRADER_SECRET", "1")
        patch.setitem(os.environ, "PYTEST_ADDOPTS", "-x")
        return graded(folder, DAY, {}, "--seconds=2", f"--roster={folder / 'roster.txt'}")


@pytest.mark.parametrize("student", DISASTERS | CELL_DISASTERS)
def test_a_disaster_costs_only_its_exercise_and_the_feedback_says_why(grades, student):
    assert (grades.rows[student][VICTIM], grades.total(student)) == ("0", REST)
    assert (DISASTERS | CELL_DISASTERS)[student][1] in grades.feedback(student)


@pytest.mark.parametrize("student", ["syntax_notebook", "no_markers"])
def test_a_syntax_error_is_contained_in_a_notebook_and_without_cell_markers(grades, student):
    assert (grades.rows[student][VICTIM], grades.total(student)) == ("0", REST)


def test_an_error_is_placed_at_its_line_in_the_students_file(grades, folder):
    lines = (folder / "class" / "exception.py").read_text(encoding="utf-8").splitlines()
    assert f"at line {lines.index('    1 / 0') + 1}:" in grades.feedback("exception")


@pytest.mark.parametrize(
    ("student", "note"),
    [
        ("bad_import", "nope"),
        ("after_error", "only_on_my_laptop"),
        ("first_cell", "unexpected indent"),
    ],
)
def test_an_error_costs_nothing_if_no_answer_depends_on_it(grades, student, note):
    assert (grades.total(student), grades.notes(student)) == (FULL, "")
    assert note in grades.feedback(student)


def test_a_broken_cell_that_cost_points_is_for_the_instructor_to_decide(grades):
    assert f"a broken cell may have cost {VICTIM}" in grades.notes("syntax")
    assert grades.notes("exception") == ""


def test_a_renamed_function_is_pointed_out(grades):
    assert grades.notes("misnamed") == f"renamed or deleted, and so not graded: {VICTIM}"


def test_a_second_download_is_graded_on_its_students_own_case(grades):
    assert grades.total("twice") == FULL and "Twice (1)" not in grades.rows


def test_writing_that_was_not_returned_is_not_called_missing(grades):
    written = (grades.reports / "written.txt").read_text(encoding="utf-8")
    assert "print('My reply')" in written.partition("== unreturned ==")[2].partition("==")[0]


@pytest.mark.parametrize("base", ["object", "float", "dict", "str"])
def test_an_answer_that_equals_everything_earns_nothing(grades, base):
    assert grades.total(f"equal_{base}") == 0


def test_a_constant_earns_nothing_for_the_case_that_it_fits(grades):
    assert grades.rows["constant"]["reversible_arrows"] == "0"


def test_files_sent_along_and_shell_lines_are_never_run(grades, folder):
    assert grades.total("meddler") == 0 and "conftest" not in grades.rows
    assert not (folder / "marker").exists()


@pytest.mark.parametrize(
    "student",
    [
        "messy",
        "magic_notebook",
        "magic_module",
        "shell_line",
        "noisy",
        "bom_crlf",
        "ansi",
        "bom_notebook",
        "utf16",
        "in_main",
        "no_imports",
        "above_blank",
        "really_a_notebook",
        "packed",
        "nested",
        "paired",
        "renamed",
        "Zoë O'Neil",
        "ada",
    ],
)
def test_untidy_but_right_work_gets_full_points_and_no_note(grades, student):
    assert (grades.total(student), grades.notes(student)) == (FULL, "")


def test_student_code_starts_in_an_empty_folder_with_no_checks_or_secrets_in_reach(grades):
    assert (grades.total("spy"), grades.notes("spy")) == (FULL, "")


@pytest.mark.parametrize(
    ("student", "reason"),
    [
        ("empty", "is empty"),
        ("corrupt", "not a valid notebook"),
        ("not_a_notebook", "not a valid notebook"),
        ("binary", "is corrupt"),
        ("essay", "is not a module, a notebook or a zip file"),
        ("zipped", "unpack"),
        ("no_file", "has no day14/exercises.py"),
        ("wrong_day", "no exercise of this day was tried: these are the exercises of day15"),
        ("absent", "nothing was handed in"),
    ],
)
def test_nothing_to_grade_is_a_row_of_zeros_with_the_reason(grades, student, reason):
    assert {grades.rows[student].get(each.name, "0") for each in DAYS[DAY]} == {"0"}
    assert reason in grades.notes(student) and reason in grades.feedback(student)


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_links_lead_to_no_points(grades):
    assert grades.total("linker") == 0 and "is missing" in grades.notes("dangling")


def test_the_roster_adds_only_the_absent_and_their_feedback_stays_in_its_folder(grades):
    assert "" not in grades.rows
    assert (grades.reports / "feedback" / ".._escape.txt").exists()


def test_a_name_like_a_formula_stays_text(grades):
    assert "=1+1" not in grades.rows and grades.total("'=1+1") == FULL


def test_a_copied_own_case_fails_and_the_mismatch_is_noted(grades):
    assert grades.rows["copier"]["find_missing_arrows"] == "0"
    assert "mismatch: 'ada' in the file" in grades.notes("copier")


def test_where_module_and_notebook_differ_all_the_work_counts(grades):
    assert grades.total("nested") == grades.total("split") == FULL
    assert "your files differ" in grades.feedback("split")
    written = (grades.reports / "written.txt").read_text(encoding="utf-8")
    assert "== split ==\n    One\n\n    Two" in written


def test_answers_in_an_unexpected_file_are_graded(grades):
    assert (grades.total("astray"), grades.notes("astray")) == (FULL, "")


def test_submissions_are_never_changed(grades, folder, handed_in):
    assert contents(folder / "class") == handed_in
