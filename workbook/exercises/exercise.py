"""What an exercise is, and how one call of a student's function becomes a hint."""

import hashlib
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbook.exercises.answers import Wrong, plain

PLACEHOLDER = "Write your answer here."


@dataclass(frozen=True)
class Case:
    """The arguments of one call, and the `key`: whatever the judge must know about them."""

    args: tuple[Any, ...] = ()
    key: Any = None


@dataclass(frozen=True)
class Exercise:
    """A function for the student to write. Its `name` is also its column in the gradebook.

    `judge(answer, key, *args)` raises `Wrong` with a hint unless the answer is right. The cases
    are `examples()`, the same for everyone, or else `own(student_id)`. An exercise worth no points
    is a written one, which the instructor marks.
    """

    name: str
    points: int
    judge: Callable[..., None]
    examples: Callable[[], list[Case]] = lambda: [Case()]
    own: Callable[[str], list[Case]] | None = None

    @property
    def written(self) -> bool:
        return self.points == 0


@dataclass(frozen=True)
class Outcome:
    """What one call gave: a plain value or an error, unless the exercise was not tried."""

    value: Any = None
    error: str = ""
    tried: bool = True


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


def hint_for(exercise: Exercise, case: Case, outcome: Outcome) -> str:
    """What is wrong with the outcome, or "" if nothing is."""
    if not outcome.tried:
        return "Not tried."
    if outcome.error:
        return outcome.error
    if outcome.value is None:
        return "Your function gave None: does it end with `return`?"
    try:
        exercise.judge(outcome.value, case.key, *case.args)
    except Wrong as hint:
        return str(hint)
    return ""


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
