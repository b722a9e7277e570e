"""Imitations of what the course sites give: each one's download, and its export of the class."""

from dataclasses import dataclass

import yaml


@dataclass(frozen=True)
class Student:
    first: str
    last: str
    number: int

    @property
    def id(self):
        return f"s{1000 + self.number}"

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def login(self):
        return f"{self.last}{self.first}".lower()


ADA, BEN = Student("Ada", "King", 1), Student("Ben", "Lee", 3)
CAI, DEE = Student("Cai", "Ruiz", 10), Student("Dee", "Shah", 12)
CLASS = [ADA, BEN, CAI, DEE]


def canvas(student, file, late="", upload=0):
    upload += 998800 + 10 * student.number
    return f"{student.login}_{late}{44100 + student.number}_{upload}_{file}"


def moodle(student, file):
    return f"{student.name}_{657700 + student.number}_assignsubmission_file/{file}"


def blackboard(student, file, day=10):
    prefix = f"Day 14_{student.id}_attempt_2027-01-{day}-10-00-00"
    return f"{prefix}_{file}" if file else f"{prefix}.txt"


def gradescope(student, file):
    return f"assignment_77_export/submission_{2200100 + student.number}/{file}"


def github(student, file):
    return f"causal-hw-{student.login}/day14/exercises.py"


NAMES = {site.__name__: site for site in (canvas, moodle, blackboard, gradescope, github)}


def download(site, work):
    """The files for each student's module, with the receipts or metadata that come along."""
    files = {NAMES[site](student, f"{student.id}.py"): work[student] for student in work}
    if site == "blackboard":
        files |= {blackboard(s, ""): f"Name: {s.name} ({s.id})\nAssignment: Day 14\n" for s in work}
    if site == "gradescope":
        listed = {
            f"submission_{2200100 + s.number}": {
                ":submitters": [
                    {":name": s.name, ":sid": s.id, ":email": f"{s.login}@example.edu"}
                ],
                ":created_at": f"2027-01-{9 + s.number} 10:00:00.123456000 -08:00",
                ":history": [{":score": 0}] * (s == BEN),
            }
            for s in work
        }
        files["assignment_77_export/submission_metadata.yml"] = yaml.safe_dump(listed)
    if site == "github":
        files |= {f"causal-hw-{student.login}/README.md": "" for student in work}
    return files


def export(site, students=CLASS):
    header, row = {
        "canvas": (
            "Student,ID,SIS User ID,SIS Login ID,Section,Day 14 quiz (54),Day 14 (55),"
            "Current Score\n"
            ",,,,,,Manual Posting,\n"
            "    Points Possible,,,,,10.00,25.00,(read only)\n"
            '"Student, Test",49999,,f3a9,A,,,',
            '"{s.last}, {s.first}",{canvas},{s.id},{s.login},A,7.00,,70.00',
        ),
        "moodle": (
            "\ufeffIdentifier,Full name,ID number,Email address,Status,Grade,Maximum Grade,"
            "Grade can be changed,Last modified (submission),Last modified (grade),"
            "Feedback comments",
            "Participant {moodle},{s.name},{s.id},{s.login}@example.edu,"
            "Submitted for grading{late},"
            ',100.00,Yes,"Sunday, 10 January 2027, 10:00 AM",-,',
        ),
        "moodle gradebook": (
            "First name,Last name,ID number,Institution,Department,Email address,"
            "Course total (Real)",
            "{s.first},{s.last},{s.id},,,{s.login}@example.edu,-",
        ),
        "blackboard": (
            '"Last Name","First Name","Username","Student ID","Day 14 [Total Pts: 20 Score] |534"',
            '"{s.last}","{s.first}","{s.id}","{canvas}",""',
        ),
        "gradescope": (
            "First Name,Last Name,SID,Email",
            "{s.first},{s.last},{s.id},{s.login}@example.edu",
        ),
        "github": (
            '"identifier","github_username","github_id","name"',
            '"{s.id}","{s.login}","{canvas}","{s.name}"',
        ),
    }[site]
    rows = (
        row.format(
            s=s,
            canvas=44100 + s.number,
            moodle=657700 + s.number,
            late=" - 2 days late" * (s == BEN),
        )
        for s in students
    )
    return "\n".join([header, *rows, ""])
