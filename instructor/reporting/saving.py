"""Write results so that nothing earlier is lost, and no file is left half written."""

import shutil
from collections.abc import Mapping
from itertools import count
from pathlib import Path


def keep_earlier(place: Path, files: Mapping[Path, bytes | None]) -> Path | None:
    """Copy what is about to change in a file or a folder to a new one, such as grades.old1.csv."""
    changing = [path for path in files if path.exists() and path.read_bytes() != files[path]]
    if not changing:
        return None
    suffix = place.suffix if place.is_file() else ""
    names = (f"{place.name.removesuffix(suffix)}.old{n}{suffix}" for n in count(1))
    aside = next(place.with_name(name) for name in names if not place.with_name(name).exists())
    for path in changing:
        copy = aside / path.relative_to(place)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)
    return aside


def write_all(files: Mapping[Path, bytes | None]) -> None:
    """Write every file in full before any takes its place. None stands for a file to remove."""
    drafts = {}
    try:
        for path, content in files.items():
            if content is not None and not (path.exists() and path.read_bytes() == content):
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = path.with_name(f".{path.name}.part")
                drafts[path].write_bytes(content)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    for path in (path for path in files if files[path] is None):
        path.unlink(missing_ok=True)
