"""The blank exercises as files, a module and a notebook for each day."""

import hashlib
import json
import sys
from pathlib import Path

import jupytext
import nbformat

from instructor.sheets import blank_module
from instructor.solutions import solved_sheet
from workbook.exercises import DAYS

ROOT = Path(__file__).parents[1]
KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}

# The fingerprint of each day's last blank, which tells an outdated blank from somebody's work.
RECORD = "instructor/blanks.json"


def as_notebook(module: str) -> str:
    """A module's notebook, not yet run, and the same every time."""
    notebook = jupytext.reads(module, "py:percent")
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return nbformat.writes(notebook) + "\n"


def blank_files(day: str, term: str = "") -> dict[str, str]:
    """A day's files by path, in the order to write them: jupytext wants the module the newer."""
    module = blank_module(day, solved_sheet(day, term))
    return {f"notebooks/{day}/exercises.ipynb": as_notebook(module), f"{day}/exercises.py": module}


def write_blanks(root: Path = ROOT) -> list[Path]:
    """Bring the blank exercises up to date. Returns the files left alone because they hold work.

    If either file of a pair holds work, both stay: jupytext would copy a newer blank over it.
    """
    record = root / RECORD
    last = json.loads(record.read_text(encoding="utf-8")) if record.exists() else {}
    kept = []
    for day in DAYS:
        files = {root / name: text for name, text in blank_files(day).items()}
        new = _fingerprint(blank_module(day), ".py")
        if worked := [path for path in files if _holds_work(path, {new, last.get(day)})]:
            names = " and ".join(path.relative_to(root).as_posix() for path in worked)
            print(f"Kept {day}'s exercises: there is work in {names}.", file=sys.stderr)
            kept += worked
            continue
        if any(not p.exists() or p.read_bytes() != text.encode() for p, text in files.items()):
            for path, text in files.items():
                _write(path, text)
        last[day] = new
    _write(record, json.dumps(last, indent=2, sort_keys=True) + "\n")
    return kept


def _holds_work(path: Path, blanks: set[str | None]) -> bool:
    try:
        return _fingerprint(path.read_text(encoding="utf-8"), path.suffix) not in blanks
    except FileNotFoundError:
        return False
    except Exception:  # a file that cannot be read may still be somebody's only copy
        return True


def _fingerprint(text: str, suffix: str) -> str:
    """A digest of what is written in the cells, the same for a module and its notebook."""
    cells = jupytext.reads(text, "py:percent" if suffix == ".py" else "ipynb").cells
    return hashlib.sha256(json.dumps([cell.source for cell in cells]).encode()).hexdigest()[:16]


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
