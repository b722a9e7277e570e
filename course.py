"""The lessons as files: where each one's parts are, and how to run it with its solutions."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import jupytext

import day14
import day15

ROOT = Path(__file__).parent
TRY_IT = "--- Try it: what the solution prints ---"
YOUR_TURN = "## Try it"  # code below this heading is the student's own

# One process, so that a solution can use the names that its lesson defined.
RUNNER = f"""
import json, sys
path, lesson, solutions = json.load(sys.stdin)
names = dict(__name__="__main__", __file__=path)
exec(compile(lesson, path, "exec"), names)
print({TRY_IT!r})
exec(solutions, names)
"""


@dataclass(frozen=True)
class Lesson:
    day: str
    name: str

    def __str__(self) -> str:
        return f"{self.day}.{self.name}"

    @property
    def module(self) -> Path:
        return ROOT / self.day / f"{self.name}.py"

    @property
    def notebook(self) -> Path:
        return ROOT / "notebooks" / self.day / f"{self.name}.ipynb"

    @property
    def expected(self) -> Path:
        return ROOT / "tests" / "lessons" / "expected" / f"{self}.txt"

    def prose(self) -> str:
        cells = jupytext.read(self.module).cells
        return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")

    def solutions(self) -> list[str]:
        """The Python blocks that are folded away inside <details>."""
        folded = "".join(re.findall(r"<details>.*?</details>", self.prose(), flags=re.S))
        return re.findall(r"```python\n(.*?)```", folded, flags=re.S)

    def run(self, encoding: str = "utf-8", strict: bool = False, **environment: str) -> str:
        """What the lesson prints, and then its solutions. If `strict`, a warning is a failure."""
        lesson = self.module.read_text("utf-8").partition(f"# {YOUR_TURN}")[0]
        done = subprocess.run(
            [sys.executable, "-c", RUNNER],
            input=json.dumps([str(self.module), lesson, "\n".join(self.solutions())]).encode(),
            capture_output=True,
            cwd=ROOT,
            env=os.environ | {"PYTHONIOENCODING": encoding, "MPLBACKEND": "agg"} | environment,
        )
        if done.returncode or (strict and done.stderr):
            raise RuntimeError(f"{self} did not run cleanly:\n{done.stderr.decode(encoding)}")
        return done.stdout.decode(encoding).replace("\r\n", "\n")


LESSONS = [Lesson(day.__name__, name) for day in (day14, day15) for name in day.LESSONS]
