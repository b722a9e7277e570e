"""A folder or a zip file as nested dicts, so that both are read alike and nothing is unpacked."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

MOST_BYTES = 50_000_000  # a notebook full of pictures is large
MOST_ZIPPED_BYTES = 500_000_000  # a student's zip file may have their environment in it
MOST_DEPTH = 30

# Left by operating systems and tools, or holding the solutions: nobody's work.
LITTER = re.compile(
    r"\..*|~\$.*|__MACOSX|__pycache__|Icon\r|Thumbs\.db|desktop\.ini|site-packages|instructor"
)
READING_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class File:
    size: int
    open: Callable[[], IO[bytes]]

    def read(self, most: int = MOST_BYTES) -> bytes:
        """Its content. The text of a ValueError here completes "the file ..."."""
        if self.size > most:
            raise ValueError(f"is larger than {most // 10**6} MB")
        try:
            with self.open() as stream:
                return stream.read(self.size)
        except FileNotFoundError:
            raise ValueError("is missing") from None
        except READING_ERRORS as error:
            raise ValueError(f"cannot be read ({error})") from None


Folder = dict[str, "Folder | File"]


def on_disk(path: Path, depth: int = 0) -> Folder | File:
    """Links are followed only at the top: one that a student made could point at the solutions."""
    if not path.is_dir():
        return File(path.stat().st_size if path.exists() else 0, lambda: path.open("rb"))
    return {
        _tidy(child.name): on_disk(child, depth + 1)
        for child in sorted(path.iterdir())
        if depth < MOST_DEPTH
        and not (LITTER.fullmatch(child.name) or (depth and child.is_symlink()))
    }


def _tidy(name: str) -> str:
    """The same on every file system, and with nothing in it that a report could not hold."""
    return unicodedata.normalize("NFC", name).encode(errors="replace").decode()


def is_zip(name: str, item: Folder | File) -> bool:
    return isinstance(item, File) and name.lower().endswith(".zip")


def unzipped(source: Path | File) -> Folder:
    """What is in a zip file. The text of a ValueError here completes "the file ..."."""
    try:
        content = source if isinstance(source, Path) else io.BytesIO(source.read(MOST_ZIPPED_BYTES))
        archive = zipfile.ZipFile(content)
    except READING_ERRORS as error:
        raise ValueError(f"cannot be opened or unpacked ({error})") from None
    top: Folder = {}
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        *parents, name = re.split(r"[/\\]", _tidy(member.filename))
        parents = [part for part in parents if part not in ("", ".")]
        if len(parents) > MOST_DEPTH or any(map(LITTER.fullmatch, [*parents, name])):
            continue
        folder = top
        for parent in parents:
            inner = folder.get(parent)
            if not isinstance(inner, dict):
                inner = folder[parent] = {}
            folder = inner
        if name:
            folder[name] = File(member.file_size, partial(archive.open, member))
    return top
