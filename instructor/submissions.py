"""Find each student's files among all that was handed in, and leave them as they are."""

import re
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from instructor.cells import Cell, as_text, code_of, read_cells
from instructor.owners import Label, owner
from workbook.exercises import DAYS
from workbook.exercises.own import tidy_id

MOST_BYTES = 50_000_000  # a notebook full of pictures is large

# Browsers and editors add endings of their own, as in s1234.ipynb.json.
CODE_ENDING = re.compile(r"(\.py|\.ipynb)+(\.txt|\.json)?$", re.IGNORECASE)

ID_LINE = re.compile(r"""^STUDENT_ID *= *(?:"(.*?)"|'(.*?)'|(\d+))""", re.MULTILINE)

# Left by operating systems and tools, or sent along with a submission: nobody's work.
LITTER = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|Icon\r|Thumbs\.db|desktop\.ini")
NOT_STUDENTS = {"conftest.py", "causalkit"}
NOT_SEARCHED = {"site-packages", "instructor"}

READING_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)

Place = Path | zipfile.Path


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, list[Cell]]  # by file name; files with the same code count once
    notes: list[str]


def read_class(
    folder: Path, day: str, roster: Sequence[str] = (), skip: Iterable[Path] = ()
) -> list[Submission]:
    """A submission for each student in the folder or on the roster, whatever was handed in."""
    ours = {path.resolve() for path in skip}
    entries = [
        _read_entry(path, day)
        for path in sorted(folder.iterdir())
        if not LITTER.fullmatch(path.name)
        and path.name not in NOT_STUDENTS
        and folder.resolve() / path.name not in ours
    ]
    claims = [_claimed_ids(entry) for entry in entries]
    if len(entries) == 1 and len(claims[0]) > 2:
        raise ValueError(
            f"{entries[0].student} in {folder} holds the work of {len(claims[0])} students; "
            "unpack it, and name the folder that has a file or a folder for each."
        )
    labels = [
        Label(entry.student, ids[0] if len(ids) == 1 else "")
        for entry, ids in zip(entries, claims, strict=True)
    ]
    spellings: dict[str, str] = {}
    handed_in = defaultdict(list)
    for entry, label in zip(entries, labels, strict=True):
        student = owner(label, labels, roster)
        handed_in[spellings.setdefault(tidy_id(student), student)].append(entry)
    for student in roster:
        spellings.setdefault(tidy_id(student), student)
    return [_merge(student, handed_in[student]) for student in sorted(spellings.values())]


def _claimed_ids(entry: Submission) -> list[str]:
    """The different values that its files give to STUDENT_ID."""
    code = "\n".join(line for cells in entry.files.values() for line in code_of(cells))
    ids = ("".join(groups).strip() for groups in ID_LINE.findall(code))
    return list({tidy_id(each): each for each in ids if each}.values())


def _merge(student: str, entries: list[Submission]) -> Submission:
    files: dict[str, list[Cell]] = {}
    notes = [] if entries else ["nothing was handed in"]
    for entry in entries:
        if tidy_id(entry.student) != tidy_id(student):
            notes.append(f"handed in as {entry.student!r}")
        notes += entry.notes
        for name, cells in entry.files.items():
            if all(code_of(cells) != code_of(other) for other in files.values()):
                files[name] = cells
    return Submission(student, files, notes)


def _read_entry(path: Path, day: str) -> Submission:
    """One file, zip file or folder, under the name that it came with."""
    if path.is_dir() or path.suffix.lower() == ".zip":
        found, notes = _search(path, day)
    elif CODE_ENDING.search(path.name) or _holds_answers(path, day) or not path.exists():
        found, notes = {path.name: path}, []
    else:
        found, notes = {}, [f"file {path.name} is not a module, a notebook or a zip file"]
    files = {}
    for name, place in found.items():
        try:
            files[name] = read_cells(_read_text(place), day)
        except ValueError as fault:
            notes.append(f"file {name} {fault}")
    stem, endings = CODE_ENDING.subn("", path.name)
    name = path.name if path.is_dir() else stem if endings else path.stem
    return Submission(unicodedata.normalize("NFC", name), files, notes)


def _search(path: Path, day: str) -> tuple[dict[str, Place], list[str]]:
    """The day's exercise files in a copy of the workbook, and any other files with answers."""
    notes: list[str] = []
    sources = dict(_sources(path, path.name, notes))
    usual = [name for name in sources if CODE_ENDING.sub("", name).endswith(f"/{day}/exercises")]
    others = [name for name in sources if name not in usual and _holds_answers(sources[name], day)]
    if usual and others:
        notes.append(f"also graded, since they hold answers: {', '.join(others)}")
    if not (usual or others or notes):
        notes.append(f"{path.name} has no {day}/exercises.py, nor any other file with answers")
    return {name: sources[name] for name in usual + others}, notes


def _sources(place: Place, name: str, notes: list[str]) -> Iterator[tuple[str, Place]]:
    """Modules and notebooks at any depth, but no links: one could point at the solutions."""
    try:
        if isinstance(place, Path) and place.suffix.lower() == ".zip" and not place.is_dir():
            place = zipfile.Path(place)
        children: list[Place] = [*place.iterdir()] if place.is_dir() else []
    except READING_ERRORS as error:
        notes.append(f"{name} cannot be opened or unpacked ({error})")
        return
    if CODE_ENDING.search(name) and not place.is_dir():
        yield name, place
    for child in sorted(children, key=str):
        link = isinstance(child, Path) and child.is_symlink()
        if not (link or LITTER.fullmatch(child.name) or child.name in NOT_SEARCHED):
            yield from _sources(child, f"{name}/{child.name}", notes)


def _holds_answers(place: Place, day: str) -> bool:
    try:
        text = _read_text(place)
    except ValueError:
        return False
    return any(f"def {exercise.name}(" in text for exercise in DAYS[day])


def _read_text(place: Place) -> str:
    if not place.is_file():
        raise ValueError("is missing")
    try:
        with place.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except READING_ERRORS as error:
        raise ValueError(f"cannot be read ({error})") from None
    if len(content) > MOST_BYTES:
        raise ValueError(f"is larger than {MOST_BYTES // 10**6} MB")
    return as_text(content)
