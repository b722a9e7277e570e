"""The lessons as files: where each one's parts are, and how to run it with its solutions."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import jupytext

import day14
import day15

ROOT = Path(__file__).parents[2]
TRY_IT = "--- Try it: what the solution prints ---"

# One process, so that a solution can use the names that its lesson defined.
RUNNER = f"""
import runpy, sys
names = runpy.run_module(sys.argv[1], run_name="__main__")
print({TRY_IT!r})
exec(sys.stdin.buffer.read(), names)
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

    def run(self, encoding: str = "utf-8", **environment: str) -> str:
        """What the lesson prints, and then its solutions. A warning counts as a failure."""
        done = subprocess.run(
            [sys.executable, "-c", RUNNER, str(self)],
            input="\n".join(self.solutions()).encode(),
            capture_output=True,
            cwd=ROOT,
            env=os.environ | {"PYTHONIOENCODING": encoding} | environment,
        )
        if done.returncode or done.stderr:
            raise RuntimeError(f"{self} did not run cleanly:\n{done.stderr.decode(encoding)}")
        return done.stdout.decode(encoding).replace("\r\n", "\n")


LESSONS = [Lesson(day.__name__, name) for day in (day14, day15) for name in day.LESSONS]
