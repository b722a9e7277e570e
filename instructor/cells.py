"""Read a module or a notebook as cells of code. Nothing here runs that code."""

import ast
import json
import re
import warnings
from dataclasses import dataclass
from itertools import pairwise

from workbook.exercises import DAYS

MOST_CODE = 1_000_000
MOST_CELLS = 1_000

MARKER = r"^# ?(%%(?!\S)|In\[)"  # as jupytext writes it, and as Jupyter's export does
# A module has its notebook's magics as comments. This one runs the statement that follows it.
TIMED = re.compile(r"(?m)^( *)# (%time )")


@dataclass(frozen=True)
class Cell:
    place: str  # for messages, such as "cell 7"
    code: str
    first_line: int = 1

    def defines(self, name: str) -> bool:
        return bool(re.search(rf"^def\s+{name}\b", self.code, re.MULTILINE))

    def statements(self) -> list[ast.stmt]:
        """Its statements; none, if the code is not plain Python."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.code).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return []


def as_text(content: bytes) -> str:
    """A file's text. A byte that is not Unicode becomes a mark, and the code still runs."""
    text = content.decode(json.detect_encoding(content), errors="replace")
    return re.sub(r"\r+\n?", "\n", text)


def read_cells(text: str, day: str) -> list[Cell]:
    """A file's code cells. If it has none, the ValueError's text completes "the file ..."."""
    if not text.strip():
        raise ValueError("is empty")
    if "\0" in text or text[0] < "\t":
        raise ValueError("is corrupt: it is not text")
    is_notebook = _is_notebook(text)
    if is_notebook:
        stored = enumerate(_notebook_cells(text), 1)
        cells = [Cell(f"cell {number}", code) for number, (is_code, code) in stored if is_code]
    else:
        cells = [Cell("", TIMED.sub(r"\1\2", text))]
    if sum(len(cell.code) for cell in cells) > MOST_CODE:
        raise ValueError(f"has over {MOST_CODE:,} characters of code")
    if not is_notebook:
        cells = _split(cells[0], MARKER)
    if len(cells) > MOST_CELLS:
        raise ValueError(f"has over {MOST_CELLS:,} cells")
    cells = [part for cell in cells for part in _one_exercise_each(cell, day) if code_of([part])]
    if not cells:
        raise ValueError("has no code")
    return cells


def code_of(cells: list[Cell]) -> list[str]:
    """The lines that are not blank or comments, which a module and its notebook share."""
    lines = (line.rstrip() for cell in cells for line in cell.code.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def read_lines(text: str) -> list[tuple[bool, str]]:
    """Every line, and whether it is prose: Markdown, or the comment that it is in a module."""
    lines = []
    for is_code, source in _notebook_cells(text) if _is_notebook(text) else [(True, text)]:
        for line in [*source[:MOST_CODE].splitlines(), ""]:
            if not is_code:
                lines.append((True, line))
            elif re.match(MARKER, line):
                lines.append((True, ""))
            else:
                lines.append((line.startswith("#"), re.sub(r"^# ?", "", line)))
    return lines


def _is_notebook(text: str) -> bool:
    return text.lstrip().startswith("{")  # renaming a file often changes its ending too


def _notebook_cells(text: str) -> list[tuple[bool, str]]:
    """Whether each cell is code, and its source."""
    try:
        cells = json.loads(text)["cells"]
        return [(cell["cell_type"] == "code", "".join(cell["source"])) for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError("is corrupt: it is not a valid notebook") from None


def _one_exercise_each(cell: Cell, day: str) -> list[Cell]:
    """Part exercises that share a cell, so that a slip in one does not take the others with it."""
    names = [exercise.name for exercise in DAYS[day] if cell.defines(exercise.name)]
    if len(names) < 2:
        return [cell]
    return _split(cell, rf"^(@.*\n){{0,9}}def\s+({'|'.join(names)})\b")


def _split(cell: Cell, pattern: str) -> list[Cell]:
    """Cut at each match, but never through a statement, such as an old try kept in quotes."""
    unbroken = _continued_lines(cell)
    starts = (match.start() for match in re.finditer(pattern, cell.code, re.MULTILINE))
    cuts = [start for start in starts if cell.code.count("\n", 0, start) + 1 not in unbroken]
    parts, line = [], cell.first_line
    for start, end in pairwise([0, *cuts, len(cell.code)]):
        place = cell.place if cell.place.startswith("cell") else f"the cell at line {line}"
        parts.append(Cell(place, cell.code[start:end], line))
        line += cell.code.count("\n", start, end)
    return parts


def _continued_lines(cell: Cell) -> set[int]:
    """The lines that carry on a statement from the line before; none, if the code is broken."""
    statements = cell.statements()
    return {line + 1 for each in statements for line in range(each.lineno, each.end_lineno or 0)}
