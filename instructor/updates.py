"""An update for a class that already has its copy. `workbook/update.py` is the students' half."""

import json
from pathlib import Path

from workbook.exercises.terms import TERM_FILE
from workbook.update import UPDATE, digest

TERM_PATH = TERM_FILE.relative_to(TERM_FILE.parents[2]).as_posix()
CODE = ["causalkit", "workbook", "tests"]  # where a file that was left behind could do harm


def term_of(earlier: Path) -> str:
    if not (earlier / "workbook" / "exercises").is_dir() or (earlier / "instructor").exists():
        raise ValueError(f"{earlier} is not a students' copy; name the one that you handed out.")
    file = earlier / TERM_PATH
    return file.read_text(encoding="utf-8").strip() if file.exists() else ""


def as_update(files: dict[str, bytes], earlier: Path) -> dict[str, bytes]:
    """A new copy, with the files that students write in packed into one that they do not."""
    last = earlier / UPDATE
    changes = json.loads(last.read_bytes()) if last.exists() else {"versions": {}, "removed": {}}
    written_in: set[str] = set()
    versions: dict[str, list[str]] = {}
    for notebook in (name for name in files if name.endswith(".ipynb")):
        module = notebook.removeprefix("notebooks/").removesuffix(".ipynb") + ".py"
        pair = [name for name in (notebook, module) if name in files]
        written_in.update(pair)
        history = {}
        for name in pair:
            first = [(earlier / name).read_text("utf-8")] if (earlier / name).exists() else []
            texts = changes["versions"].get(name, first)
            new = files[name].decode().replace("\r\n", "\n")
            history[name] = [*(text for text in texts if text != new), new]
        if any(len(history[name]) > 1 or not (earlier / name).exists() for name in pair):
            versions |= history
    code = (path for folder in CODE for path in (earlier / folder).rglob("*.py"))
    gone = {path.relative_to(earlier).as_posix(): digest(path.read_bytes()) for path in code}
    removed = {
        name: each for name, each in (changes["removed"] | gone).items() if name not in files
    }
    packed = json.dumps({"versions": versions, "removed": removed}, indent=1).encode()
    return {name: files[name] for name in files if name not in written_in} | {UPDATE: packed}
