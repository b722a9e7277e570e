"""What a report is made of. Its text, JSON and HTML all come from this one structure."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import TextWrapper
from typing import Any

from causalkit._errors import InputError
from causalkit._files import FilePath, write_file

MOST_ROWS = 10  # of a list or a table; the JSON has them all
WIDTH = 88  # of the text
PAGE_START = re.compile(rb"<body>\s*<style>\s*\.causalkit ")  # as page.html has it


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]

    def __str__(self) -> str:
        return "\n".join(_wrapped(item, "  - ") for item in self.items)


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # the columns to align right

    def __str__(self) -> str:
        columns = []
        for i, cells in enumerate(zip(self.header, *self.rows, strict=True)):
            align, width = str.rjust if i in self.numeric else str.ljust, max(map(len, cells))
            columns.append(["  " + align(cell, width) for cell in cells])
        return "\n".join("".join(row).rstrip() for row in zip(*columns, strict=True))


@dataclass(frozen=True)
class Image:
    draw: Callable[[], Any]  # gives a `Picture`; called only for HTML, since drawing is slow

    def __str__(self) -> str:
        return ""


Block = str | Bullets | Table | Image


@dataclass(frozen=True)
class Section:
    """One step of the checklist: `blocks` for people, `facts` for programs."""

    title: str
    blocks: Sequence[Block]
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Report:
    """The result of `analyze`. It prints as text, and a notebook shows it with its pictures."""

    title: str
    headline: Sequence[str]  # the answer, then what must be read with it
    trouble: bool  # not identified, a graph that the data contradict, or thin overlap
    sections: Sequence[Section]

    def to_dict(self) -> dict[str, Any]:
        """The findings as plain values. Those of a step that was not taken are None."""
        facts: dict[str, Any] = {"headline": " ".join(self.headline), "implications": []}
        facts |= dict.fromkeys(
            ["dag_rejected", "overlap", "estimate", "comparisons", "sensitivity"]
        )
        for section in self.sections:
            facts |= section.facts
        return facts

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2)

    def to_html(self, path: FilePath | None = None) -> str:
        """One page that needs no other file. Saved to `path`, it replaces only another report."""
        page = self._repr_html_(whole_page=True)
        if path is not None:
            check_replaceable(path)
            write_file(path, page.encode())
        return page

    def __repr__(self) -> str:
        parts = [_heading(self.title, "="), *map(_wrapped, self.headline)]
        for number, section in enumerate(self.sections, 1):
            parts.append(_heading(f"{number}. {section.title}", "-"))
            parts += [_wrapped(b) if isinstance(b, str) else str(b) for b in section.blocks]
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self, whole_page: bool = False) -> str:
        """The part of the page that a notebook shows. Every name is escaped."""
        from jinja2 import Template  # which a report as text need not wait for

        source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
        template = Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        return template.render(report=self, whole_page=whole_page)


def check_replaceable(path: FilePath) -> None:
    """A page may take the place of an earlier report or an empty file, and of nothing else."""
    old = Path(path).expanduser()
    if old.is_file():
        with old.open("rb") as file:
            if not (top := file.read(2**16)) or PAGE_START.search(top):
                return
    if old.exists():
        raise InputError(
            f"The page would overwrite {path}, which is not a report", "give it another name."
        )


def _heading(text: str, rule: str) -> str:
    return f"{text}\n{rule * min(len(text), WIDTH)}"


def _wrapped(text: str, lead: str = "") -> str:
    """Lines that fit the width, with names and paths left whole."""
    wrapper = TextWrapper(
        WIDTH, lead, " " * len(lead), break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(text)


def count(n: int, noun: str) -> str:
    """
    >>> count(1, "row"), count(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def left_out(total: int) -> list[str]:
    """The line under a list that was cut short, if it was."""
    return [f"... and {total - MOST_ROWS:,} more."] if total > MOST_ROWS else []


def every(names: Sequence[str]) -> str:
    """Names for a sentence, none left out.

    >>> every(["a", "b", "c"])
    'a, b and c'
    """
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
