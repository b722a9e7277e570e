"""What every test shares, the notebooks and doctests included."""

import os
import tempfile

import pytest

from course import LESSONS, YOUR_TURN


def pytest_configure(config):
    # On a new machine the first import announces a font cache, which no lesson should print.
    import matplotlib.font_manager  # noqa: F401

    figures = tempfile.TemporaryDirectory()
    config.add_cleanup(figures.cleanup)
    os.environ.update(WORKBOOK_FIGURES=figures.name, CAUSALKIT_PROGRESS="0")


def pytest_ignore_collect(collection_path):
    if collection_path.suffix == ".ipynb":  # any other notebook is the student's own
        return (
            collection_path.resolve() not in {each.notebook.resolve() for each in LESSONS} or None
        )


def pytest_collection_modifyitems(items):
    """Leave out a student's "Try it", and do not judge the cells that they have added above it."""
    for item in [item for item in items if hasattr(item, "cell")]:
        cells = item.parent.nb.cells
        above = cells[: [cell is item.cell for cell in cells].index(True)]
        if any(cell.cell_type == "markdown" and YOUR_TURN in cell.source for cell in above):
            items.remove(item)
        elif not item.cell.get("id", "cell-").startswith("cell-"):
            item.add_marker(pytest.mark.xfail(reason="a cell of your own"))


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):  # a notebook: its HTML outputs are pictures
        collector.skip_compare += ("text/html",)


@pytest.fixture(autouse=True)
def doctests_write_to_a_scratch_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
