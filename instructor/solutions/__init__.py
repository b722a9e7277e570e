"""The exercises with their answers: the source of the blanks that students get."""

from functools import cache
from pathlib import Path
from typing import Any


def solution_file(day: str) -> Path:
    return Path(__file__).with_name(f"{day}.py")


@cache
def solutions(day: str) -> dict[str, Any]:
    """Everything that a day's solutions define, by name. They run without printing."""
    path = solution_file(day)
    namespace = {"__name__": day, "print": lambda *values, **options: None}
    exec(compile(path.read_bytes(), path, "exec"), namespace)
    return namespace
