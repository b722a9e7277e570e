"""A new class's puzzles, and an instructor's changes to the exercises."""

import csv
import shutil
import subprocess
import sys
from itertools import count

import pytest

from instructor.blanks import ROOT, blank_files
from instructor.release import main as release
from instructor.reporting.gradebook import possible
from instructor.solutions.twists import TWISTS
from instructor.tests.classroom import graded, hand_in, solved, typed_in
from workbook.exercises import DAYS
from workbook.exercises.exercise import attempt, fault_in
from workbook.exercises.terms import twists

PUZZLES = [(day, each) for day in DAYS for each in DAYS[day] if each.name in TWISTS]


def python(folder, *arguments):
    """Run in a copy, whose own packages then come before the installed ones."""
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("day", "puzzle"), PUZZLES, ids=[each.name for _, each in PUZZLES])
def test_every_version_of_a_puzzle_has_its_own_text_and_fails_the_first_answer(day, puzzle):
    def answers(term):
        source = solved(day, "", term).partition(f'\ncheck("{puzzle.name}")')[0]
        namespace = {"__name__": "student"}
        exec(source, namespace)
        return namespace

    def passes(namespace, term):
        cases = puzzle.puzzle(term)
        return not any(fault_in(puzzle, c, attempt(namespace, puzzle.name, c.args)) for c in cases)

    versions, size = {}, len(TWISTS[puzzle.name])
    for term in map(str, count()):
        versions.setdefault(tuple(twists(term, puzzle.name, size)), term)
        if len(versions) == 2**size - 1:
            break
    first, texts = answers(""), set()
    for term in versions.values():
        assert passes(answers(term), term) and not passes(first, term), term
        above = solved(day, "", term).partition(f"def {puzzle.name}(")[0]
        texts.add(above.rpartition("# ## ")[2])
    assert len(texts) == len(versions)


def test_a_terms_copy_and_the_grader_agree_and_last_years_answers_fail(tmp_path):
    release([str(tmp_path / "copy"), "--term", " 2027-Spring"])
    assert 'TERM = "2027-spring"' in (tmp_path / "copy/day14/exercises.py").read_text("utf-8")
    hand_in(tmp_path / "copy", {"day14/exercises.py": solved("day14", "ada", "2027-spring")})
    report = python(tmp_path / "copy", "-m", "day14.exercises")
    assert "failed" not in report and "not tried" not in report

    new = typed_in("day14", "ada", "2027-spring")
    [own] = [exercise for exercise in DAYS["day14"] if exercise.own]
    assert f"Your columns: {', '.join(own.own('ada', '2027-spring')[0].args[1].columns)}" in report
    by_globals = solved("day14", "cai", "2027-spring").replace(
        "(draft: nx.DiGraph, data: pl.DataFrame)", "(*given)"
    )
    files = {"ada.py": new, "bob.py": typed_in("day14", "bob"), "cai.py": by_globals}
    grades = graded(tmp_path, "day14", files, "--term=2027-spring")
    assert grades.total("ada") == grades.total("cai") == possible("day14")
    lost = {
        e.name
        for e in DAYS["day14"]
        if not e.written and float(grades.rows["bob"][e.name]) < e.points
    }
    assert lost == {e.name for e in DAYS["day14"] if e.own or e.name in TWISTS}
    assert "another term" in grades.notes("bob")


@pytest.mark.parametrize(
    ("released", "options", "advice"),
    [
        ("spring", [], 'give --term "spring"'),
        ("spring", ["--term=sprung"], 'give --term "spring"'),
        ("", ["--term=spring"], "leave out --term"),
    ],
)
def test_a_wrong_or_forgotten_term_stops_the_grading(tmp_path, capsys, released, options, advice):
    sheet = blank_files("day14", released)["day14/exercises.py"]
    with pytest.raises(SystemExit):
        graded(tmp_path, "day14", {f"s{number}.py": sheet for number in range(3)}, *options)
    assert advice in capsys.readouterr().err


NEW_QUESTION = '''# %% [markdown]
# ## Count the causes ★
#
# *After 14.1.*
#
# How many direct causes does `node` have?


# %%
def count_causes(g: nx.DiGraph, node: str) -> int:
    """A number."""
    return g.in_degree(node)


check("count_causes")

# %% [markdown]
# ## Where you stand'''

NEW_EXERCISE = """
EXERCISES.append(
    Exercise(
        "count_causes",
        1.5,
        lambda answer, key, g, node: check_number(answer, key, "Count only the arrows into it."),
        lambda: [Case((sketch("a > c, b > c > d"), "c"), 2), Case((sketch("a > b"), "a"), 0)],
    )
)
from dataclasses import replace
EXERCISES[:2] = replace(EXERCISES[0], points=0), replace(EXERCISES[1], points=7)
"""


def test_two_files_add_an_exercise_and_one_number_changes_or_drops_one(tmp_path):
    for folder in "instructor", "workbook":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    solutions = tmp_path / "instructor/solutions/day14.py"
    text = solutions.read_text("utf-8").replace(
        "# %% [markdown]\n# ## Where you stand", NEW_QUESTION
    )
    solutions.write_text(text, "utf-8")
    with open(tmp_path / "workbook/exercises/day14.py", "a", encoding="utf-8") as file:
        file.write(NEW_EXERCISE)
    dropped, changed = DAYS["day14"][:2]

    python(tmp_path, "-m", "instructor.release", "copy")
    sheet = (tmp_path / "copy/day14/exercises.py").read_text("utf-8")
    assert (
        f"def {dropped.name}" not in sheet and "7 points.*" in sheet.partition("# ## 1. ")[2][:99]
    )
    assert f"# ## {len(DAYS['day14'])}. Count the causes ★\n#\n# *After 14.1. 1.5 points.*" in sheet

    hand_in(tmp_path, {"class/instructor.py": text.partition("# ## For the grader")[0]})
    assert "failed" not in python(tmp_path, "class/instructor.py")  # it still has the dropped one
    python(tmp_path, "-m", "instructor.grade", "day14", "class")
    [row] = csv.DictReader((tmp_path / "grades.csv").read_text().splitlines())
    assert dropped.name not in row and (row[changed.name], row["count_causes"]) == ("7", "1.5")
    assert float(row["possible"]) == possible("day14") - dropped.points - changed.points + 8.5
