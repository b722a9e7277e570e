"""Who is in the class: a list of ids, or a course site's export."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from instructor.collecting.sites import CANVAS, GITHUB, MOODLE
from instructor.tables import cell_text, column_key, read_table, read_text
from workbook.exercises.own import tidy_id

# The columns that can hold a student's id, best first.
ID_COLUMNS = [
    "sis_user_id",
    "id_number",
    "username",  # Blackboard names its files by it
    "student_id",
    "sid",
    "roster_identifier",
    "identifier",
    "id",
    "sis_login_id",
]
# The column that ties a row to the site's download. It is no student id.
ACCOUNT_COLUMNS = {CANVAS: "id", MOODLE: "identifier", GITHUB: "github_username"}


@dataclass(frozen=True)
class Enrolled:
    id: str  # empty if the export has none for them
    name: str = ""
    account: str = ""  # on the roster's site
    aliases: frozenset[str] = frozenset()  # their other ids, such as a login, tidied
    cells: dict[str, str] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Roster:
    people: list[Enrolled] = field(default_factory=list)
    site: str = ""
    header: list[str] = field(default_factory=list)
    points: dict[str, str] = field(default_factory=dict)  # Canvas's row of "Points Possible"

    def with_id(self, student_id: str) -> Enrolled | None:
        wanted = tidy_id(student_id)
        found = [each for each in self.people if wanted and wanted == tidy_id(each.id)]
        found = found or [each for each in self.people if wanted in each.aliases]
        return found[0] if len(found) == 1 else None

    def called(self, name: str) -> list[Enrolled]:
        """Those with this full name, whichever end of it the family name is at."""
        wanted, found = _letters(name), []
        for each in self.people:
            first, _, last = each.name.rpartition("," if "," in each.name else " ")
            if wanted and wanted in (_letters(first + last), _letters(last + first)):
                found.append(each)
        return found


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", tidy_id(name))


def read_roster(path: Path) -> Roster:
    table = read_table(path, lambda keys: bool(keys.intersection(ID_COLUMNS)))
    if not table:
        return Roster([*{tidy_id(each): Enrolled(each) for each in _listed_ids(path)}.values()])
    site, rows = _site_of({*map(column_key, table.header)}), list(table.rows.values())
    points = next((row for row in rows if "Points Possible" in row.values()), {})
    if site == CANVAS:  # it has rows about the assignments, and a student of its own for previews
        rows = [row for row in rows if row["id"] and row.get("student") != "Student, Test"]
    everyone = dict.fromkeys(_enrolled(row, site) for row in rows)
    people = [each for each in everyone if each.id or each.account or (site and each.aliases)]
    if not people:
        raise ValueError(f"{path} has a header, but nobody with an id below it.")
    ids: dict[str, Enrolled] = {}
    for each in people:
        if each.id and (other := ids.setdefault(tidy_id(each.id), each)) != each:
            raise ValueError(
                f"{path} gives the id {each.id!r} to both {other.name!r} and {each.name!r}. If a "
                "spreadsheet has shortened the ids, use the site's export as it came."
            )
    return Roster(people, site, table.header, points)


def _listed_ids(path: Path) -> list[str]:
    ids = [line.strip() for line in read_text(path).split("\n") if line.strip()]
    if not ids:
        raise ValueError(f"{path} is empty; export it again, or leave out --roster.")
    for each in ids:
        if not each.isprintable() or "," in each or ";" in each:
            raise ValueError(
                f"{path} must have one id on each line, and not {each[:40]!r}; or else be a "
                'course site\'s export in English, or a table with a column called "Student ID".'
            )
    return ids


def _site_of(columns: set[str]) -> str:
    if "id" in columns and columns & {"sis_user_id", "sis_login_id"}:
        return CANVAS
    if "github_username" in columns:
        return GITHUB
    worksheet = {"identifier", "grade"} <= columns
    return MOODLE if worksheet or {"id_number", "email_address"} <= columns else ""


def _enrolled(row: dict[str, str], site: str) -> Enrolled:
    def first(*columns: str) -> str:
        cell = next((cell_text(row[column]) for column in columns if row.get(column)), "")
        return re.sub(r"^(\d+)\.0$", r"\1", cell)  # as pandas saves a column with a gap in it

    account_column = ACCOUNT_COLUMNS.get(site, "")
    account = first(account_column)
    if site == MOODLE:
        account = re.sub(r"\D", "", account)  # "Participant 657700"
    ids = [first(column) for column in ID_COLUMNS if column != account_column]
    ids = [each for each in ids if each]
    others = [*ids, first("email_address", "email"), account if site != MOODLE else ""]
    aliases = {tidy_id(part) for each in others for part in (each, each.partition("@")[0])}
    parts = first("first_name", "firstname"), first("last_name", "lastname", "surname")
    name = first("student", "full_name", "name") or " ".join(parts).strip()
    return Enrolled(ids[0] if ids else "", name, account, frozenset(aliases - {""}), row)
