"""Whose each file is, and what is read from it. No student's code runs here."""

import pytest

from instructor.cells import as_text, read_cells
from instructor.submissions import read_class
from instructor.tests.classroom import hand_in, zipped


def work(student_id=""):
    return f'STUDENT_ID = "{student_id}"\ndef unroll_loop(*args): return 1\n'


def read(folder, files, roster=()):
    hand_in(folder, files)
    return {each.student: each for each in read_class(folder, "day14", roster)}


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
        ({"king_7_81_s12.py": "", "s12-1.py": ""}, ["s1", "s12"], ["s1", "s12"]),
        ({"Ada King.py": "s12"}, ["s12"], ["s12"]),
        ({"O'Neil (1).py": "o'neil"}, [], ["o'neil"]),
        ({"king_s12.py": "s12", "s13.py": "s12"}, [], ["s12", "s13"]),
        # In doubt, the name stands: two students never share a row.
        ({"Ada King.py": "s12"}, [], ["Ada King"]),
        ({"work.py": "s12", "work (1).py": "s13"}, [], ["work", "work (1)"]),
        ({"ada_king.py": "ada", "ada_byron.py": "ada"}, [], ["ada_byron", "ada_king"]),
        ({"ada.py": "", "ada_king.py": "ada"}, [], ["ada", "ada_king"]),
        ({"s12.py": "s12", "exercises.py": "s12"}, [], ["exercises", "s12"]),
        ({"s12.py": "s12", "Ada King.py": "s12"}, ["s12"], ["Ada King", "s12"]),
        ({"s13.py": "s12"}, ["s12", "s13"], ["s12", "s13"]),
        ({"s12_s13.py": ""}, ["s12", "s13"], ["s12", "s12_s13", "s13"]),
    ],
)
def test_each_student_gets_one_row_and_every_file_is_in_one(tmp_path, ids, roster, students):
    files = {name: f"{work(ids[name])}file = {name!r}" for name in ids}
    found = read(tmp_path, files, roster)
    assert list(found) == students
    assert sorted(name for each in found.values() for name in each.files) == sorted(ids)


def test_a_change_of_name_is_noted(tmp_path):
    assert read(tmp_path, {"s12 (1).py": work("s12")})["s12"].notes == ["handed in as 's12 (1)'"]


def test_litter_is_nobodys_work(tmp_path):
    litter = ["._ada.py", "__MACOSX/ada.py", "~$notes.docx", ".ipynb_checkpoints/ada.ipynb"]
    assert list(read(tmp_path, dict.fromkeys(["ada.py", *litter], work()))) == ["ada"]


@pytest.mark.parametrize("name", ["ada.zip", "ada.ZIP", "ada/upload.zip"])
def test_a_zip_file_is_read_like_a_folder(tmp_path, name):
    others = ["__MACOSX/day14/exercises.py", "venv/site-packages/day14/exercises.py"]
    inside = {"book/day14/exercises.py": work(), **dict.fromkeys(others, work("other"))}
    ada = read(tmp_path, {name: zipped(inside)})["ada"]
    assert (list(ada.files), ada.notes) == ([f"{name}/book/day14/exercises.py"], [])


def test_a_damaged_file_in_a_zip_file_is_named(tmp_path):
    damaged = zipped({"day14/exercises.py": work()}).replace(b"return 1", b"return 2")
    [note] = read(tmp_path, {"ada.zip": damaged})["ada"].notes
    assert "ada.zip/day14/exercises.py cannot be read" in note


def test_a_class_that_is_still_packed_is_not_taken_for_one_student(tmp_path):
    download = zipped({f"{name}.py": work(name) for name in ("s1", "s2", "s3")})
    with pytest.raises(ValueError, match="the work of 3 students"):
        read(tmp_path, {"download.zip": download})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_writing_survives_each_form_of_unicode(encoding):
    assert as_text("Zoë’s café\r\n".encode(encoding)) == "Zoë’s café\n"


def test_cells_are_cut_at_markers_but_never_inside_a_statement():
    old_try = '"""\n# %%\ndef unroll_loop(): pass\ndef delivery_dag(): pass\n"""\n'
    cells = read_cells(f"x = 1\n# %%\n{old_try}# In[3]:\ny = 2\n", "day14")
    assert [cell.first_line for cell in cells] == [1, 2, 8]
