"""The exercises with their answers: the source of the blanks that students get."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from instructor.solutions.twists import TWISTS
from workbook.exercises import DAYS
from workbook.exercises.terms import twists

FOR_THE_GRADER = "\n# %% [markdown]\n# ## For the grader"


def solution_file(day: str) -> Path:
    return Path(__file__).with_name(f"{day}.py")


def solved_sheet(day: str, term: str = "") -> str:
    """A term's questions with their answers, and without the grader's further cases."""
    source = solution_file(day).read_text(encoding="utf-8").partition(FOR_THE_GRADER)[0]
    for name in (exercise.name for exercise in DAYS[day] if exercise.name in TWISTS):
        for number in twists(term, name, len(TWISTS[name])):
            for old, new in TWISTS[name][number].items():
                source = _replace(source, old, new)
    if term:  # a handed-in file then says which puzzles it answers
        stamp = f'\\g<0>\nTERM = "{term}"  # leave this line as it is'
        source = re.sub(r"(?m)^STUDENT_ID = .*", stamp, source)
    return source


def _replace(source: str, old: str, new: str) -> str:
    """Replace some words, wherever the lines of their comment happen to break."""
    source, found = re.subn(r"\s[\s#>]*".join(map(re.escape, old.split())), new, source)
    if found != 1:
        raise ValueError(
            f"instructor/solutions/twists.py replaces {old!r}, which the solutions have {found} "
            "times and not once; give both files the same words."
        )
    return source


@cache
def solutions(day: str) -> dict[str, Any]:
    """Everything that a day's solutions define, by name. They run without printing."""
    path = solution_file(day)
    namespace = {"__name__": day, "print": lambda *values, **options: None}
    exec(compile(path.read_bytes(), path, "exec"), namespace)
    return namespace
