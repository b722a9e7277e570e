"""The way back: grades as Canvas or Moodle imports them, and feedback named for its return."""

import io
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass

from instructor.collecting.claims import Person
from instructor.collecting.roster import Roster
from instructor.collecting.sites import CANVAS, MOODLE
from instructor.tables import as_number, cell_text, column_key, csv_bytes, text_cell


@dataclass(frozen=True)
class Target:
    """The site's column that the grades go into."""

    site: str
    column: str
    out_of: float | None = None  # the site's maximum, if the roster gives it
    by_email: bool = False  # for Moodle's gradebook, which does not know an assignment's numbers


def target_of(day: str, roster: Roster, people: list[Person], column: str = "") -> Target | None:
    sites = [roster.site, *(person.site for person in people)]
    site = next((site for site in sites if site in (CANVAS, MOODLE)), "")
    if site == CANVAS:
        column = _canvas_column(day, roster, column)
        maximum = roster.points.get(column_key(column), "")
        return Target(site, column, as_number(maximum, f"The roster's maximum for {column}"))
    if site == MOODLE and roster.site == MOODLE:
        if not roster.people[0].account:
            return Target(site, column or day, by_email=True)
        maximum = roster.people[0].cells.get("maximum_grade", "")
        return Target(site, "Grade", as_number(maximum, "The roster's maximum grade"))
    return Target(site, "Grade") if site else None


def _canvas_column(day: str, roster: Roster, wanted: str) -> str:
    """An assignment's column is titled "Day 14 (5512)". Canvas asks what a new title stands for."""
    titles = {t: re.sub(r" \(\d+\)$", "", t) for t in roster.header if re.search(r" \(\d+\)$", t)}
    if wanted:
        found = [t for t in titles if wanted.casefold() in (t.casefold(), titles[t].casefold())]
    else:
        usual = rf"{day}(exercises|homework|assignment)?"
        found = [t for t in titles if re.fullmatch(usual, re.sub(r"\W", "", titles[t]), re.I)]
    if len(found) > 1:
        raise ValueError(f'The roster has several such assignments; give --column "{found[0]}".')
    return found[0] if found else wanted or day


def address_of(person: Person, target: Target, roster: Roster) -> dict[str, str]:
    """The cells by which the site knows a student; none, if their grade is not to be touched."""
    cells = person.enrolled.cells if person.enrolled and roster.site == target.site else {}
    standing = cells.get(column_key(target.column), "")
    if standing.upper() == "EX" or (standing and not person.entries):  # excused, or graded by hand
        return {}
    if target.by_email:
        columns = ["ID number", "Email address"]
        return {title: cells[column_key(title)] for title in columns} if cells else {}
    label = next((e.label for e in person.entries if e.label.site == target.site), None)
    if person.enrolled and cells:
        account, name = person.enrolled.account, person.enrolled.name
    elif label and label.account.isdigit():
        account, name = label.account, label.name
    else:
        return {}
    if target.site == MOODLE:
        modified = cells.get("last_modified_(grade)", "-")
        who = {"Identifier": f"Participant {account}", "Full name": text_cell(name)}
        return who | {"Last modified (grade)": modified}
    others = ["SIS User ID", "SIS Login ID", "Section"]  # Canvas wants these columns, even if empty
    who = {"Student": text_cell(name), "ID": account}
    return who | {title: text_cell(cell_text(cells.get(column_key(title), ""))) for title in others}


def scale(target: Target, possible: float, with_essays: float) -> float:
    """What to multiply a total by. A maximum that leaves room for the essays is the same scale."""
    return target.out_of / possible if target.out_of and target.out_of != with_essays else 1


def grades_file(
    target: Target, grades: list[tuple[dict[str, str], float]], possible: float
) -> bytes:
    """The grades, each with its address."""
    header = list(grades[0][0])
    rows = [[*address.values(), f"{round(grade, 2):g}"] for address, grade in grades]
    if target.site == CANVAS:
        maximum = f"{target.out_of or possible:g}"
        rows.insert(0, ["    Points Possible", *[""] * len(header[1:]), maximum])
    return csv_bytes([[*header, target.column], *rows])


def feedback_name(person: Person, day: str) -> str:
    """The name under which feedback goes back in bulk, or "" if any will do."""
    labels = sorted((e.label for e in person.entries), key=lambda label: -label.attempt)
    if name := next((label.feedback for label in labels if label.feedback), ""):
        return name
    for entry in person.entries:  # a repository, which the zip file can be unpacked over
        if not person.site and f"{entry.name}/{day}/exercises.py" in entry.sources:
            return f"{entry.name.removesuffix('.zip')}/feedback-{day}.txt"
    return ""


def feedback_zip(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            member = zipfile.ZipInfo(
                name
            )  # with no date, so that the same files give the same bytes
            member.external_attr = 0o644 << 16
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
    return content.getvalue()
