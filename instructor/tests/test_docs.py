"""The authors' checks on the manual."""

import re

import pytest

from course import LESSONS, ROOT

pytestmark = pytest.mark.authors

PAGES = [ROOT / "README.md", *ROOT.glob("*/README.md"), *ROOT.glob("docs/*.md")]
# Each text, by the file that its links start from.
TEXTS = {page: page.read_text("utf-8") for page in PAGES if not page.parent.name.startswith(".")}
TEXTS |= {lesson.notebook: lesson.prose() for lesson in LESSONS}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(TEXTS), ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", TEXTS[page]):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_has_jupyterlab_serve_the_whole_workbook():
    """Given only a notebook, it serves that one's folder, where no module can be paired with it."""
    commands = re.findall(r"(?m)^jupyter lab.*", TEXTS[ROOT / "README.md"])
    assert commands and all("--notebook-dir=. " in command for command in commands)


@pytest.mark.parametrize(("folder", "barred"), [("instructor", "tests"), ("tests", "benchmarks")])
def test_the_instructors_tools_and_the_tests_import_one_way(folder, barred):
    pattern = re.compile(rf"(?m)^\s*(from|import) {barred}\b")
    assert not [p for p in (ROOT / folder).rglob("*.py") if pattern.search(p.read_text("utf-8"))]
