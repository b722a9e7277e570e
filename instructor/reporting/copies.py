"""Point out identical work. Who copied from whom, if anyone did, is for the instructor to find."""

import ast
import contextlib
from collections.abc import Iterable

from instructor.cells import Cell
from workbook.exercises import DAYS
from workbook.exercises.exercise import seal

# Two people may well write one short function alike, or one short sentence.
FEWEST_FUNCTIONS = 3
FEWEST_WORDS = 20


def fingerprints(day: str, programs: list[list[Cell]]) -> list[str]:
    """A digest of each function that was tried, whatever its comments and its spacing.

    Puzzles and the own case are left out, since right answers to those are alike.
    """
    names = {e.name for e in DAYS[day] if not (e.puzzle or e.own or e.written)}
    digests = set()
    for cells in programs:
        bodies = {f.name: f.body[bool(ast.get_docstring(f)) :] for f in _functions(cells, names)}
        for name, body in bodies.items():
            if body and not isinstance(body[0], ast.Raise | ast.Pass):
                with contextlib.suppress(RecursionError, ValueError):  # too deep, or too long
                    digests.add(seal(name, *map(ast.dump, body)))
    return sorted(digests)


def _functions(cells: list[Cell], names: set[str]) -> Iterable[ast.FunctionDef]:
    for cell in cells:
        if any(map(cell.defines, names)):
            yield from (
                s for s in cell.statements() if isinstance(s, ast.FunctionDef) and s.name in names
            )


def same_code(one: list[str], other: list[str]) -> bool:
    """Whether most of the functions in both are the same."""
    shared = len(set(one).intersection(other))
    return shared >= FEWEST_FUNCTIONS and shared > max(len(one), len(other)) / 2


def essay_fingerprint(text: str) -> str:
    words = text.casefold().split()
    return seal(ascii(words)) if len(words) >= FEWEST_WORDS else ""
