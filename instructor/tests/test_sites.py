"""From each course site's download to the files that go back to it."""

import re
import zipfile
from dataclasses import replace

import pytest

from instructor.blanks import as_notebook
from instructor.collecting.downloads import read_download
from instructor.collecting.owners import identify
from instructor.collecting.roster import Roster, read_roster
from instructor.collecting.sites import as_time
from instructor.collecting.submissions import check_ids, submission_of, with_typed_id
from instructor.reporting.gradebook import possible
from instructor.sheets import blank_module
from instructor.tests.classroom import graded, hand_in, read_csv, typed_in, zipped
from instructor.tests.sites import (
    ADA,
    BEN,
    CAI,
    CLASS,
    DEE,
    NAMES,
    blackboard,
    canvas,
    download,
    export,
    moodle,
)
from workbook.exercises import DAYS

DAY, OWN = "day14", "find_missing_arrows"
FULL = possible(DAY)


def stub(student_id, mark=""):
    return f'STUDENT_ID = "{student_id}"\ndef unroll_loop(*args): return "{mark}"\n'


def people(folder, files, roster=""):
    """Who is who, with nobody's code run."""
    hand_in(folder, {"download.zip": zipped(files), "roster.csv": roster})
    listed = read_roster(folder / "roster.csv") if roster else Roster()
    found = identify(read_download(folder / "download.zip", DAY), listed)
    return {person.student: person for person in found}


def with_roster(folder, text):
    hand_in(folder, {"roster.csv": text})
    return f"--roster={folder / 'roster.csv'}"


def returned(grades):
    with zipfile.ZipFile(grades.reports / "feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize("site", NAMES)
def test_a_typed_own_case_gets_full_points_with_no_roster(tmp_path, site):
    files = download(site, {student: typed_in(DAY, student.id) for student in (ADA, BEN)})
    grades = graded(tmp_path, DAY, files, download="submissions.zip")
    found = {student: (grades.total(student), grades.notes(student)) for student in grades.rows}
    assert found == {ADA.id: (FULL, ""), BEN.id: (FULL, "")}
    assert (
        {
            "canvas": "kingada_44101_998810_feedback.txt",
            "moodle": "Ada King_657701_assignsubmission_file/feedback.txt",
            "github": "causal-hw-kingada/feedback-day14.txt",
        }.get(site, "s1001.txt")
    ) == next(name for name, text in returned(grades).items() if text.startswith(ADA.id))


@pytest.mark.parametrize("site", [*NAMES, "moodle gradebook"])
def test_the_sites_export_says_who_is_who_whatever_they_typed(tmp_path, site):
    work = {ADA: stub(ADA.id), BEN: stub(""), CAI: stub(ADA.id)}
    files = {
        n.replace(f"{CAI.id}.py", f"{ADA.id}.py"): t
        for n, t in download(site.split()[0], work).items()
    }
    found = people(tmp_path, files, export(site))
    assert list(found) == [student.id for student in CLASS]
    assert [bool(person.entries) for person in found.values()] == [True, True, True, False]
    assert [bool(person.mistyped) for person in found.values()] == [False, False, True, False]


@pytest.mark.parametrize("site", NAMES)
def test_an_unpacked_download_reads_as_its_zip_file_does(tmp_path, site):
    files = download(site, {student: stub(student.id) for student in CLASS})
    hand_in(tmp_path / "unpacked", files)
    found = identify(read_download(tmp_path / "unpacked", DAY), Roster())
    assert (
        [person.student for person in found] == [*people(tmp_path, files)] == [s.id for s in CLASS]
    )


@pytest.mark.parametrize(
    "names",
    [
        [canvas(ADA, "s1001.py"), canvas(ADA, "s1001.ipynb", upload=1), "kingada_44101_text.html"],
        ["anon_aB3xQ_998800_exercises.py", "anon_aB3xQ_998801_exercises.ipynb"],
        [moodle(ADA, "a.py"), "Ada King_657701_assignsubmission_onlinetext/onlinetext.html"],
        [
            "Ada King_657701_assignsubmission_file_/a.py",
            "Ada King_657701_assignsubmission_file_b.py",
        ],
        [blackboard(ADA, "a.py"), blackboard(ADA, ""), blackboard(ADA, "a.py", 11)],
    ],
)
def test_all_that_one_account_handed_in_is_one_persons(tmp_path, names):
    assert list(people(tmp_path, dict.fromkeys(names, stub(ADA.id)))) == [ADA.id]


def test_a_students_zip_file_is_read_inside_the_sites(tmp_path):
    files = {canvas(ADA, "work.zip"): zipped({"book/day14/exercises.py": stub(ADA.id)})}
    assert list(people(tmp_path, files)) == [ADA.id]


def test_a_receipt_settles_a_username_with_an_underscore(tmp_path):
    prefix = "Day_14_a_king_attempt_2027-01-10-10-00-00"
    files = {f"{prefix}.txt": "Name: Ada King (a_king)\n", f"{prefix}_work.py": stub("")}
    assert list(people(tmp_path, files)) == ["a_king"]


def test_each_member_of_a_gradescope_group_has_a_row_and_keeps_their_leading_zero(tmp_path):
    metadata = "submission_1:\n  :submitters:\n  - :sid: 012\n  - :sid: '013'\n"
    files = {"submission_metadata.yml": metadata, "submission_1/a.py": stub("012")}
    assert list(people(tmp_path, files)) == ["012", "013"]
    with pytest.raises(ValueError, match="export the submissions again"):
        people(tmp_path, files | {"submission_metadata.yml": "submission_1: ["})


@pytest.fixture(scope="module")
def copied(tmp_path_factory):
    """Cai hands in Ben's file as it is, on Canvas; graded with no roster, ids, and Canvas's."""

    def grade(roster):
        folder, bens = tmp_path_factory.mktemp("copied"), typed_in(DAY, BEN.id)
        files = {canvas(BEN, "s1003.py"): bens, canvas(CAI, "s1003.py", "LATE_"): bens}
        return graded(folder, DAY, files, *([with_roster(folder, roster)] if roster else []))

    return {"none": grade(""), "ids": grade("s1003\ns1010"), "canvas": grade(export("canvas"))}


def test_a_copiers_own_case_fails_where_their_id_is_known(copied):
    grades = copied["canvas"]
    assert (grades.total(BEN.id), grades.notes(BEN.id)) == (FULL, "")
    assert grades.rows[CAI.id][OWN] == "0" and "mismatch" in grades.notes(CAI.id)
    assert f"identical code to '{BEN.id}'" in grades.rows[CAI.id]["notes"]


@pytest.mark.parametrize("roster", ["none", "ids"])
def test_where_it_is_not_known_both_are_flagged_and_neither_loses_points(copied, roster):
    grades = copied[roster]
    for student in "leeben 44103", "ruizcai 44110":
        assert grades.total(student) == FULL and "copied, or mistyped?" in grades.notes(student)
    assert BEN.id not in grades.rows  # a row of zeros would say that nothing was handed in


@pytest.mark.parametrize("roster", ["none", "ids", "canvas"])
def test_feedback_holds_nothing_about_anyone_else(copied, roster):
    bens, cais = returned(copied[roster]).values()
    assert not re.search("cai|ruiz|1010|44110|identical", bens, re.I)
    assert not re.search("ben|lee|1003|44103|identical", cais, re.I)


@pytest.mark.parametrize("site", ["canvas", "moodle", "github"])
def test_a_mistyped_id_makes_no_two_people_one(tmp_path, site):
    found = people(tmp_path, download(site, {BEN: stub(BEN.id), CAI: stub(BEN.id)}))
    assert [len(person.entries) for person in found.values()] == [1, 1]
    assert sum(bool(person.notes) for person in found.values()) == 1 + (site == "github")


def test_an_account_that_is_not_on_the_roster_cannot_take_an_absent_students_row(tmp_path):
    found = people(tmp_path, {canvas(DEE, "s1001.py"): stub(ADA.id)}, export("canvas", [ADA]))
    assert found[ADA.id].entries == [] and found["shahdee 44112"].enrolled is None


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(",", ";"),
        lambda text: f"Exported on Monday\n\n{text}{text}".replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("44101", "44101.0").replace("SIS User ID", "sis_user_id"),
    ],
    ids=["semicolons", "titled and pasted twice", "through pandas"],
)
def test_a_roster_survives_being_saved_again(tmp_path, change):
    found = people(tmp_path, download("canvas", {ADA: stub("")}), change(export("canvas")))
    assert found[ADA.id].entries and {student.id for student in CLASS} <= found.keys()


def test_namesakes_are_told_apart_by_their_ids_or_stop_the_grading(tmp_path):
    other = replace(ADA, number=2)
    roster = export("moodle gradebook", [ADA, other])
    found = people(tmp_path, download("moodle", {ADA: stub(ADA.id), other: stub(other.id)}), roster)
    assert list(found) == [ADA.id, other.id]
    for typed in "", ADA.id:
        with pytest.raises(ValueError, match="Cannot tell who handed in"):
            people(tmp_path, download("moodle", {ADA: stub(ADA.id), other: stub(typed)}), roster)


def test_any_of_a_students_ids_on_the_roster_draws_their_own_case(tmp_path):
    ada = people(tmp_path, download("canvas", {ADA: stub("KingAda")}), export("canvas"))[ADA.id]
    assert (ada.case_id, ada.mistyped) == ("KingAda", [])


def test_a_class_that_was_given_other_ids_than_the_site_knows_stops_the_grading(tmp_path):
    found = people(tmp_path, download("blackboard", {s: stub(f"x{s.number}") for s in CLASS}))
    with pytest.raises(ValueError, match="--typed-ids"):
        check_ids([*found.values()])
    assert with_typed_id(found[ADA.id]).case_id == "x1"


@pytest.mark.parametrize(
    ("policy", "marks", "late"),
    [("last", "b", True), ("on-time", "a", False), ("best", "ab", True)],
)
@pytest.mark.parametrize("site", ["canvas", "blackboard"])
def test_which_attempt_counts(tmp_path, site, policy, marks, late):
    names = {
        "canvas": [canvas(ADA, "s1001.py"), canvas(ADA, "s1001-1.py", "LATE_", upload=5)],
        "blackboard": [blackboard(ADA, "s1001.py", 10), blackboard(ADA, "s1001.py", 12)],
    }[site]
    files = {name: stub(ADA.id, mark) for name, mark in zip(names, "ab", strict=True)}
    ada = submission_of(people(tmp_path, files)[ADA.id], policy, as_time("2027-01-11 00:00"))
    assert "".join(sorted(cells[0].code[-3] for cells in ada.programs)) == marks
    assert (ada.late, ada.attempts) == (late, 2)


def test_an_attempt_with_no_code_in_it_displaces_none(tmp_path):
    files = {blackboard(ADA, "a.py"): stub(ADA.id), blackboard(ADA, "note.pdf", 12): "%PDF"}
    ada = submission_of(people(tmp_path, files)[ADA.id])
    assert len(ada.programs) == 1 and "an earlier attempt counts" in ada.person.notes[0]


@pytest.mark.parametrize(("site", "attempts"), [("gradescope", 2), ("moodle", 1)])
def test_lateness_comes_from_the_metadata_or_the_worksheet(tmp_path, site, attempts):
    found = people(tmp_path, download(site, {ADA: stub(""), BEN: stub("")}), export(site))
    due = as_time("2027-01-10 18:30 UTC")
    ada, ben = (submission_of(found[student.id], due=due) for student in (ADA, BEN))
    assert (ada.late, ben.late, ben.attempts) == (False, True, attempts)


def test_canvas_gets_its_own_columns_and_only_the_assignments(copied):
    grades = copied["canvas"]
    points, *rows = read_csv(grades.reports / "canvas.csv")
    assert [*points] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Day 14 (55)"]
    assert (points["Student"].strip(), points["Day 14 (55)"]) == ("Points Possible", "25")
    factor = 1 if sum(exercise.points for exercise in DAYS[DAY]) == 25 else 25 / FULL
    assert {row["ID"]: float(row["Day 14 (55)"]) for row in rows} == {
        str(44100 + s.number): round(grades.total(s.id) * factor, 2) for s in CLASS
    }
    assert [grades.rows[s.id]["late"] for s in CLASS] == ["", "no", "yes", ""]


def test_with_no_roster_the_download_has_what_canvas_needs(copied):
    rows = read_csv(copied["none"].reports / "canvas.csv")
    assert [(row["ID"], float(row[DAY])) for row in rows] == [
        ("", FULL),
        ("44103", FULL),
        ("44110", FULL),
    ]


def test_a_grade_or_an_excuse_that_canvas_has_is_not_overwritten_with_a_zero(tmp_path):
    roster = export("canvas").replace("leeben,A,7.00,", "leeben,A,7.00,EX")
    roster = roster.replace("ruizcai,A,7.00,", "ruizcai,A,7.00,18.00")
    grades = graded(tmp_path, DAY, {canvas(ADA, "a.py"): ""}, with_roster(tmp_path, roster))
    assert [row["ID"] for row in read_csv(grades.reports / "canvas.csv")] == ["", "44101", "44112"]


def test_moodle_gets_its_worksheet_on_its_own_scale(tmp_path):
    files = {
        moodle(ADA, "a.ipynb"): as_notebook(typed_in(DAY, ADA.id)),
        moodle(BEN, "b.py"): blank_module(DAY),
    }
    grades = graded(tmp_path, DAY, files, with_roster(tmp_path, export("moodle", [ADA, BEN])))
    assert read_csv(grades.reports / "moodle.csv") == [
        {
            "Identifier": f"Participant {n}",
            "Full name": name,
            "Last modified (grade)": "-",
            "Grade": grade,
        }
        for n, name, grade in [(657701, "Ada King", "100"), (657703, "Ben Lee", "0")]
    ]


def test_a_name_like_a_formula_stays_text_in_every_table(tmp_path):
    roster = export("moodle", [ADA]).replace("Ada King", "=1+1")
    grades = graded(tmp_path, DAY, {moodle(ADA, "a.py"): ""}, with_roster(tmp_path, roster))
    assert (
        grades.rows[ADA.id]["name"]
        == read_csv(grades.reports / "moodle.csv")[0]["Full name"]
        == "'=1+1"
    )
