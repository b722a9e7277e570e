"""The user's files: finding one to read, and writing one without losing what was there."""

import os
import shutil
from pathlib import Path

from causalkit._errors import InputError

FilePath = str | os.PathLike[str]


def existing_file(path: FilePath) -> Path:
    """The path of a file to read, with ~ for the home folder."""
    path = Path(path).expanduser()
    if not path.is_file():
        cause = f"{path} is a folder" if path.is_dir() else f"There is no file {path}"
        raise InputError(cause, "check the file's name and folder.")
    return path


def write_file(path: FilePath, content: bytes) -> None:
    """Write the whole file or none of it, making its folder if need be.

    The content goes to a draft, which then takes the file's place in one step. So a full disk or
    Ctrl-C leaves the old file as it was.
    """
    target = Path(path).expanduser().resolve()  # through a link, which stays a link
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".causalkit-{os.urandom(4).hex()}.tmp")
    try:
        if target.exists():
            shutil.copy(target, draft)  # for its permissions: private, or not to be written
        draft.write_bytes(content)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
