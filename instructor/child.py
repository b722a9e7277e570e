"""The process in which a student's code runs. `sandbox.py` starts it and watches it.

It is given code and arguments, and writes down plain values. It never loads the solutions or the
further checks, so it holds no expected answer and no score.

Importing the libraries takes far longer than a submission does. So on Linux one process imports
them and forks a fresh copy of itself for each job; it never reads a job or an answer itself.
"""

import __future__

import ast
import contextlib
import gc
import importlib
import json
import os
import pickle
import random
import re
import sys
import types
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from workbook import exercises
from workbook.exercises.exercise import PLACEHOLDER, Outcome, attempt, describe_error

JOB, RESULTS, SCRATCH = "job.pickle", "results.jsonl", "scratch"
INSTRUCTOR = os.path.join(os.path.dirname(os.path.realpath(__file__)), "")
# An indented shell line or magic, as a notebook has it, or as the comment that its module has.
INDENTED_MAGIC = re.compile(r"([ \t]+)(?:# )?(?:\w+ *= *)?(?:!(?!=)|%(?!time )[a-z])")


def serve(fork: bool, libraries: list[str]) -> None:
    """Do the job in each folder that is named on standard input."""
    with contextlib.redirect_stdout(sys.stderr):
        for library in libraries:
            importlib.import_module(library)
    gc.freeze()  # or each copy would walk through all that was imported
    for line in sys.stdin:
        if fork and os.fork():
            os.wait()
            continue
        try:
            do_job(Path(json.loads(line)))
        finally:
            os._exit(0)
    os._exit(0)  # there is nothing to save, and unloading the libraries is slow


def do_job(folder: Path) -> None:
    """Take each step, a cell to run or a function to call, and write down what came of it."""
    student, exercises.TERM, steps, limits = pickle.loads((folder / JOB).read_bytes())
    namespace = _main_module(student, folder / SCRATCH / "exercises.py")
    with open(folder / RESULTS, "a", encoding="ascii") as results:
        _confine(folder / SCRATCH, limits)
        for number, (kind, *details) in enumerate(steps):
            random.seed(0)
            np.random.seed(0)
            if kind == "cell":
                outcome = _run_cell(namespace, student, *details)
            else:
                outcome = attempt(namespace, details[0], pickle.loads(details[1]))
            results.write(json.dumps([number, asdict(outcome)]) + "\n")
            results.flush()


def _main_module(student: str, file: Path) -> dict[str, Any]:
    """The code runs as `__main__`, as it did for the student, but its self-checks do nothing."""

    def check(name: str | None = None, practice: Any = None) -> None:
        pass

    exercises.self_check = lambda day, namespace: check
    sys.argv = [str(file)]
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    namespace = vars(module)
    namespace.update(
        __file__=str(file),
        STUDENT_ID=student,
        check=check,
        display=print,
        get_ipython=lambda: _Shell(namespace),
    )
    return namespace


def _confine(scratch: Path, limits: dict[str, int]) -> None:
    if sys.platform != "win32":
        import resource

        if os.getpgrp() != os.getpid():
            os.setsid()  # so that whatever the code starts can be ended with it
        for name, limit in limits.items():
            with contextlib.suppress(ValueError, OSError):  # already lower, or not on this system
                resource.setrlimit(getattr(resource, name), (limit, limit))
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(["TMPDIR", "TEMP", "WORKBOOK_FIGURES"], str(scratch)))
    print(os.getpid(), flush=True)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    sys.addaudithook(_keep_out)


def _keep_out(event: str, args: tuple[Any, ...]) -> None:
    """Refuse Python's own ways of opening or importing the solutions. A fence, not a wall."""
    if event == "open" and isinstance(args[0], str | bytes | os.PathLike):
        path = os.fsdecode(args[0])
        if "instructor" in path and os.path.realpath(path).startswith(INSTRUCTOR):
            raise PermissionError("the instructor's files are not open to submissions")


def _run_cell(
    namespace: dict[str, Any], student: str, place: str, code: str, first_line: int
) -> Outcome:
    """Run a cell. STUDENT_ID stays the id that the own case is graded on, whatever it is set to.

    It carries on after an error, since a line may need a package or a file that only the student
    has. Type hints are not evaluated, so no answer fails for a name in one.
    """
    try:
        statements = _parse(code, first_line).body
    except SyntaxError as error:
        return Outcome(error=f"Syntax error at line {error.lineno}: {error.msg}")
    errors = []
    for statement in statements:
        if _hides_an_answer(statement, namespace):
            continue
        try:
            module = ast.Module([statement], [])
            exec(compile(module, place, "exec", __future__.annotations.compiler_flag), namespace)
        except BaseException as error:
            errors.append(describe_error(error))
        namespace["STUDENT_ID"] = student
    return Outcome(error=errors[0] if errors else "")


def _hides_an_answer(statement: ast.stmt, namespace: dict[str, Any]) -> bool:
    """Whether this is a blank that was left standing below the student's own version."""
    match statement:
        case ast.FunctionDef(name, body=[ast.Expr(), ast.Raise(ast.Name("NotImplementedError"))]):
            return name in namespace
        case ast.FunctionDef(name, body=[ast.Expr(), ast.Return(ast.Constant(str(text)))]):
            return name in namespace and text.strip() == PLACEHOLDER
    return False


def _parse(code: str, first_line: int) -> ast.Module:
    padding = "\n" * (first_line - 1)
    with contextlib.suppress(SyntaxError):
        return ast.parse(padding + code)
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    blank_lines = "\n" * (len(code) - len(code.lstrip("\n")))  # IPython drops them
    python = TransformerManager().transform_cell("\n".join(_without_indented_magics(code)))
    return ast.parse(padding + blank_lines + python)


def _without_indented_magics(code: str) -> Iterator[str]:
    """Such a line may be all that a block has, or stand where there is no block."""
    block_opens = False
    for line in code.split("\n"):
        if magic := INDENTED_MAGIC.match(line):
            line = f"{magic[1]}pass" if block_opens else "#"
        if statement := line.partition("#")[0].strip():
            block_opens = statement.endswith(":")
        yield line


class _Shell:
    """Stands in for IPython: Python under a magic such as %time is run, and nothing else is."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def run_line_magic(self, magic: str, line: str) -> Any:
        if magic != "time":
            return None
        if isinstance(ast.parse(line).body[0], ast.Expr):
            return eval(line, self.namespace)
        return exec(line, self.namespace)

    def run_cell_magic(self, magic: str, line: str, cell: str) -> None:
        if magic in ("time", "capture", "prun"):
            exec(compile(_parse(cell, 2), f"%%{magic}", "exec"), self.namespace)

    def system(self, command: str) -> list[str]:
        return []

    getoutput = system


if __name__ == "__main__":
    serve(sys.argv[1] == "fork", sys.argv[2:])
