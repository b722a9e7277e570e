"""The sheet on which essays are marked without names. Rows are added to it, and never changed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from instructor.tables import (
    Table,
    as_number,
    column_key,
    csv_text,
    read_table,
    read_text,
    text_cell,
)
from workbook.exercises import DAYS
from workbook.exercises.exercise import seal

HEADER = ["essay", "question", "answer", "out_of", "mark", "comment"]
MOST_CHARACTERS = 30_000  # a spreadsheet's cell holds little more


@dataclass(frozen=True)
class Essay:
    code: str  # stands for the student in the sheet
    question: str
    text: str


@dataclass(frozen=True)
class EssayMark:
    points: float | None
    comment: str


def new_essay(student: str, question: str, text: str) -> Essay:
    """A rewritten essay gets a new code, so that the old one's mark never passes for its own."""
    return Essay(f"essay-{seal(ascii(student), question, ascii(text))}", question, text)


def unsigned(text: str, names: Iterable[str]) -> str:
    """The text without its author's id or full name. A plain word could be any, and stays."""
    for name in names:
        if re.search(r"[\d ]", name) and len(name) > 3:
            spellings = "|".join(map(re.escape, {name, " ".join(name.split(", ")[::-1])}))
            text = re.sub(rf"(?<!\w)({spellings})(?!\w)", "[name]", text, flags=re.IGNORECASE)
    return text


def read_marks(path: Path, day: str) -> dict[str, EssayMark]:
    """What has been filled in, by essay."""
    out_of = {exercise.name: exercise.points for exercise in DAYS[day] if exercise.written}
    marks: dict[str, EssayMark] = {}
    for number, row in _sheet(path).rows.items() if path.exists() else ():
        place, code = f"The mark in row {number} of {path}", row["essay"].lower()
        mark = EssayMark(as_number(row["mark"], place), row.get("comment", ""))
        if mark == EssayMark(None, ""):
            continue
        if not re.fullmatch(r"essay-[0-9a-f]{8}", code):
            raise ValueError(f"{place} is beside {code[:40]!r}, which is no essay's code.")
        most = out_of.get(row.get("question", ""), max(out_of.values(), default=None))
        if mark.points is not None and most and not 0 <= mark.points <= most:
            raise ValueError(f"{place} is {row['mark']}; it must be from 0 to {most:g}.")
        if marks.setdefault(code, mark) != mark:
            raise ValueError(f"{path} marks {code} twice, and differently; see row {number}.")
    return marks


def with_new_essays(path: Path, day: str, essays: Iterable[Essay]) -> bytes:
    """The sheet as it stands, with a row added for each essay that it lacks."""
    sheet = _sheet(path) if path.exists() else Table(HEADER, {}, ",")
    listed = {row["essay"].lower() for row in sheet.rows.values()}
    out_of = {exercise.name: f"{exercise.points:g}" for exercise in DAYS[day]}
    rows = []
    for essay in sorted(essays, key=lambda essay: (essay.question, essay.code)):  # a shuffled order
        if essay.code not in listed:
            answer = text_cell(essay.text[:MOST_CHARACTERS])
            cells = dict(
                zip(
                    HEADER,
                    [essay.code, essay.question, answer, out_of[essay.question]],
                    strict=False,
                )
            )
            rows.append([cells.get(column_key(title), "") for title in sheet.header])
    if path.exists() and not rows:
        return path.read_bytes()
    text = read_text(path).rstrip("\n") if path.exists() else ",".join(HEADER)
    added = csv_text(rows, sheet.delimiter, line_end="\n")
    # With the byte-order mark, Excel saves whatever is typed into it as UTF-8 too.
    return f"{text}\n{added}".encode("utf-8-sig")


def _sheet(path: Path) -> Table:
    if table := read_table(path, lambda columns: {"essay", "mark"} <= columns):
        return table
    raise ValueError(f'{path} has lost its header; it needs the columns "essay" and "mark".')
