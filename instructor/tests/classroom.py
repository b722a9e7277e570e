"""Make submissions and grade them, for the tests and the benchmark."""

import csv
import io
import json
import textwrap
import zipfile
from dataclasses import dataclass
from pathlib import Path

from instructor.grade import main
from instructor.solutions import solutions, solved_sheet
from workbook.exercises import DAYS
from workbook.exercises.answers import plain


def solved(day, student="instructor", term=""):
    source = solved_sheet(day, term)
    return source.replace('STUDENT_ID = "instructor"', f"STUDENT_ID = {student!r}")


def answering(source, bodies):
    """The source with some functions replaced. A body may call the old one, as `right(*args)`."""
    for name, body in bodies.items():
        code = textwrap.indent(textwrap.dedent(" " * 8 + body), "    ")
        new = f"def {name}(*args, right={name}):\n{code}\n\n\n"
        source = in_cell(source, name, new)
    return source


def typed_in(day, student, term=""):
    """A solved sheet in which the answer to the own case is typed in, as most students do."""
    [own] = [exercise for exercise in DAYS[day] if exercise.own]
    answer = plain(solutions(day)[own.name](*own.own(student, term)[0].args))
    return answering(solved(day, student, term), {own.name: f"return {answer}"})


def in_cell(source, name, code):
    """The source with code added to an exercise's cell, after its function."""
    assert f'\ncheck("{name}")' in source
    return source.replace(f'\ncheck("{name}")', f'\n{code}\ncheck("{name}")')


def with_cells(notebook, position, *sources):
    content = json.loads(notebook)
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    added = [cell | {"id": f"new-{n}", "source": source} for n, source in enumerate(sources)]
    content["cells"][position:position] = added
    return json.dumps(content)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def hand_in(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@dataclass(frozen=True)
class Graded:
    rows: dict
    reports: Path

    def total(self, student):
        return float(self.rows[student]["total"])

    def notes(self, student):
        """But for the flags on identical work: most submissions here are made from one file."""
        notes = self.rows[student]["notes"].split("; ")
        return "; ".join(note for note in notes if not note.startswith("identical"))

    def feedback(self, student):
        path = self.reports / "feedback" / f"{student}.txt"
        return " ".join(path.read_text(encoding="utf-8").split())


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def write_csv(path, rows, **dialect):
    with open(path, "w", encoding="utf-8", newline="") as table:
        writer = csv.DictWriter(table, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def graded(folder, day, files, *options, download="class"):
    if download.endswith(".zip"):
        hand_in(folder, {download: zipped(files)})
    else:
        hand_in(folder / download, files)
    main([day, str(folder / download), "--out", str(folder / "grades.csv"), *options])
    rows = {row["student"]: row for row in read_csv(folder / "grades.csv")}
    return Graded(rows, folder / f"grades-{day}")
