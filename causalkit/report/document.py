"""What a report is made of. Its text, JSON and HTML all come from this one structure."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from causalkit.pictures import Picture

MOST_ROWS = 10  # of a list or a table; the JSON has them all


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # the columns to align right


@dataclass(frozen=True)
class Image:
    draw: Callable[[], "Picture"]  # called only for HTML, since drawing is slow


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

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """One page that needs no other file, saved to `path` if given."""
        from causalkit.report.page import as_html

        page = as_html(self, whole_page=True)
        if path is not None:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(page, encoding="utf-8")
        return page

    def __repr__(self) -> str:
        from causalkit.report.text import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from causalkit.report.page import as_html

        return as_html(self, whole_page=False)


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
