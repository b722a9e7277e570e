"""Turn what the students' code gave into points, by way of pytest, in the grader's own process."""

import contextlib
import io
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from unittest import mock

import pytest

from workbook.exercises.answers import Wrong
from workbook.exercises.exercise import Case, Exercise, Outcome

TESTS = Path(__file__).with_name("checks") / "test_answers.py"


class CheckBroke(Wrong):
    """The judge itself raised an error, so nobody knows whether the answer is right."""


@dataclass(frozen=True)
class Attempt:
    """One student's outcomes for one exercise, a case each."""

    student: str
    exercise: Exercise
    cases: list[Case]
    outcomes: list[Outcome]

    def test_ids(self) -> Iterator[str]:
        """Students who give the same answer to the same case share a test, which runs once."""
        owner = self.student if self.exercise.own else ""
        for number, outcome in enumerate(self.outcomes):
            yield json.dumps([self.exercise.name, number, owner, asdict(outcome)])


@dataclass(frozen=True)
class Mark:
    attempt: Attempt
    faults: list[Wrong | None]  # one a case

    @property
    def tried(self) -> bool:
        return any(outcome.tried for outcome in self.attempt.outcomes)

    @property
    def points(self) -> float:
        return round(self.attempt.exercise.points * self.faults.count(None) / len(self.faults), 2)


def mark_all(attempts: Sequence[Attempt]) -> list[Mark]:
    """Run a test for each case of each attempt."""
    if not attempts:
        return []
    plugin = _Tests(attempts)
    options = ["-c", os.devnull, "--rootdir", str(TESTS.parent), "--noconftest", "--tb=no"]
    options += ["--import-mode=importlib", "--assert=plain", "--capture=no"]
    for unwanted in ("cacheprovider", "faulthandler", "logging", "unraisableexception"):
        options += ["-p", f"no:{unwanted}"]
    alone = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
    with mock.patch.dict(os.environ, alone), contextlib.redirect_stdout(io.StringIO()) as report:
        status = pytest.main([str(TESTS), *options], plugins=[plugin])
    if plugin.faults.keys() != plugin.tests.keys():
        raise RuntimeError(f"pytest did not run every check ({status!r}):\n{report.getvalue()}")
    return [_no_luck(Mark(a, [plugin.faults[test] for test in a.test_ids()])) for a in attempts]


def _no_luck(mark: Mark) -> Mark:
    """A function that ignores its input earns nothing for the cases that it happens to fit."""
    exercise, outcomes = mark.attempt.exercise, mark.attempt.outcomes
    constant = outcomes.count(outcomes[0]) == len(outcomes)
    if constant and any(mark.faults) and not (exercise.puzzle or exercise.own):
        stuck = Wrong("Your function gives the same answer whatever it is given.")
        return Mark(mark.attempt, [fault or stuck for fault in mark.faults])
    return mark


class _Tests:
    """A pytest plugin that gives `test_answer` its parameters, and keeps each test's fault."""

    def __init__(self, attempts: Sequence[Attempt]) -> None:
        self.faults: dict[str, Wrong | None] = {}
        self.tests = {
            test: (attempt, number)
            for attempt in attempts
            for number, test in enumerate(attempt.test_ids())
        }

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        parameters = [
            (attempt.exercise, attempt.cases[number], attempt.outcomes[number])
            for attempt, number in self.tests.values()
        ]
        metafunc.parametrize("exercise, case, outcome", parameters)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.ids = dict(zip(session.items, self.tests, strict=False))

    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        if call.when != "call":
            return
        error = call.excinfo.value if call.excinfo else None
        if error and not isinstance(error, Wrong):
            error = CheckBroke("The check broke on this answer.", f"{error!r}:")
        self.faults[self.ids[item]] = error if isinstance(error, Wrong) else None
