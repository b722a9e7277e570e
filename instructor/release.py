"""Write the students' copy of the workbook: python -m instructor.release OUT"""

import argparse
import re
import tempfile
from pathlib import Path

from course import LESSONS
from instructor.arguments import path, show_any_name, term_name
from instructor.blanks import ROOT, blank_files
from instructor.sheets import blank_module
from instructor.solutions import solved_sheet
from instructor.updates import TERM_PATH, as_update, term_of
from workbook.exercises import DAYS
from workbook.update import UPDATE

PARTS = sorted({*DAYS, *(lesson.day for lesson in LESSONS)})

# Only these go out, in this order: jupytext wants each module newer than its notebook.
ALLOWED = [
    ".gitattributes",
    ".gitignore",
    "CHANGELOG.md",
    "LICENSE",
    "README.md",
    "conftest.py",
    "course.py",
    "pyproject.toml",
    "requirements.txt",
    *(f"notebooks/{day}/*.ipynb" for day in PARTS),
    *(f"{day}/{pattern}" for day in PARTS for pattern in ("*.py", "README.md")),
    "causalkit/**/*",
    "workbook/**/*.py",
    "data/README.md",
    "data/published/**/*",
    "data/truth/*.parquet",
    "docs/**/*.md",
    "docs/**/*.png",
    "figures/*.png",
    "tests/**/*.py",
    "tests/**/*.json",
    "tests/lessons/expected/**/*.txt",
    "work/README.md",
]
GUIDE = "docs/instructors.md"  # it names the misconception that each exercise is built to catch
# Not missed when they stay behind. Any other file that does is named.
PRIVATE = re.compile(r"(instructor|benchmarks|work|dist|results)/|(grades|roster)|[^/]*submissions")
LITTER = re.compile(r"(^|/)(\.|__pycache__/)")


def student_copy(root: Path = ROOT, term: str = "") -> dict[str, bytes]:
    """The files by path. The exercises are made afresh, whatever has been typed into them here."""
    files = {}
    for pattern in ALLOWED:
        for file in sorted(root.glob(pattern)):
            name = file.relative_to(root).as_posix()
            exercises = file.parent.name in DAYS and "exercises" in file.name
            unwanted = exercises or name == GUIDE or (LITTER.search(name) and name != pattern)
            if file.is_file() and not (unwanted or file.is_symlink()):
                files[name] = file.read_bytes()
    for name in (name for name in files if name.endswith(".md")):
        files[name] = re.sub(rb"\[([^]]*)\]\([./\w]*instructors\.md[^)]*\)", rb"\1", files[name])
    for day in DAYS:
        files |= {name: text.encode() for name, text in blank_files(day, term).items()}
    return files | ({TERM_PATH: f"{term}\n".encode()} if term else {})


def left_out(root: Path, files: dict[str, bytes]) -> list[str]:
    """The files and whole folders that stay behind, though they might be meant for students."""
    folders = {name.partition("/")[0] for name in files}
    names = []
    for top in sorted(root.iterdir()):
        if top.name in folders and top.is_dir():
            inside = (
                file for file in sorted(top.rglob("*")) if file.is_symlink() or file.is_file()
            )
            names += [file.relative_to(root).as_posix() for file in inside]
        else:
            names.append(top.name + "/" * top.is_dir())
    unexpected = (name for name in names if not (PRIVATE.match(name) or LITTER.search(name)))
    return [name for name in unexpected if name not in files and name != GUIDE]


def leaks(files: dict[str, bytes]) -> list[str]:
    """The files with a long line of a solution, or that define an exercise outside its blank."""
    blanks = {UPDATE, *(name for day in DAYS for name in blank_files(day))}
    lines = [line.encode() for day in DAYS for line in _answer_lines(day)]
    names = [f"def {exercise.name}(".encode() for day in DAYS for exercise in DAYS[day]]
    found = []
    for name, content in files.items():
        text = re.sub(rb'\\+"', b'"', content)  # as a notebook spells its quotes
        if any(sign in text for sign in (lines if name in blanks else lines + names)):
            found.append(name)
    return found


def _answer_lines(day: str) -> set[str]:
    solved = solved_sheet(day).splitlines()
    answers = set(solved) - set(blank_module(day).splitlines())
    return {line.strip() for line in answers if line[:1] == " " and len(line.strip()) >= 40}


def release(out: Path, root: Path = ROOT, term: str = "", earlier: Path | None = None) -> list[str]:
    """Write a copy, or an update to an `earlier` one, and return the files that stayed behind."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ValueError(f"{out} is already in use; name a new or empty folder.")
    if earlier and term not in ("", term_of(earlier)):
        raise ValueError(f"An update cannot change the term of {earlier}; leave out --term.")
    files = student_copy(root, term_of(earlier) if earlier else term)
    behind = left_out(root, files)
    if earlier:
        files = as_update(files, earlier)
    if found := leaks(files):
        where = f"the exercises of {earlier}" if UPDATE in found else ", ".join(found)
        raise ValueError(f"There are answers in {where}; move them into work/ first.")
    _write_folder(out.resolve(), files)
    return behind


def _write_folder(out: Path, files: dict[str, bytes]) -> None:
    """Write all the files or none: half a copy could be handed out for a whole one."""
    out.parent.mkdir(parents=True, exist_ok=True)
    there = out.exists()  # then it stays the same folder, which a terminal may be in
    with tempfile.TemporaryDirectory(
        prefix=".release-", dir=out if there else out.parent
    ) as scratch:
        draft = Path(scratch, "copy")
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        if there:
            for top in list(draft.iterdir()):
                top.rename(out / top.name)
        else:
            draft.rename(out)


def main(arguments: list[str] | None = None) -> None:
    show_any_name()
    parser = argparse.ArgumentParser(
        "python -m instructor.release",
        description="Write the students' copy: no solutions, further checks or history.",
    )
    add = parser.add_argument
    add("out", type=path, help="a new or empty folder")
    add("--term", type=term_name, default="", help="such as 2027-spring, for puzzles of its own")
    add("--update", type=path, metavar="COPY", help="write an update to the copy that a class has")
    given = parser.parse_args(arguments)
    try:
        behind = release(given.out, term=given.term, earlier=given.update)
    except (ValueError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        parser.exit(1, "Stopped before the end; no copy was written.\n")
    if given.update:
        print(f"Wrote an update to {given.out}. Once it is in their copy, students run:")
        print("    python -m workbook.update")
    else:
        print(f"Wrote the students' copy to {given.out}. Send later corrections with --update.")
    if given.term:
        print(f'Grade this class with --term "{given.term}".')
    if behind:
        print("These stayed behind; to send one, add it to ALLOWED in instructor/release.py:")
        print(*(f"    {name}" for name in behind), sep="\n")


if __name__ == "__main__":
    main()
