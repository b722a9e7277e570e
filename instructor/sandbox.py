"""Run a student's cells and functions in a child process, within limits.

When a step ends the process or breaks a limit, it takes the blame, and a new process carries on
without it. docs/instructors.md says what this does not protect against.
"""

import contextlib
import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from instructor.cells import Cell
from instructor.child import JOB, RESULTS, SCRATCH
from workbook.exercises import PATIENCE
from workbook.exercises.answers import MOST_CHARACTERS
from workbook.exercises.exercise import Outcome

ROOT = Path(__file__).parents[1]
CAN_FORK = sys.platform == "linux"  # macOS's own libraries are not safe in a forked process
FILE_BYTES = 50_000_000

INHERITED = ["PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "SYSTEMROOT", "USERPROFILE", "MPLCONFIGDIR"]
ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1"),
    "LOKY_MAX_CPU_COUNT": "1",
    "MPLBACKEND": "agg",  # or plt.show() would wait for someone to close a window
    "PYTHONHASHSEED": "0",
    "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])),
    "PYTHONUTF8": "1",
}


@dataclass(frozen=True)
class Limits:
    """What one cell or one call may use. Time is CPU time, so a busy machine changes no grade."""

    seconds: float = PATIENCE  # so that what the self-check waits for, the grader does too
    megabytes: int = 2000

    @property
    def wall_seconds(self) -> float:
        """For code that sleeps or waits, and so uses no CPU."""
        return 10 * self.seconds

    @property
    def file_seconds(self) -> float:
        return 30 * self.seconds


@dataclass(frozen=True)
class Run:
    """What came of each of a file's cells, and of each call of each exercise."""

    cells: dict[Cell, Outcome]
    calls: dict[str, list[Outcome]]


Step = Cell | tuple[str, int]  # a cell to run, or an exercise and the number of its case


class Sandbox:
    """Runs one file at a time. Each thread of the grader has its own."""

    def __init__(self, limits: Limits, libraries: Sequence[str] = (), fork: bool = CAN_FORK):
        self.limits = limits
        self.command = [sys.executable, "-P", "-m", "instructor.child"]
        self.command += ["fork" if fork else "once", *libraries]
        self.server: subprocess.Popen[str] | None = None
        self.cancelled = threading.Event()

    def run(
        self, student: str, cells: list[Cell], calls: dict[str, list[bytes]], term: str = ""
    ) -> Run:
        """Run the cells in order, then call each exercise on each of its pickled arguments."""

        def instruction(step: Step) -> tuple[Any, ...]:
            if isinstance(step, Cell):
                return "cell", step.place, step.code, step.first_line
            return "call", step[0], calls[step[0]][step[1]]

        steps: list[Step] = [*cells, *((n, i) for n in calls for i in range(len(calls[n])))]
        outcomes: dict[Step, Outcome] = {}
        budget = self.limits.file_seconds
        while steps:
            instructions = list(map(instruction, steps))
            finished, fault, seconds = self._job(student, term, instructions, budget)
            outcomes |= zip(steps, finished, strict=False)
            done, left = steps[: len(finished)], steps[len(finished) :]
            budget -= seconds + self.limits.seconds / 2  # restarts cannot go on for ever
            lost = left if budget <= 0 else [step for step in left if _together(step, left[0])]
            if budget <= 0:
                why = "The file as a whole ran out of time, or was stopped too often."
                fault = Outcome(error=why)
            outcomes |= dict.fromkeys(lost, fault)
            left = [step for step in left if step not in lost]
            steps = [step for step in done if isinstance(step, Cell)] + left if left else []
        return Run(
            {cell: outcomes[cell] for cell in cells},
            {name: [outcomes[name, i] for i in range(len(calls[name]))] for name in calls},
        )

    def close(self) -> None:
        if self.server:
            with contextlib.suppress(subprocess.TimeoutExpired, OSError, ValueError):
                self.server.communicate(timeout=2)  # the end of its input tells it to stop
            self.server.kill()
            self.server.wait()
            self.server = None

    def _job(
        self, student: str, term: str, steps: list[Any], budget: float
    ) -> tuple[list[Outcome], Outcome, float]:
        """The outcomes of the steps that finished, why no more did, and the time that it took."""
        backstops = {  # these hold even if the grader itself is killed
            "RLIMIT_CORE": 0,
            "RLIMIT_CPU": int(self.limits.file_seconds) + 10,
            "RLIMIT_DATA": (self.limits.megabytes + 4000) * 10**6,  # libraries reserve much unused
            "RLIMIT_FSIZE": FILE_BYTES,
        }
        with tempfile.TemporaryDirectory(prefix="grade-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / SCRATCH).mkdir()
            (folder / JOB).write_bytes(pickle.dumps((student, term, steps, backstops)))
            with open(folder / RESULTS, "w+b", buffering=0) as results:
                pid = self._start(folder)
                try:
                    fault, seconds = self._watch(pid, results.fileno(), budget)
                finally:
                    _end(pid)
                    if "once" in self.command:
                        self.close()
                return _read_outcomes(results.read(FILE_BYTES))[: len(steps)], fault, seconds

    def _start(self, folder: Path) -> int:
        """Have the job begun, and learn the id of its process."""
        for _ in range(2):  # the last submission may have ended the server
            self.server = self.server or subprocess.Popen(
                self.command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={name: os.environ[name] for name in INHERITED if name in os.environ}
                | ENVIRONMENT,
                text=True,
                start_new_session=True,  # Ctrl-C is for the grader, which then tidies up
            )
            assert self.server.stdin and self.server.stdout
            with contextlib.suppress(OSError, ValueError):
                print(json.dumps(str(folder)), file=self.server.stdin, flush=True)
                return int(self.server.stdout.readline())
            self.close()
        raise RuntimeError("The process for students' code did not start; is the install whole?")

    def _watch(self, pid: int, results: int, budget: float) -> tuple[Outcome, float]:
        """Wait until the process ends or breaks a limit. The clocks restart at each result."""
        limits, pause, size, seconds = self.limits, 0.002, -1, 0.0
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            began, at_start = time.monotonic(), _usage(process)[0]
            while process.status() != psutil.STATUS_ZOMBIE:
                if self.cancelled.wait(pause := min(1.3 * pause, 0.05)):
                    raise KeyboardInterrupt
                (cpu, megabytes), now = _usage(process), time.monotonic()
                seconds = max(cpu - at_start, (now - began) * limits.seconds / limits.wall_seconds)
                if size != (size := os.fstat(results).st_size):
                    step_cpu, step_began = cpu, now
                if megabytes > limits.megabytes:
                    why = f"It was stopped for using over {limits.megabytes} MB of memory."
                    return Outcome(error=why), seconds
                if cpu - step_cpu > limits.seconds or seconds > budget:
                    why = f"It was stopped after {limits.seconds:g} s: an endless loop?"
                    return Outcome(error=why), seconds
                if now - step_began > limits.wall_seconds:
                    why = f"It was stopped by the wall clock, after {limits.wall_seconds:g} s."
                    return Outcome(error=why, waited=True), seconds
        return Outcome(error="It ended the Python process, by os._exit or a crash."), seconds


def _together(step: Step, culprit: Step) -> bool:
    """Whether a step falls with the culprit: an exercise that hung once is not called again."""
    if isinstance(step, Cell) or isinstance(culprit, Cell):
        return step == culprit
    return step[0] == culprit[0]


def _usage(process: psutil.Process) -> tuple[float, float]:
    """CPU seconds and megabytes in use."""
    with process.oneshot():
        return sum(process.cpu_times()[:4]), process.memory_info().rss / 10**6


def _end(pid: int) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def _read_outcomes(results: bytes) -> list[Outcome]:
    """The outcomes, up to the first line that is not one: the student's code could write here."""
    outcomes: list[Outcome] = []
    with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
        for line in results.splitlines():
            number, fields = json.loads(line[: 2 * MOST_CHARACTERS])
            if number == len(outcomes):
                outcomes.append(
                    Outcome(fields["value"], str(fields["error"]), bool(fields["tried"]))
                )
    return outcomes
