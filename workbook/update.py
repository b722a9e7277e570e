"""Bring an instructor's corrections into your notebooks and modules: python -m workbook.update

An update holds no file that you write in, so pulling or unpacking it changes none of your work.
The new versions of those files are in `update.json`, beside the versions that were handed out. Only
a cell that is still just as it was handed out is ever replaced.
"""

import difflib
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from causalkit._files import write_file

UPDATE = "update.json"


@dataclass(frozen=True)
class Cell:
    text: str  # what is written in it
    stored: Any  # all of it, as its file has it

    @property
    def names(self) -> set[str]:
        """What it defines that a student fills in."""
        return set(re.findall(r"(?m)^(?:def +\w+|STUDENT_ID\b)", self.text))


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def update(root: Path) -> Iterator[str]:
    """Make the changes, and say what they were. Making them twice does no harm."""
    changes = json.loads((root / UPDATE).read_bytes())
    for name, versions in changes["versions"].items():
        try:
            yield from _update_file(root / name, name, versions)
        except (ValueError, LookupError, TypeError):
            yield f"Left {name} alone: it cannot be read."
    for name, handed_out in changes["removed"].items():
        if (root / name).is_file() and digest((root / name).read_bytes()) == handed_out:
            (root / name).unlink()
            yield f"Removed {name}, which the workbook no longer has."


def _update_file(path: Path, name: str, versions: list[str]) -> Iterator[str]:
    if not path.exists():
        write_file(path, versions[-1].encode())
        yield f"Added {name}."
        return
    text, before = path.read_text(encoding="utf-8-sig"), path.stat()
    mine, *handed_out = (_cells(each, path) for each in [text, *versions])
    texts = [cell.text for cell in mine]
    base = max(handed_out, key=lambda cells: len({cell.text for cell in cells} & {*texts}))
    merged, passed_over = merge(mine, base, handed_out[-1])
    if texts == [cell.text for cell in base]:
        new = versions[-1] if base is not handed_out[-1] else text
    else:
        new = _file(merged, text, path) if merged != mine else text
    if new != text:
        write_file(path, new.encode())
        yield f"Updated {name}."
    for cell in passed_over:
        yield f"In {name}, your own cell stays in place of this one:\n\n{cell.text}\n"
    # Jupytext takes the newer of a pair for the source, so that must be the same one as before.
    os.utime(path, (before.st_atime, before.st_mtime + 1))


def merge(mine: list[Cell], old: list[Cell], new: list[Cell]) -> tuple[list[Cell], list[Cell]]:
    """My cells with the changes from `old` to `new`, and the new cells that would undo my work."""
    merged, passed_over = list(mine), []
    old_texts, new_texts = ([cell.text for cell in cells] for cells in (old, new))
    changes = difflib.SequenceMatcher(None, old_texts, new_texts, autojunk=False).get_opcodes()
    for kind, start, end, new_start, new_end in changes:
        if kind == "equal":
            continue
        texts = [cell.text for cell in merged]
        place = next((texts.index(t) for t in old_texts[start:] if t in texts), len(merged))
        outdated = set(old_texts[start:end]) - set(new_texts)
        above, below = (
            [cell for cell in part if cell.text not in outdated]
            for part in (merged[:place], merged[place:])
        )
        defined = {name for cell in above + below for name in cell.names}
        added = [cell for cell in new[new_start:new_end] if cell.text not in texts]
        passed_over += [cell for cell in added if cell.names & defined]
        merged = [*above, *(cell for cell in added if not cell.names & defined), *below]
    return merged, passed_over


def _cells(text: str, path: Path) -> list[Cell]:
    if path.suffix == ".ipynb":
        return [Cell("".join(cell["source"]).strip(), cell) for cell in json.loads(text)["cells"]]
    return [Cell(part.strip(), part) for part in re.split(r"(?m)^(?=# %%)", text) if part]


def _file(cells: list[Cell], text: str, path: Path) -> str:
    if path.suffix != ".ipynb":
        parts = [c.stored if c.stored.endswith("\n\n") else f"{c.stored}\n" for c in cells[:-1]]
        return "".join([*parts, cells[-1].stored])
    ids = set()
    for stored in (cell.stored for cell in cells if "id" in cell.stored):
        while stored["id"] in ids:  # a notebook's ids must all differ
            stored["id"] += "-new"
        ids.add(stored["id"])
    notebook = json.loads(text) | {"cells": [cell.stored for cell in cells]}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def main() -> None:
    if not Path(UPDATE).exists():
        sys.exit(
            f"There is no {UPDATE} here. Run this in the workbook's top folder, after an update."
        )
    report = "\n".join(update(Path())) or "Your files are up to date."
    print(report.encode("ascii", "backslashreplace").decode())  # for any terminal


if __name__ == "__main__":
    main()
