"""What an exercise is, and how one call of a student's function becomes a hint."""

import hashlib
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbook.exercises.answers import Malformed, Wrong, plain

PLACEHOLDER = "Write your answer here."


@dataclass(frozen=True)
class Case:
    """The arguments of one call, and the `key`: whatever the judge must know about them."""

    args: tuple[Any, ...] = ()
    key: Any = None


def keyed_by(solution: Callable[..., Any], *inputs: tuple[Any, ...]) -> list[Case]:
    """Cases whose key is what the solution gives."""
    return [Case(args, solution(*args)) for args in inputs]


@dataclass(frozen=True)
class Exercise:
    """A function for the student to write. Its `name` is also its column in the gradebook.

    The sheet and the grader both take its `points` from here, and an exercise worth 0 is dropped.
    `judge(answer, key, *args)` raises `Wrong` with a hint unless the answer is right. The
    self-check tries the `examples()`. Three kinds of exercise differ:

    - A `puzzle(term)` has one fixed answer, and a case for each part of it. The self-check says
      only whether all of it is right, and if not, what to `revisit`.
    - An `own(student_id, term)` case is judged by the grader alone. Its examples are for practice.
    - A `written` one is marked by the instructor.
    """

    name: str
    points: float
    judge: Callable[..., None]
    examples: Callable[[], list[Case]] = lambda: [Case()]
    puzzle: Callable[[str], list[Case]] | None = None
    revisit: str = "Read its lesson again."
    own: Callable[[str, str], list[Case]] | None = None
    written: bool = False


@dataclass(frozen=True)
class Outcome:
    """What one call gave: a plain value or an error, unless the exercise was not tried."""

    value: Any = None
    error: str = ""
    tried: bool = True
    waited: bool = False  # it was stopped by the wall clock, which a busy machine can bring about


def attempt(namespace: Mapping[str, Any], name: str, args: Sequence[Any]) -> Outcome:
    """Call the student's function, whatever it may do."""
    if name not in namespace:
        return Outcome(tried=False)
    answer = namespace[name]
    try:
        value = plain(answer(*args) if callable(answer) else answer)
    except NotImplementedError as error:
        return Outcome(error=describe_error(error)) if error.args else Outcome(tried=False)
    except Wrong as hint:
        return Outcome(error=str(hint))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit and pytest.skip raise no ordinary Exception
        return Outcome(error=describe_error(error))
    unwritten = isinstance(value, str) and value.strip() in ("", PLACEHOLDER)
    return Outcome(tried=False) if unwritten else Outcome(value)


def fault_in(exercise: Exercise, case: Case, outcome: Outcome) -> Wrong | None:
    """What is wrong with the outcome, if anything is."""
    if not outcome.tried:
        return Malformed("Not tried.", "It was tried for only some inputs.")
    if outcome.error:
        return Malformed(outcome.error, "The code raised an error, or was stopped.")
    if outcome.value is None:
        return Malformed("Your function gave None: does it end with `return`?")
    try:
        exercise.judge(outcome.value, case.key, *case.args)
    except Wrong as fault:
        return fault
    return None


def describe_error(error: BaseException) -> str:
    """An exception in one line, with the place in the student's own code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)[1:]  # the first frame is the caller's
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f" at line {own[-1].lineno}" if own else ""
    message = " ".join(str(error).split())[:300]
    if isinstance(error, EOFError):
        message = "nobody is there to answer input()"
    elif isinstance(error, MemoryError):
        message = "it asked for too much memory"
    return f"Your code raised {type(error).__name__}{place}" + (f": {message}" if message else ".")


def seal(*words: str) -> str:
    """A fingerprint, so that a judge can know a right answer without spelling it out.

    >>> seal("rain", "umbrellas")
    'f2182292'
    """
    return hashlib.sha256("|".join(words).encode()).hexdigest()[:8]
