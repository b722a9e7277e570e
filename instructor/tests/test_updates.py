"""An update in mid-term never costs an answer, whether it comes by git or in a zip file."""

import json
import os
import shutil
import subprocess

import nbformat
import pytest

from instructor import blanks
from instructor.blanks import as_notebook
from instructor.release import release
from instructor.solutions import solved_sheet
from instructor.tests.classroom import hand_in, solved
from workbook.update import Cell, merge, update

MODULE, NOTEBOOK = "day14/exercises.py", "notebooks/day14/exercises.ipynb"
LESSON = "# %% [markdown]\n# A lesson with a tpyo.\n\n# %%\n# Your turn.\n"
TYPO, FIX = "panics when it moves", "worries when it moves"


def lesson(text):
    return {"day14/sums.py": text, "notebooks/day14/sums.ipynb": as_notebook(text)}


def read(path):
    return path.read_text("utf-8")


def git(folder, *arguments):
    who = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]
    subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True)


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Save")


@pytest.fixture
def handed_out(tmp_path):
    code = {"workbook/exercises/a.py": "1", "workbook/old.py": "", "workbook/edited.py": ""}
    hand_in(tmp_path / "book", lesson(LESSON) | code)
    release(tmp_path / "copy", tmp_path / "book", "spring")
    return tmp_path / "copy"


def corrected(handed_out, monkeypatch, *changes, name="update"):
    def sheet(day, term=""):
        text = solved_sheet(day, term)
        for old, new in changes:
            text = text.replace(old, new)
        return text

    book = handed_out.with_name("book")
    hand_in(book, lesson(LESSON.replace("tpyo", "typo")) | {"workbook/exercises/a.py": "2"})
    for gone in "old", "edited":
        (book / f"workbook/{gone}.py").unlink(missing_ok=True)
    monkeypatch.setattr(blanks, "solved_sheet", sheet)
    release(handed_out.with_name(name), book, earlier=handed_out)
    return handed_out.with_name(name)


def answer(student, names):
    for name in names:
        text = read(student / name).replace("raise NotImplementedError", "return 'mine'")
        hand_in(student, {name: text.replace("# Your turn.", "tried = 1")})
        os.utime(student / name, (2e9, 2e9))


@pytest.mark.parametrize("saved", [[NOTEBOOK], [MODULE], [NOTEBOOK, MODULE]], ids="+".join)
@pytest.mark.parametrize("way", ["git", "zip"])
def test_the_correction_arrives_and_every_answer_stays(handed_out, monkeypatch, way, saved):
    student = handed_out.with_name("student")
    git(handed_out, "init", "-q")
    commit(handed_out)
    git(handed_out.parent, "clone", "-q", handed_out, student)
    answer(student, [*saved, "notebooks/day14/sums.ipynb"])
    hand_in(student, {"workbook/edited.py": "mine"})
    before = {name: read(student / name) for name in (MODULE, NOTEBOOK)}
    newer = (student / NOTEBOOK).stat().st_mtime - (student / MODULE).stat().st_mtime

    changes = corrected(handed_out, monkeypatch, (TYPO, FIX))
    if way == "git":
        commit(student)
        shutil.copytree(changes, handed_out, dirs_exist_ok=True)
        commit(handed_out)
        git(student, "pull", "--no-rebase", "--no-edit")
    else:
        shutil.copytree(changes, student, dirs_exist_ok=True)
    assert {name: read(student / name) for name in before} == before

    assert f"Updated {NOTEBOOK}." in list(update(student))
    assert read(student / MODULE) == before[MODULE].replace(TYPO, FIX)
    assert json.loads(read(student / NOTEBOOK)) == json.loads(before[NOTEBOOK].replace(TYPO, FIX))
    now = (student / NOTEBOOK).stat().st_mtime - (student / MODULE).stat().st_mtime
    assert now == pytest.approx(newer, abs=1e-3)  # so jupytext prefers the same one as before
    sums = read(student / "notebooks/day14/sums.ipynb")
    assert "a typo" in sums and "tried = 1" in sums
    assert read(student / "workbook/exercises/a.py") == "2"
    assert read(student / "workbook/exercises/term.txt") == "spring\n"
    assert [path.name for path in (student / "workbook").glob("*.py")] == ["edited.py"]
    assert list(update(student)) == []


def test_a_second_update_reaches_those_who_took_the_first_and_those_who_did_not(
    handed_out, monkeypatch
):
    keen, slow = (shutil.copytree(handed_out, handed_out.with_name(n)) for n in ("keen", "slow"))
    for student in keen, slow:
        answer(student, [MODULE])
    first = corrected(handed_out, monkeypatch, (TYPO, FIX))
    for folder in keen, handed_out:
        shutil.copytree(first, folder, dirs_exist_ok=True)
    list(update(keen))
    second = corrected(handed_out, monkeypatch, (TYPO, "frets"), name="second")
    for student in keen, slow:
        shutil.copytree(second, student, dirs_exist_ok=True)
        list(update(student))
    assert read(keen / MODULE) == read(slow / MODULE)
    assert "frets" in read(keen / MODULE) and "return 'mine'" in read(keen / MODULE)


def test_a_change_to_a_cell_with_an_answer_in_it_is_shown_and_not_made(handed_out, monkeypatch):
    student = shutil.copytree(handed_out, handed_out.with_name("student"))
    answer(student, [MODULE, NOTEBOOK])
    before = read(student / MODULE)
    changes = corrected(handed_out, monkeypatch, ("The weight of the new arrow.", "A number."))
    shutil.copytree(changes, student, dirs_exist_ok=True)
    hand_in(student, {"notebooks/day14/sums.ipynb": "<<<<<<< HEAD"})
    said = "\n".join(update(student))
    assert "A number." in said and read(student / MODULE) == before
    assert "Left notebooks/day14/sums.ipynb alone" in said
    nbformat.validate(nbformat.read(student / NOTEBOOK, 4))


def test_new_cells_go_in_below_the_answer_above_them_and_dropped_ones_leave_the_answer():
    def cells(*texts):
        return [Cell(text, text) for text in texts]

    old = cells("Q1", "def a(): ...", "Q2", "def b(): ...", "End")
    mine = cells("Q1", "def a(): 1", "scratch", "Q2", "def b(): 2", "End")
    new = cells("Q1", "def a(): ...", "New", "def n(): ...", "End")
    merged = cells("Q1", "def a(): 1", "scratch", "New", "def n(): ...", "def b(): 2", "End")
    assert merge(mine, old, new) == (merged, [])


def test_an_update_refuses_another_term_a_checkout_or_a_copy_with_answers(handed_out, tmp_path):
    book, out = tmp_path / "book", tmp_path / "out"
    with pytest.raises(ValueError, match="cannot change the term"):
        release(out, book, "autumn", handed_out)
    with pytest.raises(ValueError, match="not a students' copy"):
        release(out, book, earlier=blanks.ROOT)
    hand_in(handed_out, {NOTEBOOK: as_notebook(solved("day14"))})
    with pytest.raises(ValueError, match="There are answers in the exercises of"):
        release(out, book, earlier=handed_out)
    assert not out.exists()
