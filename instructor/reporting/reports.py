"""What the instructor reads beside the gradebook: a summary, the rubric and the written answers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import mean
from textwrap import dedent

from instructor.reporting.feedback import indented
from instructor.reporting.gradebook import Row, graded
from instructor.sheets import question
from instructor.solutions import solutions
from instructor.tables import printable
from workbook.exercises import DAYS
from workbook.exercises.exercise import Exercise


def as_file(lines: Iterable[str]) -> bytes:
    return "".join(f"{printable(line)}\n" for line in lines).encode()


def score_table(day: str, rows: list[Row]) -> Iterator[str]:
    """The exercises, hardest first."""
    average = mean(row.number("total") for row in rows)
    out_of = max(row.number("possible") for row in rows)
    yield f"{day}: {len(rows)} graded, mean {average:.1f} of {out_of:g}"
    yield ""
    yield f"{'exercise':<22}{'mean':>5}{'full':>7}{'part':>7}{'zero':>7}{'not tried':>11}"
    for exercise in _hardest_first(day, rows):
        shares = _shares(exercise, rows)
        zeros = [row.record for row in rows if not row.number(exercise.name)]
        untried = sum(bool(record and exercise.name not in record.hints) for record in zeros)
        full, zero = shares.count(1), len(zeros)
        counts = f"{full:>7}{len(shares) - full - zero:>7}{zero - untried:>7}{untried:>11}"
        yield f"{exercise.name:<22}{mean(shares):>5.0%}{counts}"


def misconceptions(day: str, rows: list[Row]) -> Iterator[str]:
    """Every idea that was missed, with the number of students who missed it."""
    records = [row.record for row in rows if row.record]
    for name in (exercise.name for exercise in _hardest_first(day, rows)):
        counts = Counter(idea for record in records for idea in record.ideas.get(name, []))
        if counts:
            yield from ("", f"{name}: how many students got each hint")
        for idea, students in counts.most_common():
            yield from indented(f"{students} x {idea}")


def _hardest_first(day: str, rows: list[Row]) -> list[Exercise]:
    return sorted(graded(day), key=lambda exercise: mean(_shares(exercise, rows)))


def _shares(exercise: Exercise, rows: list[Row]) -> list[float]:
    return [row.number(exercise.name) / exercise.points for row in rows]


def written_answers(day: str, rows: list[Row]) -> Iterator[str]:
    """Each written question with its rubric, a model answer, and what these students wrote."""
    for name in (exercise.name for exercise in DAYS[day] if exercise.written):
        yield from question(day, name).splitlines()
        answers = {"A model answer": dedent(solutions(day)[name]()).strip()}
        for row in rows:
            if row.record:
                texts = (essay.text for essay in row.record.essays if essay.question == name)
                answers[row.student] = next(texts, "(no answer)")
        for heading, text in answers.items():
            yield from ("", f"== {heading} ==", *indented(text))
