"""Grading beside nbgrader, and a class of 200 graded twice: python -m benchmarks.grading

Both graders get the same notebooks, the same inputs and the same judges. nbgrader has a test cell
for each exercise, and is spared the self-check and the making of the inputs.
"""

import argparse
import csv
import json
import os
import pickle
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import ONE_THREAD
from instructor.blanks import ROOT, as_notebook
from instructor.checks import cases_for
from instructor.reporting.gradebook import graded
from instructor.tests.answers import RIGHT, WRONG
from instructor.tests.classroom import answering, hand_in, solved
from workbook.exercises import DAYS

TEST_CELL = """\
import pickle, pathlib
from workbook.exercises import DAYS
from workbook.exercises.exercise import attempt, fault_in
[exercise] = [e for e in DAYS[{day!r}] if e.name == {name!r}]
stored = pathlib.Path({inputs!r}).read_bytes
own = exercise.own
cases, copies = (own(STUDENT_ID, "") if own else pickle.loads(stored()) for _ in "12")
outcomes = [attempt(globals(), exercise.name, case.args) for case in copies]
faults = [fault_in(exercise, case, outcome) for case, outcome in zip(cases, outcomes)]
round(exercise.points * faults.count(None) / len(faults), 2)"""


def submission(day: str, student: str) -> str:
    """A student who gets a quarter wrong, leaves a few blank, and often has a way of their own."""
    rng, bodies = random.Random(student), {}
    for name in (exercise.name for exercise in graded(day)):
        luck = rng.random()
        if luck < 0.25:
            bodies[name] = rng.choice([body for wrong, body, _ in WRONG if wrong == name])
        elif luck < 0.3:
            bodies[name] = "raise NotImplementedError"
        elif luck < 0.6 and name in RIGHT:
            bodies[name] = RIGHT[name]
    return answering(solved(day, student), bodies)


def timed(folder: Path, *arguments: str) -> tuple[float, float]:
    """CPU seconds of a Python command and all that it starts, and wall seconds."""
    env = os.environ | ONE_THREAD | {"PYTHONPATH": str(ROOT)}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"  # nbgrader runs alembic
    before, began = sum(os.times()[2:4]), time.perf_counter()
    command = [sys.executable, "-m", *arguments]
    subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
    return sum(os.times()[2:4]) - before, time.perf_counter() - began


def ours(folder: Path, day: str, students: list[str], *options: str) -> tuple[float, float]:
    hand_in(folder / "class", {f"{s}.ipynb": as_notebook(submission(day, s)) for s in students})
    return timed(folder, "instructor.grade", day, "class", *options)


def for_nbgrader(folder: Path, day: str, module: str) -> str:
    """The notebook with its answer cells marked, and a test cell after each."""
    notebook = json.loads(as_notebook(re.sub(r"(?m)^check\(.*\)$", "", module)))

    def metadata(name: str, test: bool) -> dict[str, object]:
        flags = {"grade": test, "locked": test, "solution": not test, "schema_version": 3}
        return flags | {"grade_id": f"{name}-test" if test else name}

    cells = []
    for cell in notebook["cells"]:
        cells.append(cell)
        for exercise in graded(day):
            if f"def {exercise.name}(" in "".join(cell["source"]):
                name, inputs = exercise.name, folder / f"{exercise.name}.pickle"
                inputs.write_bytes(pickle.dumps(cases_for(day, exercise, "anyone")))
                cell["metadata"] = {"nbgrader": metadata(name, test=False)}
                test = {"nbgrader": metadata(name, test=True) | {"points": exercise.points}}
                source = TEST_CELL.format(day=day, name=name, inputs=str(inputs))
                cells.append(cell | {"id": f"{name}-test", "metadata": test, "source": source})
    return json.dumps(notebook | {"cells": cells})


def nbgrader(folder: Path, day: str, students: list[str]) -> tuple[float, float]:
    files = {f"source/{day}/exercises.ipynb": solved(day)}
    files |= {f"submitted/{s}/{day}/exercises.ipynb": submission(day, s) for s in students}
    folder.mkdir()
    hand_in(folder, {name: for_nbgrader(folder, day, module) for name, module in files.items()})
    timed(folder, "nbgrader", "generate_assignment", day)
    times = timed(folder, "nbgrader", "autograde", day)
    timed(folder, "nbgrader", "export")
    return times


def totals(gradebook: Path, student: str, total: str) -> dict[str, float]:
    with open(gradebook, encoding="utf-8-sig", newline="") as table:
        return {row[student]: round(float(row[total]), 2) for row in csv.DictReader(table)}


def beside_nbgrader(scratch: Path, sizes: list[int]) -> None:
    print("| Day | Class | Ours, CPU s each | nbgrader, CPU s each | Ratio | Same total |")
    print("| --- | --- | --- | --- | --- | --- |")
    for day in DAYS:
        for size in sizes:
            students = [f"s{number}" for number in range(size)]
            here, there = scratch / f"ours-{day}-{size}", scratch / f"nbgrader-{day}-{size}"
            a, b = ours(here, day, students)[0] / size, nbgrader(there, day, students)[0] / size
            mine = totals(here / "grades.csv", "student", "total")
            same = len(mine.items() & totals(there / "grades.csv", "student_id", "score").items())
            print(f"| {day} | {size} | {a:.2f} | {b:.2f} | {a / b:.2f} | {same} of {size} |")


def large_class(scratch: Path, size: int) -> None:
    print("\n| Day | Class | CPU s | Wall s, two jobs | Same gradebook with three jobs |")
    print("| --- | --- | --- | --- | --- |")
    for day in DAYS:
        folder, students = scratch / day, [f"s{number}" for number in range(size)]
        cpu, wall = ours(folder, day, students, "--jobs=2")
        timed(folder, "instructor.grade", day, "class", "--jobs=3", "--out=again.csv")
        same = (folder / "grades.csv").read_bytes() == (folder / "again.csv").read_bytes()
        print(f"| {day} | {size} | {cpu:.0f} | {wall:.0f} | {'yes' if same else 'NO'} |")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.grading", description=__doc__)
    parser.add_argument("--beside", type=int, nargs="*", default=[1, 20], help="class sizes")
    parser.add_argument("--large", type=int, default=200, help="the large class; 0 skips it")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.beside:
            beside_nbgrader(Path(scratch), given.beside)
        if given.large:
            large_class(Path(scratch), given.large)


if __name__ == "__main__":
    main()
