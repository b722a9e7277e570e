"""What a student waits for: imports, each lesson, the self-check: python -m benchmarks.course

Times are seconds on the clock, the best of a few runs, each from a fresh Python or kernel.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import nbformat

from course import LESSONS, ROOT
from instructor.rebuild import execute
from instructor.solutions import solution_file
from workbook.exercises import DAYS

MODULES = ["networkx", "causalkit.dags", "polars", "causalkit.data"]
MODULES += ["causalkit.validation", "causalkit.effects"]


def seconds(run: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, *arguments], cwd=ROOT, check=True, capture_output=True)


def run_all_cells(path: Path) -> None:
    execute(nbformat.read(path, as_version=4), path.parent)


def main() -> None:
    print("| Import | Seconds |\n| --- | --- |")
    for module in MODULES:
        print(f"| {module} | {seconds(partial(python, '-c', f'import {module}'), 15):.3f} |")

    print("\n| Lesson | As a module | As a notebook |\n| --- | --- | --- |")
    for lesson in LESSONS:
        as_module = seconds(partial(python, "-m", str(lesson)), 2)
        as_notebook = seconds(partial(run_all_cells, lesson.notebook), 2)
        print(f"| {lesson} | {as_module:.1f} | {as_notebook:.1f} |", flush=True)

    print("\n| Self-check | Blank | Solved |\n| --- | --- | --- |")
    for day in DAYS:
        blank = seconds(partial(python, "-m", f"{day}.exercises"), 3)
        print(f"| {day} | {blank:.1f} | {seconds(partial(python, solution_file(day)), 3):.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as figures:
        os.environ["WORKBOOK_FIGURES"] = figures
        main()
