"""Tell who handed in what.

The download says which files are one person's. Their id is the one that the roster or the download
gives, or else the STUDENT_ID in their file. A STUDENT_ID never joins two people, and never takes
somebody else's row.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from causalkit._names import listing
from instructor.collecting.claims import (
    GIVEN,
    TYPED_AND_NAMED,
    Person,
    as_named,
    bare_name,
    cannot_tell,
    claim,
    given_id,
    on_roster,
)
from instructor.collecting.downloads import Entry, typed_ids
from instructor.collecting.roster import Roster
from workbook.exercises.own import tidy_id


def identify(entries: list[Entry], roster: Roster, earlier: Sequence[Person] = ()) -> list[Person]:
    """One person for each who is in the download or on the roster.

    The `earlier` people have been graded before. Those who are not here again keep their ids.
    """
    accounts = _by_account(entries, roster)
    claims = defaultdict(list)
    for account, group in accounts.items():
        person = claim(account, group, roster)
        claims[tidy_id(person.student)].append(person)
    known = {(person.account, person.student) for person in earlier}
    away = [person for person in earlier if person.account not in accounts]

    people = []
    for student, claimants in claims.items():
        rivals = _joined(claimants)
        holders = [person.student for person in away if tidy_id(person.case_id) == student]
        owner = _owner(rivals, bool(holders), known, roster)
        for person in rivals:
            if person is owner:
                people.append(replace(person, enrolled=person.enrolled or roster.with_id(student)))
            else:
                others = _names([other for other in rivals if other is not person]) + holders
                people.append(_in_doubt(person, others))
    people += list(_absent(roster, people, claimed=set(claims)))

    rows: dict[str, Person] = {}
    for person in people:
        if (other := rows.setdefault(tidy_id(person.student), person)) is not person:
            raise cannot_tell(_names([person, other]), f"both would be {person.student!r}")
    return sorted(people, key=lambda person: person.student)


def _by_account(entries: list[Entry], roster: Roster) -> dict[str, list[Entry]]:
    """With no course site, a name is all the account that there is."""
    accounts, by_name = defaultdict(list), defaultdict(list)
    for entry in entries:
        if entry.label.site:
            accounts[f"{entry.label.site} {entry.label.account}"].append(entry)
        else:
            by_name[tidy_id(bare_name(entry, roster) or entry.label.title)].append(entry)
    for name, group in by_name.items():
        ids = [tidy_id([*typed_ids([entry]), ""][0]) for entry in group]
        if len({*ids} - {""}) < 2 or on_roster(group, roster):
            accounts[name] = group
        elif not given_id(group, roster):  # such as two people's work.py and work (1).py
            for entry, typed in zip(group, ids, strict=True):
                accounts[f"{name} {typed}"].append(entry)
        elif len({tidy_id(entry.label.title) for entry in group}) == 1:  # a module and a notebook
            accounts[name] = group
        else:
            why = "they are named alike, but their STUDENT_IDs differ"
            raise cannot_tell((entry.name for entry in group), why)
    return dict(accounts)


def _joined(claimants: list[Person]) -> list[Person]:
    """A file that came by email under a student's id joins what the site has from them."""
    given = [person for person in claimants if person.evidence == GIVEN]
    if not given:
        return claimants
    on_site = [person for person in given if person.site]
    if len(on_site) > 1:
        raise cannot_tell(_names(on_site), f"two accounts have the id {given[0].student!r}")
    entries = [entry for person in given for entry in person.entries]
    others = [person for person in claimants if person.evidence != GIVEN]
    return [replace([*on_site, *given][0], entries=entries), *others]


def _owner(
    rivals: list[Person], held: bool, known: set[tuple[str, str]], roster: Roster
) -> Person | None:
    """The claimant with the best evidence, unless there is a tie or the id is plainly another's."""
    nameless = any(not (each.site or bare_name(each.entries[0], roster)) for each in rivals)
    if nameless and len(rivals) > 1:  # exercises.py may be a second try, or another's copy
        raise cannot_tell(_names(rivals), f"they have the same id, {rivals[0].student!r}")
    evidence = max(person.evidence for person in rivals)
    best, *tied = (person for person in rivals if person.evidence == evidence)
    if evidence == GIVEN:
        return best
    sent_again = nameless or (evidence == TYPED_AND_NAMED and not best.site)
    taken = held and not sent_again and (best.account, best.student) not in known
    listed = roster.with_id(best.student)
    another_account = listed and listed.account and not best.enrolled and best.site == roster.site
    return None if tied or taken or another_account else best


def _in_doubt(person: Person, others: list[str]) -> Person:
    """They are listed by their account, and graded on the case that they worked on."""
    who = listing(others, 3) if others else "another account on the roster"
    note = f"has the id {person.student!r}, as does {who}: copied, or mistyped?"
    student = as_named(person.entries)
    return replace(person, student=student, case_id=person.typed_id, notes=[*person.notes, note])


def _absent(roster: Roster, people: list[Person], claimed: set[str]) -> Iterator[Person]:
    present = {person.enrolled for person in people}
    for each in roster.people:
        # With no account to go by, they may be one of those whose id is in doubt.
        if each not in present and (each.account or tidy_id(each.id) not in claimed):
            student = each.id or f"{each.name} {each.account or min(each.aliases)}".strip()
            yield Person(student, student, enrolled=each)


def _names(people: list[Person]) -> list[str]:
    return [person.entries[0].name if person.entries else person.student for person in people]
