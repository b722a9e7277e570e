"""Whose each file is, and what is read from it. No student's code runs here."""

import pytest

from instructor.cells import as_text, read_cells
from instructor.collecting.downloads import read_download
from instructor.collecting.owners import identify
from instructor.collecting.roster import Enrolled, Roster
from instructor.tests.classroom import hand_in, zipped


def work(student_id=""):
    return f'STUDENT_ID = "{student_id}"\ndef unroll_loop(*args): return 1\n'


def read(folder, files, roster=()):
    hand_in(folder, files)
    people = identify(read_download(folder, "day14"), Roster([*map(Enrolled, roster)]))
    return {person.student: person for person in people}


def files_of(person):
    return [path for entry in person.entries for path in entry.sources]


def faults_of(person):
    return [fault for entry in person.entries for fault in entry.faults]


@pytest.mark.parametrize(
    ("ids", "roster", "students"),
    [
        ({"s12.py": "", "S12.ipynb": "s12"}, [], ["S12"]),
        ({"s12.py": "", "S12 (1).py": "s12", "s12 - Copy.py": "s12"}, [], ["s12"]),
        ({"s12.py": "s12", "s12-Copy1.ipynb": "s12", "s12_final_v2.py": "s12"}, [], ["s12"]),
        ({"s12.py.txt": "", "s13.ipynb.json": "", "s14.txt": ""}, [], ["s12", "s13", "s14"]),
        ({"ada.king.py": "", "ada.byron/x.py": ""}, [], ["ada.byron", "ada.king"]),
        ({"day14_exercises_s12.py": "s12", "king_7_81_s13.py": "s13"}, [], ["s12", "s13"]),
        ({"exercises.py": "s12", "exercises (1).py": "s13"}, [], ["s12", "s13"]),
        ({"king_7_81_s12.py": "", "s1-1.py": ""}, ["s1", "s12"], ["s1", "s12"]),
        ({"Ada King.py": "s12"}, ["s12"], ["s12"]),
        ({"O'Neil (1).py": "o'neil"}, [], ["o'neil"]),
        ({"king_s12.py": "s12", "s13.py": "s12"}, [], ["s12", "s13"]),
        ({"Ada King.py": "s12", "kingada/day14/exercises.py": "s13"}, [], ["s12", "s13"]),
        ({"work.py": "s12", "work (1).py": "s13"}, [], ["s12", "s13"]),
        ({"s12_2027_01_10.py": "s12", "s13_2027_01_10.py": "s13"}, [], ["s12", "s13"]),
        # In doubt, the name stands: two students never share a row.
        ({"s13.py": "s12"}, [], ["s13"]),
        ({"ada_king.py": "ada", "ada_byron.py": "ada"}, [], ["ada_byron", "ada_king"]),
        ({"ada.py": "", "ada_king.py": "ada"}, [], ["ada", "ada_king"]),
        ({"s12.py": "s12", "Ada King.py": "s12"}, ["s12"], ["Ada King", "s12"]),
        ({"s13.py": "s12"}, ["s12", "s13"], ["s12", "s13"]),
        ({"s12_s13.py": ""}, ["s12", "s13"], ["s12", "s12_s13", "s13"]),
    ],
)
def test_each_student_gets_one_row_and_every_file_is_in_one(tmp_path, ids, roster, students):
    files = {name: f"{work(ids[name])}file = {name!r}" for name in ids}
    found = read(tmp_path, files, roster)
    assert list(found) == students
    assert sorted(name for each in found.values() for name in files_of(each)) == sorted(ids)


@pytest.mark.parametrize(
    "ids",
    [
        {"s12.py": "s12", "exercises.py": "s12"},
        {"exercises.py": "s12", "exercises (1).py": "s12"},
        {"hw1.py": "s12", "hw1 (1).py": "s13"},
    ],
)
def test_files_that_may_be_one_persons_or_two_stop_the_grading(tmp_path, ids):
    with pytest.raises(ValueError, match="Cannot tell who handed in") as refusal:
        read(tmp_path, {name: work(ids[name]) for name in ids})
    assert all(name in str(refusal.value) for name in ids)


def test_litter_is_nobodys_work(tmp_path):
    litter = ["._ada.py", "__MACOSX/ada.py", "~$notes.docx", ".ipynb_checkpoints/ada.ipynb"]
    litter += ["classroom_roster.csv", "index.html"]
    assert list(read(tmp_path, dict.fromkeys(["ada.py", *litter], work()))) == ["ada"]


@pytest.mark.parametrize("name", ["ada.zip", "ada.ZIP", "ada/upload.zip"])
def test_a_zip_file_is_read_like_a_folder(tmp_path, name):
    others = ["__MACOSX/day14/exercises.py", "venv/site-packages/day14/exercises.py"]
    inside = {"book/day14/exercises.py": work(), **dict.fromkeys(others, work("other"))}
    ada = read(tmp_path, {name: zipped(inside)})["ada"]
    assert (files_of(ada), faults_of(ada)) == ([f"{name}/book/day14/exercises.py"], [])


def test_a_damaged_file_in_a_zip_file_is_named(tmp_path):
    damaged = zipped({"day14/exercises.py": work()}).replace(b"return 1", b"return 2")
    [note] = faults_of(read(tmp_path, {"ada.zip": damaged})["ada"])
    assert "ada.zip/day14/exercises.py cannot be read" in note


def test_a_class_that_is_still_packed_is_not_taken_for_one_student(tmp_path):
    download = zipped({f"{name}.py": work(name) for name in ("s1", "s2", "s3")})
    assert list(read(tmp_path, {"download.zip": download})) == ["s1", "s2", "s3"]
    with pytest.raises(ValueError, match="the work of 3 students"):
        read(tmp_path, {"s4.py": work("s4")})


@pytest.mark.parametrize("name", ["s12.py", "s12", "s12.zip"])
def test_one_students_file_or_workbook_is_a_download_too(tmp_path, name):
    book = {"day14/exercises.py": work("s12"), "README.md": "", "work/a.py": ""}
    hand_in(tmp_path, {"s12.py": work("s12"), "s12.zip": zipped(book)})
    hand_in(tmp_path / "s12", book)
    [person] = identify(read_download(tmp_path / name, "day14"), Roster())
    assert (person.student, len(files_of(person))) == ("s12", 1)


def test_a_file_past_the_limit_is_not_read(tmp_path):
    download = bytearray(zipped({"day14/exercises.py": work()}))
    size = download.index(b"PK\x01\x02") + 24  # as the zip file's directory states it
    download[size : size + 4] = (10**9).to_bytes(4, "little")
    [note] = faults_of(read(tmp_path, {"ada.zip": bytes(download)})["ada"])
    assert "is larger than 50 MB" in note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_writing_survives_each_form_of_unicode(encoding):
    assert as_text("Zoë’s café\r\n".encode(encoding)) == "Zoë’s café\n"


def test_cells_are_cut_at_markers_but_never_inside_a_statement():
    old_try = '"""\n# %%\ndef unroll_loop(): pass\ndef delivery_dag(): pass\n"""\n'
    cells = read_cells(f"x = 1\n# %%\n{old_try}# In[3]:\ny = 2\n", "day14")
    assert [cell.first_line for cell in cells] == [1, 2, 8]
