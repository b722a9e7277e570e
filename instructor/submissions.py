"""Find each student's files, and read them as cells of code. Nothing here runs that code."""

import json
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from workbook.exercises import DAYS
from workbook.exercises.own import tidy_id

SUFFIXES = (".py", ".ipynb")
MOST_BYTES = 50_000_000  # a notebook full of pictures is large
MOST_CODE = 1_000_000
MOST_CELLS = 1_000

# Left by operating systems and tools, or sent along with a submission: nobody's name.
NOT_STUDENTS = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "conftest.py", "causalkit"}
NOT_SEARCHED = {"__MACOSX", "__pycache__", "site-packages", "instructor"}


@dataclass(frozen=True)
class Cell:
    place: str  # for messages, such as "cell 7"
    code: str
    first_line: int = 1

    def defines(self, name: str) -> bool:
        return bool(re.search(rf"^def\s+{name}\b", self.code, re.MULTILINE))


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, list[Cell]]  # by file name; files with the same code count once
    notes: list[str]


def read_class(
    folder: Path, day: str, roster: Iterable[str] = (), skip: Iterable[Path] = ()
) -> list[Submission]:
    """A submission for each name in the folder or on the roster, whatever was handed in."""
    entries: dict[str, list[Path]] = defaultdict(list)
    ours = {path.resolve() for path in skip}
    for path in sorted(folder.iterdir()):
        litter = path.name.startswith(".") or path.name in NOT_STUDENTS
        if not litter and folder.resolve() / path.name not in ours:
            name = path.name if path.is_dir() else path.stem
            entries[unicodedata.normalize("NFC", name)].append(path)
    present = set(map(tidy_id, entries))
    absent = {name.strip() for name in roster if tidy_id(name) not in {"", *present}}
    return [_read_student(name, entries[name], day) for name in sorted({*entries, *absent})]


def _read_student(student: str, entries: list[Path], day: str) -> Submission:
    notes = [] if entries else ["nothing was handed in"]
    paths = {}
    for entry in entries:
        if not entry.is_dir():
            paths[entry.name] = entry
            continue
        expected, strays = _search(entry, day)
        paths |= expected or strays
        if expected and strays:
            notes.append(f"not graded, but holding answers too: {', '.join(strays)}")
        if not expected and not strays:
            notes.append(f"the folder has no {day}/exercises.py or exercises.ipynb")
    files: dict[str, list[Cell]] = {}
    for label, path in paths.items():
        try:
            cells = read_cells(path, day)
        except ValueError as fault:
            notes.append(f"file {label} {fault}")
            continue
        if all(_code_of(cells) != _code_of(other) for other in files.values()):
            files[label] = cells
    return Submission(student, files, notes)


def _search(folder: Path, day: str) -> tuple[dict[str, Path], dict[str, Path]]:
    """The day's exercise files in a copy of the workbook, and any other files with answers."""
    expected, strays = {}, {}
    for path in _sources(folder):
        label = path.relative_to(folder).as_posix()
        if path.stem == "exercises" and path.parent.name == day:
            expected[label] = path
        elif _holds_answers(path, day):
            strays[label] = path
    return expected, strays


def _sources(folder: Path) -> Iterator[Path]:
    """Modules and notebooks, but no links: one could point at the solutions."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in NOT_SEARCHED)
        for path in (Path(parent, name) for name in sorted(names) if name[0] != "."):
            if path.suffix.lower() in SUFFIXES and not path.is_symlink():
                yield path


def _holds_answers(path: Path, day: str) -> bool:
    try:
        text = _read_text(path)
    except ValueError:
        return False
    return any(f"def {exercise.name}(" in text for exercise in DAYS[day])


def read_cells(path: Path, day: str) -> list[Cell]:
    """A file's code cells. If it has none, the ValueError's text completes "the file ..."."""
    text = _read_text(path)
    cells = _notebook_cells(text) if path.suffix.lower() == ".ipynb" else _module_cells(text)
    if len(cells) > MOST_CELLS or sum(len(cell.code) for cell in cells) > MOST_CODE:
        raise ValueError(f"has over {MOST_CELLS:,} cells or {MOST_CODE:,} characters of code")
    cells = [part for cell in cells for part in _one_exercise_each(cell, day) if _code_of([part])]
    if not cells:
        raise ValueError("has no code")
    return cells


def _read_text(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError("is not a module or a notebook; unpack or rename it")
    if not path.is_file():
        raise ValueError("is missing")
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"is larger than {MOST_BYTES // 10**6} MB")
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise ValueError(f"cannot be read ({error.strerror})") from None
    if not text.strip():
        raise ValueError("is empty")
    if "\0" in text:
        raise ValueError("is corrupt, or is not saved as UTF-8 text")
    return text


def _notebook_cells(text: str) -> list[Cell]:
    try:
        return [
            Cell(f"cell {number}", "".join(cell["source"]))
            for number, cell in enumerate(json.loads(text)["cells"], 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError("is corrupt: it is not a valid notebook") from None


def _module_cells(text: str) -> list[Cell]:
    return _split(Cell("", text), r"^# ?%%(?!\S)")


def _one_exercise_each(cell: Cell, day: str) -> list[Cell]:
    """Part exercises that share a cell, so that a slip in one does not take the others with it."""
    names = [exercise.name for exercise in DAYS[day] if cell.defines(exercise.name)]
    if len(names) < 2:
        return [cell]
    return _split(cell, rf"^(@.*\n){{0,9}}def\s+({'|'.join(names)})\b")


def _split(cell: Cell, pattern: str) -> list[Cell]:
    cuts = [match.start() for match in re.finditer(pattern, cell.code, re.MULTILINE)]
    parts, line = [], cell.first_line
    for start, end in pairwise([0, *cuts, len(cell.code)]):
        place = cell.place if cell.place.startswith("cell") else f"the cell at line {line}"
        parts.append(Cell(place, cell.code[start:end], line))
        line += cell.code.count("\n", start, end)
    return parts


def _code_of(cells: list[Cell]) -> list[str]:
    """The lines that are not blank or comments, which a module and its notebook share."""
    lines = (line.rstrip() for cell in cells for line in cell.code.splitlines())
    return [line for line in lines if line and not line.startswith("#")]
