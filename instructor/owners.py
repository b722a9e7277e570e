"""Tell whose a submission is, when a browser, a course site or the student has renamed it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbook.exercises.own import tidy_id

# Words that get added to a file's name, and say nothing about whose it is.
ADDITIONS = re.compile(r"\b(copy ?\d*|exercises?|day ?1[45]|final|v\d)\b")


class Label(NamedTuple):
    name: str  # of the file or folder, without its ending
    claimed: str  # the STUDENT_ID inside it, or ""


def owner(label: Label, everyone: Sequence[Label], roster: Sequence[str]) -> str:
    """The id that a submission is graded under.

    A STUDENT_ID never outweighs somebody else's name: a copied file must not join its original.
    """
    name, claimed = label
    enrolled = set(map(tidy_id, roster))
    if tidy_id(name) in {*enrolled, tidy_id(claimed)}:
        return name
    bare = _bare(name)
    listed = {student for student in roster if _mentions(bare, student)}
    if len(listed) == 1:
        return listed.pop()
    if not _words(claimed):
        return name
    if bare == _words(claimed):
        return claimed
    rivals = [
        other
        for other in everyone
        if _bare(other.name) != bare
        and _words(claimed) in (_bare(other.name), _words(other.claimed))
    ]
    if _mentions(bare, claimed):  # then a copy under some other name is no rival
        return name if any(_mentions(_bare(other.name), claimed) for other in rivals) else claimed
    return claimed if (not bare or tidy_id(claimed) in enrolled) and not rivals else name


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", tidy_id(name)))


def _bare(name: str) -> str:
    """The words of a name, without the additions: "s12" for "S12_exercises (1)"."""
    unnumbered = re.sub(r"\(\d\d?\)", " ", name)  # as in a second download
    return _words(ADDITIONS.sub("", _words(unnumbered)))


def _mentions(bare: str, student: str) -> bool:
    return bool(bare) and f" {_words(student)} " in f" {bare} "
