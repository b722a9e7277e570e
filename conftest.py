"""What every test shares, the notebooks and doctests included."""

import os
import tempfile

import pytest


def pytest_configure(config):
    # On a new machine the first import announces a font cache, which no lesson should print.
    import matplotlib.font_manager  # noqa: F401

    figures = tempfile.TemporaryDirectory()
    config.add_cleanup(figures.cleanup)
    os.environ.update(WORKBOOK_FIGURES=figures.name, CAUSALKIT_PROGRESS="0")


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):  # a notebook: its HTML outputs are pictures
        collector.skip_compare += ("text/html",)


@pytest.fixture(autouse=True)
def doctests_write_to_a_scratch_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
