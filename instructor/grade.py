"""Grade a folder of submissions: python -m instructor.grade day14 DIR --out grades.csv"""

import argparse
import glob
import sys
from itertools import count
from pathlib import Path

import joblib

from instructor.cells import as_text
from instructor.grading import grade_class
from instructor.reports import gradebook, reports, score_table
from instructor.sandbox import Limits
from instructor.submissions import read_class
from workbook.exercises import DAYS
from workbook.exercises.own import tidy_id

ON_WINDOWS = (
    "On Windows, the files and the processes that a submission makes are not limited. "
    "See docs/instructors.md for grading in a container."
)


def grade(
    day: str, folder: Path, out: Path, roster: Path | None, limits: Limits, jobs: int
) -> None:
    """Write the gradebook to `out`, and the reports to a folder beside it."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; name the one that holds the submissions.")
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise ValueError(f"--out must name a .csv file, such as grades.csv, not {out}.")
    beside = out.with_name(f"{out.stem}-{day}")
    endings = [".old*", *(f"-{each}*" for each in DAYS)]
    ours = [out, *(p for end in endings for p in out.parent.glob(glob.escape(out.stem) + end))]
    names = _read_roster(roster) if roster else []
    submissions = read_class(folder, day, names, skip=[*ours, *filter(None, [roster])])
    if not submissions:
        raise ValueError(f"{folder} is empty; put a file or a folder for each student in it.")
    beside.mkdir(parents=True, exist_ok=True)  # fail now, if at all, and not after the wait

    print(f"Grading {len(submissions)} in {folder} ...", flush=True)
    results = grade_class(day, submissions, limits, min(jobs, len(submissions)))
    print(*score_table(day, results), "", sep="\n")
    _save(out, {out: gradebook(day, results)})
    _save(beside, {beside / name: text for name, text in reports(day, results).items()})
    print(f"Grades: {out} ({sum(bool(result.notes) for result in results)} with notes to read)")
    print(f"Feedback, written answers and this summary: {beside}")
    enrolled = set(map(tidy_id, names))
    if roster and (others := [r.student for r in results if tidy_id(r.student) not in enrolled]):
        print(f"Graded, but not on the roster: {', '.join(map(repr, others))}")


def _read_roster(roster: Path) -> list[str]:
    names = [line.strip() for line in as_text(roster.read_bytes()).split("\n") if line.strip()]
    for name in names:
        if "\N{REPLACEMENT CHARACTER}" in name:
            raise ValueError(f"{roster} is not UTF-8 text; save it as that.")
        if not name.isprintable() or "," in name or ";" in name:
            raise ValueError(f"{roster} must have one id on each line, and not {name[:40]!r}.")
    return names


def _save(place: Path, files: dict[Path, bytes]) -> None:
    """Write a file or a folder. An earlier one that differs may hold edits, and is moved aside."""
    if any(path.exists() and path.read_bytes() != files[path] for path in files):
        suffix = place.suffix if place.is_file() else ""
        names = (f"{place.name.removesuffix(suffix)}.old{n}{suffix}" for n in count(1))
        aside = next(name for name in names if not place.with_name(name).exists())
        place.rename(place.with_name(aside))
        print(f"The earlier {place.name} was different, and is now {aside}")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m instructor.grade",
        description="Grade a day's exercises for a whole class.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("day", choices=DAYS)
    add("folder", type=Path, help="holds STUDENT.py, STUDENT.ipynb, STUDENT.zip or STUDENT/")
    add("--out", type=Path, default="grades.csv", help="the gradebook")
    add("--roster", type=Path, help="a text file of ids, one a line, so that absentees get a row")
    add("--seconds", type=float, default=Limits.seconds, help="CPU time for one cell or call")
    add("--megabytes", type=int, default=Limits.megabytes, help="memory for one submission")
    add("--jobs", type=int, default=joblib.cpu_count(), help="submissions to run at once")
    given = parser.parse_args(arguments)
    if not (0 < given.seconds <= 3600 and given.megabytes >= 500 and given.jobs > 0):
        parser.error("--seconds must be 0 to 3600, --megabytes 500 or more, and --jobs 1 or more.")
    if sys.platform == "win32":
        print(ON_WINDOWS, file=sys.stderr)
    limits = Limits(given.seconds, given.megabytes)
    try:
        grade(given.day, given.folder, given.out, given.roster, limits, given.jobs)
    except (ValueError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped before the end; no grades were written.")


if __name__ == "__main__":
    main()
