"""Write the students' copy of the workbook: python -m instructor.release OUT"""

import argparse
from pathlib import Path

from instructor.blanks import ROOT, blank_files, blank_module
from instructor.solutions import solution_file
from workbook.exercises import DAYS

# Only these go out, in this order: jupytext wants each module newer than its notebook.
ALLOWED = [
    ".gitattributes",
    ".gitignore",
    "LICENSE",
    "README.md",
    "conftest.py",
    "course.py",
    "pyproject.toml",
    "requirements.txt",
    "notebooks/day*/*.ipynb",
    "day*/*.py",
    "day*/README.md",
    "causalkit/**/*.py",
    "causalkit/**/*.html",
    "causalkit/**/*.css",
    "causalkit/py.typed",
    "workbook/**/*.py",
    "data/README.md",
    "data/published/*.parquet",
    "data/truth/*.parquet",
    "docs/**/*.md",
    "docs/**/*.png",
    "figures/*.png",
    "tests/**/*.py",
    "tests/lessons/expected/**/*.txt",
    "work/README.md",
]


def student_copy(root: Path = ROOT) -> dict[str, bytes]:
    """The files by path. The exercises are made afresh, whatever has been typed into them here."""
    files = {}
    for pattern in ALLOWED:
        for path in sorted(root.glob(pattern)):
            name = path.relative_to(root).as_posix()
            exercises = pattern.startswith(("day", "notebooks")) and "exercises" in path.name
            if not exercises and "/." not in name and not path.is_symlink():
                files[name] = path.read_bytes()
    for day in DAYS:
        files |= {name: text.encode() for name, text in blank_files(day).items()}
    return files


def leaks(files: dict[str, bytes]) -> list[str]:
    """The files with a long line of a solution, or that define an exercise outside its blank."""
    blanks = {name for day in DAYS for name in blank_files(day)}
    lines = [line.encode() for day in DAYS for line in _answer_lines(day)]
    names = [f"def {exercise.name}(".encode() for day in DAYS for exercise in DAYS[day]]
    found = []
    for name, content in files.items():
        text = content.replace(b'\\"', b'"')  # as a notebook spells its quotes
        if any(sign in text for sign in (lines if name in blanks else lines + names)):
            found.append(name)
    return found


def _answer_lines(day: str) -> set[str]:
    solved = solution_file(day).read_text(encoding="utf-8").splitlines()
    answers = set(solved) - set(blank_module(day).splitlines())
    return {line.strip() for line in answers if len(line.strip()) >= 40}


def release(out: Path, root: Path = ROOT) -> int:
    """Write the copy into a new or empty folder, and return its number of files."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ValueError(f"{out} is already in use; name a new or empty folder.")
    files = student_copy(root)
    if found := leaks(files):
        raise ValueError(f"There are answers in {', '.join(found)}; move them into work/ first.")
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)
    return len(files)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m instructor.release",
        description="Write the students' copy: no solutions, further checks or history.",
    )
    parser.add_argument("out", type=Path, help="a new or empty folder")
    out = parser.parse_args(arguments).out
    try:
        print(f"Wrote the students' copy to {out}: {release(out)} files.")
    except (ValueError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
