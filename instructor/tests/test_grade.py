"""The grading command's own input, and grading twice."""

import io
import sys

import pytest

from instructor.grade import main
from instructor.tests.classroom import graded, hand_in


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["day14", "nowhere"], "is not a folder"),
        (["day14", "nobody"], "is empty"),
        (["day16", "class"], "invalid choice"),
        (["day14", "class", "--out", "class/ada.py"], "must name a .csv file"),
        (["day14", "class", "--roster", "nowhere.txt"], "nowhere.txt"),
        (["day14", "class", "--roster", "names.csv"], "one id on each line"),
        (["day14", "class", "--roster", "twice.csv"], "gives the id '1E+08' to both"),
        (["day14", "class", "--roster", "twice.csv", "--out", "twice.csv"], "is the roster"),
        (["day14", "class", "--roster", "class/ada.py"], "is empty; export it again"),
        (["day14", "class", "--roster", "open.csv"], "Row 2 of open.csv opens a quote"),
        (["day14", "cut.zip"], "download it again"),
        (["day14", "class", "--due", "Friday"], "write it as"),
        (["day14", "class", "--term", 'a"b'], "letters, digits"),
        (["day14", "class", "--jobs", "0"], "1 or more"),
        (["day14", "class", "--seconds", "nan"], "--seconds"),
    ],
)
def test_bad_arguments_are_refused_in_a_sentence(tmp_path, monkeypatch, capsys, arguments, words):
    monkeypatch.chdir(tmp_path)
    hand_in(tmp_path, {"class/ada.py": "", "nobody/.DS_Store": "", "names.csv": "s1,Ada"})
    hand_in(tmp_path, {"twice.csv": "Name,Student ID\nAda,1E+08\nBob,1E+08", "cut.zip": "PK"})
    hand_in(tmp_path, {"open.csv": 'id,name\ns1,"Ada\ns2,Bob\n'})
    with pytest.raises(SystemExit):
        main(arguments)
    assert words in capsys.readouterr().err and not (tmp_path / "grades.csv").exists()


def test_a_gradebook_or_feedback_that_was_edited_is_kept(tmp_path):
    graded(tmp_path, "day14", {"ada.py": ""})
    graded(tmp_path, "day14", {})
    assert not list(tmp_path.glob("*.old*"))
    hand_in(tmp_path, {"grades-day14/feedback/ada.txt": "my comments"})
    assert graded(tmp_path, "day14", {}).feedback("ada") == "my comments"  # nothing has changed
    hand_in(tmp_path, {"grades.csv": "my marks"})
    assert "has no code" in graded(tmp_path, "day14", {"ada.py": "#"}).feedback("ada")
    assert (tmp_path / "grades.old1.csv").read_text() == "my marks"
    assert (tmp_path / "grades-day14.old1/feedback/ada.txt").read_text() == "my comments"


def test_a_roster_that_is_not_unicode_is_refused(tmp_path, capsys):
    hand_in(tmp_path, {"roster.txt": "Zoë\n".encode("cp1252")})
    with pytest.raises(SystemExit):
        graded(tmp_path, "day14", {"Zoë.py": ""}, f"--roster={tmp_path / 'roster.txt'}")
    assert "is not UTF-8 text" in capsys.readouterr().err


def test_those_who_are_not_on_the_roster_are_named(tmp_path, capsys):
    hand_in(tmp_path, {"roster.txt": "ADA\r\nbob\r\n".encode("utf-16")})
    files = {"ada.py": "", "eve.py": ""}
    grades = graded(tmp_path, "day14", files, f"--roster={tmp_path / 'roster.txt'}")
    assert list(grades.rows) == ["ada", "bob", "eve"]
    assert "not on the roster: 'eve'\n" in capsys.readouterr().out


def test_a_name_that_the_terminal_cannot_show_stops_nothing(tmp_path, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    hand_in(tmp_path, {"roster.txt": "ada"})
    grades = graded(tmp_path, "day14", {"Łucja.py": ""}, f"--roster={tmp_path / 'roster.txt'}")
    assert list(grades.rows) == ["ada", "Łucja"] and b"\\u0141ucja" in terminal.buffer.getvalue()


def test_the_graders_own_files_are_not_taken_for_students(tmp_path):
    hand_in(tmp_path, {"ada.py": ""})
    for day in "day14", "day15", "day14":
        main([day, str(tmp_path), "--out", str(tmp_path / "grades.csv")])
    assert len((tmp_path / "grades.csv").read_text().splitlines()) == 2
