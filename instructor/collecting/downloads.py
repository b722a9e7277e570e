"""Read all that was handed in, from a folder or a zip file, and leave it as it is."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from instructor.cells import Cell, as_text, read_cells
from instructor.collecting.essays import Loose, loose_writing
from instructor.collecting.folders import File, Folder, is_zip, on_disk, unzipped
from instructor.collecting.sites import Label, labels
from workbook.exercises import DAYS
from workbook.exercises.own import tidy_id

# Browsers and editors add endings of their own, as in s1234.ipynb.json.
CODE_ENDING = re.compile(r"(\.py|\.ipynb)+(\.txt|\.json)?$", re.IGNORECASE)
SETTING = r"""(?m)^{} *(?::.*?)?= *(?:"(.*?)"|'(.*?)'|(\d+))\s*(?:#|;|$)"""

# Sent along with somebody's submission, or kept beside the class's.
NOT_STUDENTS = re.compile(r"conftest\.py|causalkit|README\.md|index\.html|.*\.(csv|yml)")
MOST_ZIPS = 3  # one inside another


@dataclass(frozen=True)
class Source:
    """A module or a notebook, with the STUDENT_ID and the TERM that are typed in it."""

    cells: list[Cell]
    typed_id: str
    term: str
    writing: dict[str, Loose]


@dataclass(frozen=True)
class Entry:
    """One file, zip file or folder at the top of a download."""

    name: str
    label: Label
    sources: dict[str, Source]  # by path
    faults: list[str]  # why a file could not be read


def typed_ids(entries: Iterable[Entry]) -> list[str]:
    """The different STUDENT_IDs in their files."""
    ids = (source.typed_id for entry in entries for source in entry.sources.values())
    return list({tidy_id(each): each for each in ids if each}.values())


def read_download(path: Path, day: str, skip: Iterable[Path] = ()) -> list[Entry]:
    """The entries of a class's download, or the one entry that a student's own file makes."""
    if not path.exists():
        raise ValueError(f"{path} is not a folder or a file; name the download.")
    item = on_disk(path)
    try:
        item = unzipped(path) if is_zip(path.name, item) else item
    except ValueError as fault:
        raise ValueError(f"{path} {fault}; download it again.") from None
    if isinstance(item, File) or _is_a_workbook(item, day):
        return _read_folder({path.resolve().name: on_disk(path)}, day)
    ours = {each.name for each in skip if each.parent.resolve() == path.resolve()}
    return _read_folder({name: item[name] for name in item if name not in ours}, day)


def _is_a_workbook(folder: Folder, day: str) -> bool:
    return any(
        isinstance(inner := folder.get(name), dict) and "exercises.py" in inner for name in DAYS
    )


def _read_folder(folder: Folder, day: str) -> list[Entry]:
    found = [
        (n, label) for n, label in labels(folder) if label.site or not NOT_STUDENTS.fullmatch(n)
    ]
    if len(found) == 1 and not found[0][1].site:
        [(name, _)] = found
        if inner := _wrapped_class(name, folder[name], day):
            return inner
    entries = [_read_entry(name, label, folder[name], day) for name, label in found]
    for entry in entries:
        if not entry.label.site and len(ids := typed_ids([entry])) > 2:
            raise ValueError(
                f"{entry.name} holds the work of {len(ids)} students; grade it by itself, or "
                "unpack it beside the others."
            )
    return entries


def _wrapped_class(name: str, item: Folder | File, day: str) -> list[Entry]:
    """The class inside a download's only folder or zip file; nothing, if that is one student's."""
    try:
        item = unzipped(item) if isinstance(item, File) and is_zip(name, item) else item
    except ValueError:
        return []
    if isinstance(item, File) or _is_a_workbook(item, day):
        return []
    entries = _read_folder(item, day)
    owners = {tidy_id(ids[0]) for entry in entries if (ids := typed_ids([entry]))}
    return entries if len(owners) > 1 or any(entry.label.site for entry in entries) else []


def _read_entry(name: str, label: Label, item: Folder | File, day: str) -> Entry:
    faults: list[str] = []
    found: dict[str, File] = {}
    if label.receipt:
        pass
    elif isinstance(item, dict) or is_zip(name, item):
        found = _search(name, item, day, faults)
    elif CODE_ENDING.search(name) or _holds_answers(item, day):
        found = {name: item}
    else:
        faults.append(f"file {name} is not a module, a notebook or a zip file")
    sources = {}
    for path, file in found.items():
        try:
            sources[path] = _read_source(as_text(file.read()), day)
        except ValueError as fault:
            faults.append(f"file {path} {fault}")
    if isinstance(item, File):
        label = replace(label, title=_without_ending(label.title))
    return Entry(name, label, sources, faults)


def _without_ending(name: str) -> str:
    stem, endings = CODE_ENDING.subn("", name)
    return stem if endings else name.rpartition(".")[0] or name


def _read_source(text: str, day: str) -> Source:
    cells = read_cells(text, day)
    code = "\n".join(cell.code for cell in cells)

    def setting(name: str) -> str:
        values = ("".join(groups).strip() for groups in re.findall(SETTING.format(name), code))
        return ["", *filter(None, values)][-1][:100]

    return Source(cells, setting("STUDENT_ID"), setting("TERM"), loose_writing(text, day))


def _search(name: str, item: Folder | File, day: str, faults: list[str]) -> dict[str, File]:
    """The day's exercise files in a copy of the workbook, and any other files with answers."""
    found = {
        path: file
        for path, file in _code_files(name, item, faults)
        if CODE_ENDING.sub("", path).endswith(f"/{day}/exercises") or _holds_answers(file, day)
    }
    if not (found or faults):
        faults.append(f"{name} has no {day}/exercises.py, nor any other file with answers")
    return found


def _code_files(
    path: str, item: Folder | File, faults: list[str], zips: int = 0
) -> Iterator[tuple[str, File]]:
    if isinstance(item, File) and is_zip(path, item) and zips < MOST_ZIPS:
        try:
            item, zips = unzipped(item), zips + 1
        except ValueError as fault:
            faults.append(f"{path} {fault}")
    if isinstance(item, dict):
        for name, child in item.items():
            yield from _code_files(f"{path}/{name}", child, faults, zips)
    elif CODE_ENDING.search(path):
        yield path, item


def _holds_answers(file: File, day: str) -> bool:
    try:
        text = as_text(file.read())
    except ValueError:
        return False
    return any(f"def {exercise.name}(" in text for exercise in DAYS[day])
