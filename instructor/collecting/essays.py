"""Written answers that a function does not return: in a Markdown cell, a comment or a docstring."""

import difflib
import re
from dataclasses import dataclass
from functools import cache

from instructor.cells import read_lines
from instructor.sheets import blank_module, question
from workbook.exercises import DAYS

HEADING = re.compile(r"#+ *(?:\d+\. *)?(.*?)[ ★]*$")


@dataclass(frozen=True)
class Loose:
    """What a student added between a written question and the next."""

    prose: str
    code: str


def loose_writing(text: str, day: str) -> dict[str, Loose]:
    lines = read_lines(text)
    return {e.name: _added(lines, day, e.name) for e in DAYS[day] if e.written}


def _added(lines: list[tuple[bool, str]], day: str, name: str) -> Loose:
    asked = question(day, name).splitlines()
    title, (given, titles) = _title(asked[0]), _blank(day)
    definitions = tuple(f"def {each.name}(" for each in DAYS[day] if each.name != name)
    added: dict[bool, list[str]] = {True: [], False: []}
    inside = False
    for is_prose, line in lines:
        heading = _title(line) if is_prose else ""
        if heading == title or line.startswith(f"def {name}("):
            inside = True
        elif heading in titles or line.startswith(definitions):
            inside = False
        # The question may have been corrected since this file was handed out.
        elif inside and line.strip() not in given and not _is_asked(line, asked):
            added[is_prose].append(line)
    prose, code = (re.sub(r"\n\s*\n", "\n\n", "\n".join(added[kind])) for kind in (True, False))
    return Loose(prose.strip(), code.strip())


@cache
def _blank(day: str) -> tuple[set[str], set[str]]:
    """The lines that were handed out, and the headings among them."""
    lines = read_lines(blank_module(day))
    titles = {_title(line) for is_prose, line in lines if is_prose}
    return {line.strip() for _, line in lines} - {""}, titles - {""}


def _title(line: str) -> str:
    return match[1] if (match := HEADING.match(line[:200])) else ""


def _is_asked(line: str, asked: list[str]) -> bool:
    if re.fullmatch(r"\*After \d.*\*", line):  # the points, which may have changed
        return True
    return bool(line.strip() and difflib.get_close_matches(line[:500], asked, 1, cutoff=0.8))
