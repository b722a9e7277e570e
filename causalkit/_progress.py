"""A progress bar for long work, shown only to someone who is watching."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 2.0


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """The items, with a bar that appears after two seconds and goes when they run out.

    It shows on a terminal or in a live notebook. Pipes, log files and notebooks run by a program
    get nothing, and the environment variable CAUSALKIT_PROGRESS=0 turns it off everywhere.

    >>> sum(progress(range(5), "Adding"))
    10
    """
    screen = _screen()
    if screen is None:
        yield from items
        return
    from tqdm.std import tqdm

    with tqdm(
        items,
        label,
        total,
        file=screen,
        delay=QUIET_SECONDS,
        leave=False,
        ascii=True,
        bar_format="{l_bar}{bar:20}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}]",
    ) as bar:
        yield from bar


def _screen() -> Any:
    """Where a person would see the bar, or None."""
    if os.environ.get("CAUSALKIT_PROGRESS") == "0":
        return None
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        # nbval and nbconvert tell the kernel that nobody is at the keyboard.
        live = shell.kernel.get_parent().get("content", {}).get("allow_stdin")  # type: ignore[union-attr]
        return _NotebookLine() if live else None
    return sys.stderr if sys.stderr and sys.stderr.isatty() else None


class _NotebookLine:
    """A file for tqdm that rewrites one display, since text sent to stderr would be saved."""

    handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        line = text.strip()
        content = {"text/plain": line} if line else {}
        if self.handle:
            self.handle.update(content, raw=True)
        elif line:
            self.handle = display(content, raw=True, display_id=True)

    def flush(self) -> None:
        pass
