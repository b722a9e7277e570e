"""What differs from one term's class to the next. With no term, every puzzle is as first set."""

from pathlib import Path

from workbook.exercises.exercise import seal

TERM_FILE = Path(__file__).with_name("term.txt")  # only a copy released for a term has one


def installed_term() -> str:
    return TERM_FILE.read_text(encoding="utf-8").strip() if TERM_FILE.exists() else ""


def twists(term: str, puzzle: str, count: int) -> list[int]:
    """Which of a puzzle's `count` changes a term makes. Every term makes at least one.

    >>> twists("", "delivery_dag", 4), len(twists("2027-spring", "delivery_dag", 4)) > 0
    ([], True)
    """
    bits = 1 + int(seal(term, puzzle), 16) % (2**count - 1) if term else 0
    return [number for number in range(count) if bits >> number & 1]


def seals_for(term: str, puzzle: str, seals: set[str], changes: list[set[str]]) -> set[str]:
    """The seals of a term's right answer. A change takes some seals out, and puts others in."""
    for number in twists(term, puzzle, len(changes)):
        seals = seals ^ changes[number]
    return seals
