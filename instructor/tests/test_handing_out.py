"""The blank exercises and the students' copy."""

import os
import re
import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat
import pytest
from nbclient import NotebookClient

from instructor import sheets
from instructor.blanks import ROOT, as_notebook, blank_files, write_blanks
from instructor.release import GUIDE, leaks, main, release, student_copy
from instructor.reporting.gradebook import graded
from instructor.sheets import blank_module
from instructor.tests.classroom import hand_in, in_cell, solved, with_cells
from workbook.exercises import DAYS

MODULE, NOTEBOOK = "day14/exercises.py", "notebooks/day14/exercises.ipynb"


def read(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.authors
@pytest.mark.parametrize("day", DAYS)
def test_the_committed_blanks_are_up_to_date(day):
    for name, text in blank_files(day).items():
        assert read(ROOT / name) == text, "run python -m instructor.rebuild"


def test_a_blank_keeps_no_comment_from_an_answer():
    source = solved("day14")
    source = source.replace(
        '\n\n\ncheck("unroll_loop")', '\n\n    # secret\n\n\ncheck("unroll_loop")'
    )
    assert "secret" in source and blank_module("day14", source) == blank_module("day14")


def test_a_helper_outside_the_exercises_is_refused_rather_than_handed_out():
    with pytest.raises(ValueError, match="put a helper inside"):
        blank_module("day14", in_cell(solved("day14"), "unroll_loop", "def helper(): return 1"))


@pytest.fixture
def outdated(tmp_path, monkeypatch):
    """A checkout whose blanks were made from older solutions."""
    with monkeypatch.context() as patch:
        patch.setattr(sheets, "CODE_STUB", ["    pass"])
        write_blanks(tmp_path)
    return tmp_path


def test_an_outdated_blank_is_replaced_even_if_it_has_been_run(outdated):
    ran = read(outdated / NOTEBOOK).replace('"execution_count": null', '"execution_count": 1')
    hand_in(outdated, {NOTEBOOK: ran})
    assert write_blanks(outdated) == []
    assert {name: read(outdated / name) for name in (NOTEBOOK, MODULE)} == blank_files("day14")


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        (MODULE, lambda text: text.replace("    pass", "    return 1", 1)),
        (MODULE, lambda text: text + "# a note to myself\n"),
        (NOTEBOOK, lambda text: with_cells(text, 3, "x = 1")),
        (NOTEBOOK, lambda text: text[:500]),
    ],
)
def test_a_rebuild_leaves_work_and_its_pair_alone(outdated, name, edit):
    hand_in(outdated, {name: edit(read(outdated / name))})
    before = read(outdated / MODULE), read(outdated / NOTEBOOK)
    assert write_blanks(outdated) == write_blanks(outdated) == [outdated / name]
    assert (read(outdated / MODULE), read(outdated / NOTEBOOK)) == before
    assert read(outdated / "day15/exercises.py") == blank_module("day15")


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    release(folder)
    return folder


def test_the_copy_has_no_solutions_further_checks_or_history(copy):
    assert not {"instructor", ".git", ".ci"} & {p.name for p in copy.iterdir()}
    files = {
        p.relative_to(copy).as_posix(): p.read_bytes() for p in copy.rglob("*.*") if p.is_file()
    }
    assert MODULE in files and leaks(files) == []
    assert not [
        name for name, text in files.items() if name.endswith(".py") and b"from instructor" in text
    ]


def pytest_in(folder, *arguments):
    """Without the installed project, whose folders would stand in for any that the copy lacks."""
    script = (
        "import sys, pytest; sys.path = [p for p in sys.path if p != sys.argv[1]]; "
        "sys.exit(pytest.main(sys.argv[2:]))"
    )
    command = [sys.executable, "-c", script, ROOT, "-q", "-n0", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
    return done.stdout


def test_the_copy_collects_its_tests_and_none_of_a_students_files(tmp_path):
    release(tmp_path)
    hand_in(tmp_path, {"notebooks/day14/s1.ipynb": as_notebook(solved("day14"))})
    listed = pytest_in(tmp_path, "--collect-only")
    assert "first_dag.ipynb" in listed
    assert "s1.ipynb" not in listed and "exercises.ipynb" not in listed


def test_a_lesson_still_passes_with_a_students_own_cells_in_it(tmp_path):
    release(tmp_path)
    notebook, module = tmp_path / "notebooks/day14/first_dag.ipynb", tmp_path / "day14/first_dag.py"
    edited = nbformat.read(notebook, as_version=4)
    mine = nbformat.v4.new_code_cell("import sys; print(object(), file=sys.stderr)")
    mine.update(execution_count=1, outputs=[nbformat.v4.new_output("stream", text="old")])
    edited.cells.insert(2, mine)
    next(cell for cell in edited.cells if cell.source == "# Your turn.").source = "g = 1 / 0"
    nbformat.write(edited, notebook)
    jupytext.write(edited, module, fmt="py:percent")
    assert " passed" in pytest_in(tmp_path, notebook, "tests/lessons", "-k", "first_dag")


@pytest.mark.parametrize("day", DAYS)
def test_a_blank_notebook_turns_back_into_its_module(day):
    """Otherwise JupyterLab refuses to open it whenever it is the newer of the two files."""
    notebook = jupytext.reads(as_notebook(blank_module(day)), "ipynb")
    notebook.metadata["jupytext"] = {"notebook_metadata_filter": "-all"}
    assert jupytext.writes(notebook, "py:percent") == blank_module(day)


@pytest.mark.authors
def test_the_copy_lacks_nothing_that_is_committed_for_students(copy):
    folders = ["causalkit", "workbook", *DAYS, "notebooks", "figures", "data", "docs", "tests"]
    listed = subprocess.run(["git", "ls-files", *folders], cwd=ROOT, capture_output=True, text=True)
    if listed.returncode:
        pytest.skip("this is not a git checkout")
    assert [name for name in listed.stdout.splitlines() if not (copy / name).exists()] == [GUIDE]


def test_the_copy_is_blank_whatever_was_typed_into_the_checkout(tmp_path):
    answers = ["day14/exercises.py", "day14/exercises_mine.py", "work/mine.py", "grades.csv"]
    hand_in(tmp_path, dict.fromkeys(answers, solved("day14")))
    files = student_copy(tmp_path)
    assert len(files) == 2 * len(DAYS) and files[MODULE].decode() == blank_module("day14")


@pytest.mark.parametrize("name", ["day14/mine.py", "notebooks/day14/Untitled.ipynb"])
def test_a_stray_solution_stops_the_release(tmp_path, name):
    renamed = solved("day14").replace("def ", "def my_")
    hand_in(tmp_path, {name: renamed if name.endswith(".py") else as_notebook(renamed)})
    with pytest.raises(ValueError, match=name):
        release(tmp_path / "out", tmp_path)
    assert not (tmp_path / "out").exists()


def test_a_folder_in_use_is_not_written_into(copy):
    with pytest.raises(ValueError, match="already in use"):
        release(copy)


def test_the_guide_stays_behind_and_nothing_links_to_it(copy):
    assert not (copy / GUIDE).exists() and (copy / "course.py").exists()
    assert not [page for page in copy.rglob("*.md") if re.search(r"instructors.md.*\)", read(page))]


def test_a_file_that_the_instructor_adds_is_included_or_named(tmp_path):
    included = ["data/published/towns.csv", "tests/graphs/answers.json", "CHANGELOG.md"]
    included += ["causalkit/report/page.js"]
    named = ["data/raw.csv", "docs/syllabus.pdf", "day14/slides.key", "notes.txt", "photos/a.png"]
    private = ["grades.csv", "roster.csv", "submissions/s1.py", "causalkit/__pycache__/a.pyc"]
    hand_in(tmp_path / "book", dict.fromkeys([*included, *named, *private, "docs/a.md"], "text"))
    behind = release(tmp_path / "out", tmp_path / "book")
    assert sorted(behind) == sorted([*named[:-1], "photos/"])
    assert [n for n in [*included, *named, *private] if (tmp_path / "out" / n).exists()] == included


@pytest.mark.parametrize("stop", [OSError("No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("out", [".", "new"])
def test_a_release_that_stops_midway_leaves_nothing(tmp_path, monkeypatch, stop, out):
    def write_bytes(path, content, write=Path.write_bytes):
        if path.name == "exercises.py":
            raise stop
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(SystemExit):
        main([str(tmp_path / out)])
    assert list(tmp_path.iterdir()) == []


def test_git_ignores_what_the_guides_commands_leave(tmp_path):
    left = ["submissions/s1.py", "submissions.zip", "hw-submissions/hw-a/b.py", "roster.csv"]
    left += ["grades.csv", "grades.old1.csv", "grades-day14/essays.csv", "results/grades.csv"]
    hand_in(tmp_path, {**dict.fromkeys(left, "text"), ".gitignore": read(ROOT / ".gitignore")})
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    status = subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path, text=True)
    assert status.split() == ["??", ".gitignore"]


@pytest.mark.parametrize("day", DAYS)
def test_the_self_check_runs_in_the_copy_before_and_after(tmp_path, day):
    count = len(graded(day))

    def self_check():
        command = [sys.executable, "-m", f"{day}.exercises"]
        env = os.environ | {"PYTHONIOENCODING": "ascii"}
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True)

    release(tmp_path)
    before = self_check()
    assert before.count("not tried") == len(DAYS[day]) and f"0 of {count} passed" in before
    hand_in(tmp_path, {f"{day}/exercises.py": solved(day, "ada")})
    assert f"{count} of {count} passed" in self_check()


def test_a_notebook_checks_what_it_defines_itself():
    answer = "def hide_the_arrow(weights, cause, effect): return 0\ncheck('hide_the_arrow')"
    notebook = nbformat.reads(with_cells(as_notebook(solved("day14")), -1, answer), as_version=4)
    NotebookClient(notebook, kernel_name="python3").execute(cwd=ROOT)
    shown = ["".join(o.text for o in cell.get("outputs", [])) for cell in notebook.cells]
    assert shown[3].split() == ["knock_on_effects", "passed"]
    assert "A weight of zero is no arrow" in shown[-2]
    count = len(graded("day14"))
    assert f"{count - 1} of {count} passed" in shown[-1]
