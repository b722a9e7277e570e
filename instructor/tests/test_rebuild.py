"""The rebuild command, on a one-lesson course of its own."""

import subprocess

import nbformat
import pytest

import course
from instructor import rebuild

SOURCE = "# %% [markdown]\n# A lesson.\n\n# %%\nprint(6 * 7, flush=True)\nprint('done')\n"


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    lesson = course.Lesson("day99", "sums")
    monkeypatch.setattr(course, "ROOT", tmp_path)
    monkeypatch.setattr(rebuild, "ROOT", tmp_path)
    monkeypatch.setattr(rebuild, "LESSONS", [lesson])
    lesson.module.parent.mkdir()
    lesson.expected.parent.mkdir(parents=True)
    lesson.module.write_text(SOURCE)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    rebuild.main(["day99"])
    return lesson


def test_a_rebuild_with_no_change_gives_the_same_bytes(lesson):
    assert lesson.expected.read_text().startswith("42\ndone\n")
    first = lesson.notebook.read_bytes()
    rebuild.main(["day99.sums"])
    assert lesson.notebook.read_bytes() == first


def test_only_text_that_is_nowhere_else_stops_a_rebuild(lesson):
    lesson.module.write_text(SOURCE.replace("6 * 7", "6 * 8"))
    assert not rebuild.has_own_edits(lesson)

    notebook = nbformat.read(lesson.notebook, as_version=4)
    notebook.cells[0].source = "A better lesson."
    nbformat.write(notebook, lesson.notebook)
    with pytest.raises(SystemExit, match=r"uncommitted edits in .*sums\.ipynb"):
        rebuild.main(["day99"])
    assert "A better lesson." in lesson.notebook.read_text()

    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in ["add", "-A"], ["commit", "--no-gpg-sign", "-qm", "Edit"]:
        subprocess.run([*git, *command], cwd=course.ROOT, check=True)
    assert not rebuild.has_own_edits(lesson)
