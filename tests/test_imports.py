"""Imports run one way, and each part loads only what it needs."""

import ast
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

ROOT = Path(__file__).parents[1]

BASICS = [
    f"causalkit.{name}"
    for name in ("_columns", "_encoding", "_errors", "_names", "_progress", "_threads")
] + ["causalkit._files", "causalkit.learner", "causalkit.pictures"]
GRAPHS = ["causalkit.dags", "causalkit._graphs", "causalkit._drawing"]
ESTIMATORS = ["causalkit.effects"]
DATA = ["causalkit.data", "causalkit.northmart", "causalkit._tables"]
VALIDATION = ["causalkit.validation", "causalkit._independence"]
REPORT = ["causalkit.report", "causalkit.__main__"]
CAUSALKIT = BASICS + GRAPHS + ESTIMATORS + DATA + VALIDATION + REPORT

# Each part, and what it may import besides itself.
LAYERS = [
    (BASICS, []),
    (GRAPHS, BASICS),
    (ESTIMATORS, BASICS),
    (DATA, BASICS + GRAPHS),
    (VALIDATION, BASICS + GRAPHS),
    (REPORT, CAUSALKIT),
    (["workbook"], CAUSALKIT),
    (["day14", "day15"], [*CAUSALKIT, "workbook"]),
]
OURS = ["causalkit", "workbook", "day14", "day15", "instructor", "tests", "benchmarks"]


def within(module, parts):
    return any(f"{module}.".startswith(f"{part}.") for part in parts)


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.authors
def test_imports_run_one_way():
    paths = [path for package in OURS[:4] for path in (ROOT / package).rglob("*.py")]
    paths.remove(ROOT / "causalkit" / "__init__.py")
    faults = []
    for path in paths:
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        (allowed,) = [part + below for part, below in LAYERS if within(module, part)]
        ours = [name for name in imports(path) if within(name, OURS)]
        faults += [f"{module} imports {name}" for name in ours if not within(name, allowed)]
    assert faults == []


HEAVY = {"numpy", "polars", "pandas", "scipy", "matplotlib", "pygraphviz", "sklearn", "statsmodels"}


@pytest.mark.parametrize(
    ("module", "needs"),
    [
        ("causalkit.dags", set()),
        ("causalkit.data", {"numpy", "polars"}),
        ("causalkit.effects", {"numpy", "polars", "scipy"}),
        ("causalkit.validation", {"numpy", "polars", "scipy"}),
    ],
)
def test_importing_loads_no_library_before_it_is_needed(module, needs):
    command = [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert HEAVY.intersection(loaded) <= needs


def modules(package):
    """Each module of a package by name, with its file."""
    paths = (ROOT / package).rglob("*.py")
    names = ((".".join(path.relative_to(ROOT).with_suffix("").parts), path) for path in paths)
    return {name.removesuffix(".__init__"): path for name, path in names}


@pytest.mark.authors
def test_causalkit_has_no_circle_of_imports():
    known, g = modules("causalkit"), nx.DiGraph()
    for module, path in known.items():
        for name in imports(path):
            source = name if name in known else name.rpartition(".")[0]
            g.add_edges_from([(module, source)] if source in known else [])
    assert g.number_of_edges() > 100 and list(nx.simple_cycles(g)) == []


@pytest.mark.authors
@pytest.mark.parametrize(
    ("package", "barred"), [("tests", ["benchmarks"]), ("instructor", ["tests", "benchmarks"])]
)
def test_tests_and_tools_do_not_lean_on_what_checks_them(package, barred):
    found = [name for path in modules(package).values() for name in imports(path)]
    assert [name for name in found if within(name, barred)] == []
