"""Who one account's files say that they are from, whatever the other accounts say."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from causalkit._names import listing
from instructor.collecting.downloads import Entry, typed_ids
from instructor.collecting.roster import Enrolled, Roster
from instructor.collecting.sites import GITHUB
from workbook.exercises import DAYS
from workbook.exercises.own import tidy_id

# What browsers and students add to a file's name, which says nothing about whose it is.
ADDITIONS = re.compile(
    rf"\(\d\d?\)|(?<![^\W_])(copy ?\d*|exercises?|final|v\d|{'|'.join(DAYS)})(?![^\W_])", re.I
)

# How an id is known, weakest first: from a STUDENT_ID or a word in a file's name, from both of
# those, or from the roster or the download.
TYPED, TYPED_AND_NAMED, GIVEN = range(3)


@dataclass(frozen=True)
class Person:
    student: str  # their row in the gradebook: their id, unless it is in doubt
    case_id: str = ""  # what their own case is drawn from
    account: str = ""  # the same in every download that they are in
    entries: list[Entry] = field(default_factory=list)
    enrolled: Enrolled | None = None
    evidence: int = GIVEN
    notes: list[str] = field(default_factory=list)

    @property
    def site(self) -> str:
        return next((entry.label.site for entry in self.entries if entry.label.site), "")

    @property
    def typed_id(self) -> str:
        """The id whose case they worked on."""
        return [self.case_id, *typed_ids(self.entries)][-1]

    @property
    def mistyped(self) -> list[str]:
        return [each for each in typed_ids(self.entries) if tidy_id(each) != tidy_id(self.case_id)]


def claim(account: str, entries: list[Entry], roster: Roster) -> Person:
    titles = [entry.label.title for entry in entries]
    named = " ".join(titles)
    ids = typed_ids(entries)
    typed = next((each for each in ids if _mentions(named, each)), ids[-1] if ids else "")
    enrolled = on_roster(entries, roster)
    given = enrolled.id if enrolled else given_id(entries, roster)
    student = given or _named_id(named, roster) or typed or as_named(entries)
    agree = tidy_id(student) == tidy_id(typed) and _mentions(named, typed)
    evidence = GIVEN if given else TYPED_AND_NAMED if agree else TYPED

    listed = enrolled or roster.with_id(student)
    if listed and listed.id:
        student = listed.id
    if not entries[0].label.site:  # the row is spelt as the student spells it
        student = next(s for s in [*titles, typed, student] if tidy_id(s) == tidy_id(student))
    case_id = typed if _is_theirs(typed, student, listed) else student
    nameless = not (typed or given) and any(entry.sources for entry in entries)
    notes = ["has no STUDENT_ID"] if nameless else []
    return Person(student, case_id, account, entries, enrolled, evidence, notes)


def _is_theirs(typed: str, student: str, listed: Enrolled | None) -> bool:
    """The instructor may have handed out another of their ids, and a spreadsheet drops zeros."""
    theirs = {tidy_id(student), *(listed.aliases if listed else ())}
    return bool(typed) and tidy_id(typed).lstrip("0") in {each.lstrip("0") for each in theirs}


def on_roster(entries: list[Entry], roster: Roster) -> Enrolled | None:
    """Their row in the roster: by account, by the id that the download gives, or by full name."""
    label = entries[0].label
    accounts = {tidy_id(each.account): each for each in roster.people if each.account}
    if accounts and label.site == roster.site:
        return accounts.get(label.account)
    if roster.site == GITHUB and not label.site:  # a repository is named assignment-username
        usernames = [each for each in accounts if tidy_id(label.title).endswith(f"-{each}")]
        if usernames:
            return accounts[max(usernames, key=len)]
    name = label.name if label.site else bare_name(entries[0], roster)
    if listed := roster.with_id(label.student_id if label.site else name):
        return listed
    namesakes = roster.called(name)
    if len(namesakes) > 1:
        namesakes = [each for each in namesakes if each in map(roster.with_id, typed_ids(entries))]
        if len(namesakes) != 1:
            raise cannot_tell([entries[0].name], f"the roster has several people called {name!r}")
    return namesakes[0] if namesakes else None


def given_id(entries: list[Entry], roster: Roster) -> str:
    """The site's username or the file's name, if that is an id and not just a name."""
    label, ids = entries[0].label, typed_ids(entries)
    given = label.student_id if label.site else bare_name(entries[0], roster)
    one_word = not re.search(r"[\s_-]", given)
    if not ids:
        return given if label.site or one_word else ""
    if tidy_id(given) in map(tidy_id, ids):
        return given
    like_an_id = one_word and (re.search(r"\d", given) or not re.search(r"\d", ids[0]))
    return given if like_an_id and not roster.with_id(ids[0]) else ""


def bare_name(entry: Entry, roster: Roster) -> str:
    """A plain entry's name without additions: "S12" for "S12_exercises (1)"."""
    title = entry.label.title
    if tidy_id(title) in map(tidy_id, typed_ids([entry])) or roster.with_id(title):
        return title
    return _named_id(title, roster) or ADDITIONS.sub("", title).strip(" _-")


def as_named(entries: list[Entry]) -> str:
    """What to call someone whose id is unknown or in doubt."""
    label = entries[0].label
    return f"{label.name} {label.account}".strip() if label.site else label.title


def _named_id(title: str, roster: Roster) -> str:
    named = [each.id for each in roster.people if _mentions(title, each.id)]
    return named[0] if len(named) == 1 else ""


def _mentions(title: str, student_id: str) -> bool:
    wanted, text = tidy_id(student_id), tidy_id(title)
    if not wanted or wanted not in text:
        return False
    return bool(re.search(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])", text))  # as a whole word


def cannot_tell(names: Iterable[str], why: str) -> ValueError:
    return ValueError(
        f"Cannot tell who handed in {listing(names)}: {why}. Rename each for its student's id, or "
        "remove what should not count."
    )
