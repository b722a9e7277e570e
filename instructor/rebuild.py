"""Rebuild all that is generated: notebooks, figures, expected outputs and blank exercises.

python -m instructor.rebuild                   everything
python -m instructor.rebuild day14.first_dag   some lessons, or a day
python -m instructor.rebuild exercises         the blank exercises
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from causalkit._names import unknown
from course import LESSONS, ROOT, Lesson
from instructor.blanks import KERNEL, write_blanks


def fingerprint(notebook: NotebookNode) -> str:
    """A digest of what is written in a notebook's cells, whatever their outputs."""
    cells = [(cell.cell_type, cell.source) for cell in notebook.cells]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]


def has_own_edits(lesson: Lesson) -> bool:
    """Whether the notebook holds text that is not in its module, its last build or git."""
    if not lesson.notebook.exists():
        return False
    notebook = nbformat.read(lesson.notebook, as_version=4)
    kept = {notebook.metadata.get("built_from"), fingerprint(jupytext.read(lesson.module))}
    if fingerprint(notebook) in kept:
        return False
    command = ["git", "status", "--porcelain", "--ignored", "--", lesson.notebook.name]
    status = subprocess.run(command, cwd=lesson.notebook.parent, capture_output=True)
    return bool(status.returncode or status.stdout)


def joined(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """The outputs, with each run of printed text in one piece, however the kernel sent it."""
    merged: list[NotebookNode] = []
    for output in outputs:
        if merged and output.get("name") == merged[-1].get("name") == "stdout":
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged


def execute(notebook: NotebookNode, folder: Path) -> None:
    """Run every cell in a fresh kernel, and keep the outputs in the notebook."""
    client = NotebookClient(notebook, kernel_name="python3", record_timing=False)
    client.create_kernel_manager().transport_encryption = "auto"  # or the kernel warns
    client.execute(cwd=folder)


def rebuild(lesson: Lesson) -> Lesson:
    """Run a lesson as a module and as a notebook, and store what each shows."""
    printed = lesson.run(strict=True, PYTHONHASHSEED="0")
    notebook = jupytext.read(lesson.module)
    lesson.notebook.parent.mkdir(parents=True, exist_ok=True)
    execute(notebook, lesson.notebook.parent)

    # No random ids, times or version numbers: a rebuild with no change gives no diff.
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            cell.outputs = joined(cell.outputs)
    notebook.metadata = {
        "built_from": fingerprint(notebook),
        "kernelspec": KERNEL,
        "language_info": {"name": "python"},
    }
    nbformat.write(notebook, lesson.notebook)
    lesson.expected.write_text(printed, encoding="utf-8", newline="\n")
    lesson.module.touch()  # jupytext takes the newer of a pair for the source
    return lesson


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m instructor.rebuild",
        description="Rebuild notebooks, figures, expected outputs and blank exercises.",
    )
    parser.add_argument("only", nargs="*", help="such as day14, day14.first_dag or exercises")
    only = parser.parse_args(arguments).only
    known = {"exercises", *(name for lesson in LESSONS for name in (lesson.day, str(lesson)))}
    for name in sorted(set(only) - known):
        parser.error(str(unknown("lesson", name, known)))
    chosen = [lesson for lesson in LESSONS if not only or {lesson.day, str(lesson)} & set(only)]

    if edited := [str(each.notebook.relative_to(ROOT)) for each in chosen if has_own_edits(each)]:
        sys.exit(
            f"Nothing was rebuilt: uncommitted edits in {', '.join(edited)} would be lost. "
            "Copy them into the lesson's module, or delete the notebook to discard them."
        )
    os.environ["CAUSALKIT_PROGRESS"] = "0"
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for lesson in pool.map(rebuild, chosen):
            print(f"Rebuilt {lesson}")
    try:
        if (not only or "exercises" in only) and not write_blanks():
            print("Rebuilt the blank exercises")
    except ValueError as fault:  # in the solutions
        sys.exit(str(fault))


if __name__ == "__main__":
    main()
