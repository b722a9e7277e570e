"""Make the students' exercises from the solutions, by taking the answers out."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from instructor.solutions import solved_sheet
from workbook.exercises import DAYS, SHEETS
from workbook.exercises.exercise import PLACEHOLDER, Exercise

SECTION = re.compile(r"(?m)^(?=# %% \[markdown\]\n# ## )")
HEADING = re.compile(r"# ## (?:\d+\. )?(?P<title>.*)\n(?:#\n# \*(?P<after>After .*)\*\n)?")

CODE_STUB = ["    raise NotImplementedError  # replace this line with your answer"]
TEXT_STUB = ['    return """', f"    {PLACEHOLDER}", '    """']


def blank_module(day: str, source: str | None = None) -> str:
    """The solutions with no student id, and with nothing in any function but its docstring."""
    source = source or solved_sheet(day)
    stubs = {e.name: TEXT_STUB if e.written else CODE_STUB for e in SHEETS[day]}
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    if [function.name for function in functions] != list(stubs):
        raise ValueError(
            f"The solutions of {day} must define {', '.join(stubs)}, in that order, and no other "
            "function; put a helper inside the function that needs it."
        )
    lines = source.splitlines()
    for function in reversed(functions):
        if not ast.get_docstring(function):
            raise ValueError(f"Give {function.name} a docstring that says what to return.")
        end = function.end_lineno or 0
        while end < len(lines) and not lines[end][:1].strip():  # a comment may close the answer
            end += 1
        lines[function.body[0].end_lineno : end] = [*stubs[function.name], "", ""]
    blank = re.sub(r"(?m)^STUDENT_ID = .*", 'STUDENT_ID = ""', "\n".join(lines) + "\n")
    return "".join(_as_set(day, SECTION.split(blank)))


def _as_set(day: str, sections: list[str]) -> Iterator[str]:
    """The sections without the dropped exercises, and the others numbered and with their points."""
    for section in sections:
        inside = [each for each in SHEETS[day] if f"\ndef {each.name}(" in section]
        if not inside:
            yield section
        elif len(inside) > 1 or not SECTION.match(section):
            raise ValueError(f'Give {inside[-1].name} a Markdown cell that starts with "## Title".')
        elif inside[0].points:
            yield _headed(section, DAYS[day].index(inside[0]) + 1, inside[0])


def _headed(section: str, number: int, exercise: Exercise) -> str:
    def heading(match: re.Match[str]) -> str:
        if "point" in (after := match["after"] or ""):
            raise ValueError(f"Take the points out of {after!r}: they come from the Exercise.")
        points = f"{exercise.points:g} point{'s' * (exercise.points != 1)}"
        points += ", marked by your instructor." if exercise.written else "."
        return f"# ## {number}. {match['title']}\n#\n# *{f'{after} {points}'.strip()}*\n"

    return HEADING.sub(heading, section, count=1)


@cache
def question(day: str, name: str) -> str:
    """An exercise's Markdown, from its heading on."""
    [section] = [each for each in SECTION.split(blank_module(day)) if f"\ndef {name}(" in each]
    return "\n".join(line[2:] for line in section.split("\n# %%")[0].splitlines()[1:]).strip()
