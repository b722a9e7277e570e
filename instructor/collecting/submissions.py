"""What each person is graded on: which attempt, which files, and whether it was late."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from instructor.cells import Cell, code_of
from instructor.collecting.claims import GIVEN, Person
from instructor.collecting.downloads import Entry, Source, typed_ids
from instructor.collecting.sites import as_time
from workbook.exercises.own import tidy_id

ATTEMPTS = ["last", "on-time", "best"]
A_PATTERN = 3  # fewer students than this may each have slipped; more point to a wrong option


@dataclass(frozen=True)
class Submission:
    person: Person  # with only the entries that count
    late: bool | None  # None if the download does not say
    attempts: int

    @property
    def sources(self) -> list[Source]:
        return [source for entry in self.person.entries for source in entry.sources.values()]

    @property
    def programs(self) -> list[list[Cell]]:
        """The files' cells. A module and a notebook with the same code are run once."""
        return list({tuple(code_of(each.cells)): each.cells for each in self.sources}.values())

    @property
    def terms(self) -> set[str]:
        return {source.term for source in self.sources}


def submission_of(person: Person, policy: str = "last", due: datetime | None = None) -> Submission:
    """An attempt with no code in it, such as a comment sent afterwards, never displaces another."""

    def late(entry: Entry) -> bool | None:
        return _is_late(entry, person, due)

    on_site = [entry for entry in person.entries if entry.label.site]
    usable = [entry for entry in on_site if entry.sources] or on_site
    if policy == "on-time":
        usable = [entry for entry in usable if not late(entry)] or usable
    last = max((entry.label.attempt for entry in usable), default=0)
    counted = [
        entry
        for entry in person.entries
        if policy == "best" or not entry.label.site or entry.label.attempt == last
    ]
    notes = list(person.notes)
    for entry in on_site:
        if entry.label.attempt > last and entry not in counted:
            notes += [f"an earlier attempt counts, since {fault}" for fault in entry.faults]
    lateness = {late(entry) for entry in counted} - {None}
    attempts = len({entry.label.attempt for entry in on_site})
    attempts += max((entry.label.earlier_attempts for entry in on_site), default=0)
    person = replace(person, entries=counted, notes=notes)
    return Submission(person, any(lateness) if lateness else None, attempts)


def _is_late(entry: Entry, person: Person, due: datetime | None) -> bool | None:
    """By the deadline, if there is one and the time is known; or else by the site's own word."""
    cells = person.enrolled.cells if person.enrolled else {}
    if due and (time := entry.label.time or as_time(cells.get("submission_timestamp", ""))):
        return time > due
    if "status" in cells and "identifier" in cells:  # Moodle's worksheet
        return bool(re.search(r"\blate\b", cells["status"]))
    return entry.label.late


def with_typed_id(person: Person) -> Person:
    """The same row, with the own case that their STUDENT_ID drew."""
    return replace(person, case_id=person.typed_id)


def check_ids(people: list[Person]) -> None:
    """Stop if the class was handed other ids than the site knows: all would fail their own case."""
    known = [person for person in people if person.evidence == GIVEN and typed_ids(person.entries)]
    given = {tidy_id(person.case_id) for person in people}
    strange = {
        tidy_id(person.mistyped[0]): person
        for person in known
        if person.mistyped and tidy_id(person.mistyped[0]) not in given
    }
    if len(strange) >= A_PATTERN and len(strange) > len(known) / 2:
        example = next(iter(strange.values()))
        raise ValueError(
            f"Most students' STUDENT_ID is not the id that they are listed under: "
            f"{example.student!r} has {example.mistyped[0]!r}. If those are the ids that you "
            "handed out, add --typed-ids."
        )


def check_term(submissions: list[Submission], term: str) -> None:
    """Stop if the class answered another term's puzzles than those it is to be graded on."""
    terms = Counter(max(each.terms) for each in submissions if each.terms)
    for theirs, count in terms.most_common(1):
        if theirs != term and count > terms.total() / 2 and (count >= A_PATTERN or not term):
            advice = f'give --term "{theirs}"' if theirs else "leave out --term"
            source = f"the term {theirs!r}" if theirs else "a copy with no term"
            raise ValueError(f"{count} of {terms.total()} submissions are from {source}; {advice}.")
