"""The authors' checks: each lesson's prose, notebook and pictures agree with its module."""

import re
from decimal import Decimal

import jupytext
import nbformat
import pytest

from course import LESSONS, ROOT, TRY_IT, YOUR_TURN
from instructor.rebuild import fingerprint

pytestmark = pytest.mark.authors
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=str)

NUMBER = re.compile(r"(?:(?<![\w%)])[-−])?(?<![\d.])\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
NOT_PROSE = re.compile(
    r"""(?msx) ```.*?``` | `[^`]*`                  # code
    | \$\$.*?\$\$ | (?<!\\)\$[^$]*\$                # formulas
    | ^\#+\ [^\n]*                                  # headings
    | \[[^\]]*\]\([^)]*\) | https?://\S+ | <!--.*?-->   # links and comments
    """
)


def numbers(text):
    return [found.replace("−", "-") for found in NUMBER.findall(text)]


def unprinted(prose, printed):
    """The prose's precise numbers that are neither a printed number, rounded, nor cited."""
    cited = numbers(" ".join(re.findall(r"<!-- cited:(.*?)-->", prose, flags=re.S)))
    values = [Decimal(number.replace(",", "")) for number in numbers(printed)]

    def is_printed(number):
        quoted = Decimal(number.replace(",", ""))
        half_a_digit = Decimal("0.5").scaleb(quoted.as_tuple().exponent)
        return any(abs(value - quoted) <= half_a_digit for value in values)

    precise = [n for n in numbers(NOT_PROSE.sub(" ", prose)) if re.search(r",|\.\d\d", n)]
    return [number for number in precise if number not in cited and not is_printed(number)]


@pytest.mark.parametrize(
    ("prose", "faults"),
    [
        ("It is 1.711, or 1.71, on 4,000 rows; about 1.9.", []),
        ("It is 1.72 on 4,001 rows.", ["1.72", "4,001"]),
        ("It is -0.50, or −0.50, never 0.50.", ["0.50"]),
        ("# 14.25\n`2.22` $3.33$ [4.44](5.55)\n```python\nx = 6.66\n```", []),
        ("They found 3.44, not 3.45. <!-- cited: 3.44 (What If) -->", ["3.45"]),
        (r"It costs \$2.25 or \$3.25.", ["2.25", "3.25"]),
    ],
)
def test_the_prose_check_finds_just_the_wrong_numbers(prose, faults):
    assert unprinted(prose, "slope 1.711  n = 4000  other -0.5") == faults


def outputs(lesson):
    cells = nbformat.read(lesson.notebook, as_version=4).cells
    return [output for cell in cells for output in cell.get("outputs", [])]


def saved_pictures(lesson):
    return re.findall(r"^Saved figures/(\S+)$", lesson.expected.read_text("utf-8"), flags=re.M)


@each_lesson
def test_numbers_in_the_prose_are_printed_or_cited(lesson):
    assert unprinted(lesson.prose(), lesson.expected.read_text("utf-8")) == []


@each_lesson
def test_lesson_has_a_folded_solution_and_further_reading(lesson):
    assert lesson.solutions()
    assert "Further reading" in lesson.prose()


@each_lesson
def test_the_only_code_after_try_it_is_the_students_cell(lesson):
    """The tests run nothing below that heading."""
    rest = jupytext.reads(lesson.module.read_text("utf-8").partition(YOUR_TURN)[2], "py:percent")
    assert [cell.source for cell in rest.cells[1:] if cell.cell_type == "code"] == ["# Your turn."]


@each_lesson
def test_notebook_is_in_step_with_its_module(lesson):
    notebook = nbformat.read(lesson.notebook, as_version=4)
    assert fingerprint(notebook) == fingerprint(jupytext.read(lesson.module)), "rebuild it"


@each_lesson
def test_notebook_was_run_once_from_top_to_bottom(lesson):
    cells = nbformat.read(lesson.notebook, as_version=4).cells
    counts = [cell.execution_count for cell in cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))


@each_lesson
def test_notebook_shows_what_the_module_prints_and_no_more(lesson):
    text = [output for output in outputs(lesson) if "image/png" not in output.get("data", {})]
    assert {output.get("name") for output in text} == {"stdout"}
    printed = lesson.expected.read_text("utf-8").partition(TRY_IT)[0]
    assert "".join(output.text for output in text) == printed


@each_lesson
def test_notebook_shows_each_picture_once_with_alt_text(lesson):
    pictures = [output for output in outputs(lesson) if "image/png" in output.get("data", {})]
    assert len(pictures) == len(saved_pictures(lesson)) > 0
    assert all(re.match(r'<img alt="[^"]{40}', picture.data["text/html"]) for picture in pictures)


def test_figures_folder_holds_just_what_the_lessons_draw():
    drawn = [name for lesson in LESSONS for name in saved_pictures(lesson)]
    assert sorted(path.name for path in (ROOT / "figures").glob("day*.png")) == sorted(drawn)


def test_every_module_of_a_day_is_a_listed_lesson():
    others = {"__init__", "__main__", "exercises"}
    modules = {path for path in ROOT.glob("day1[45]/*.py") if path.stem not in others}
    assert modules == {lesson.module for lesson in LESSONS}
