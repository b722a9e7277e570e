"""Every lesson prints what it printed when its text was written."""

import difflib
import re

import pytest

from course import LESSONS

# The expected output was recorded in UTF-8, on all cores, with another hash seed.
AWKWARD_MACHINE = {
    "encoding": "cp1252",
    "PYTHONHASHSEED": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    "LOKY_MAX_CPU_COUNT": "1",
}


def lines(output):
    """The lines of output, however the tables' borders were drawn."""
    plain = re.sub("[│┆]", "|", output)
    return [line for line in plain.splitlines() if not re.match(r"[┌╞└]|\+[-=]", line)]


def lost_lines(expected, printed):
    """A diff if any expected line is gone or changed. A student's added prints are welcome."""
    remaining = iter(lines(printed))
    if all(line in remaining for line in lines(expected)):
        return ""
    diff = difflib.unified_diff(lines(expected), lines(printed), "expected", "printed", lineterm="")
    return "\n".join(diff)


@pytest.mark.parametrize("lesson", LESSONS, ids=str)
def test_lesson_and_its_solution_print_the_expected_lines(lesson):
    if diff := lost_lines(lesson.expected.read_text("utf-8"), lesson.run(**AWKWARD_MACHINE)):
        pytest.fail(f"{lesson} no longer prints {lesson.expected.name}:\n{diff}", pytrace=False)


def test_a_changed_digit_is_shown_as_a_diff():
    assert "-slope 1.023\n+slope 1.024" in lost_lines("n 5\nslope 1.023", "n 5\nslope 1.024")


def test_added_lines_and_plain_borders_are_no_change():
    assert not lost_lines("┌───┐\n│ a ┆ 1 │\nend", "+---+\n| a | 1 |\nmy own print\nend")
