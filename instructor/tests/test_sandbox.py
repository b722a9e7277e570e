"""The limits, on files of a few lines."""

import pickle
import sys

import psutil
import pytest

from instructor.cells import Cell
from instructor.sandbox import Limits, Sandbox
from workbook.exercises import PATIENCE

NO_ARGUMENTS = [pickle.dumps(())]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")


def run(sandbox, body):
    """What a function with this body gives, having checked that the next one is still called."""
    code = f"import os, subprocess, sys, time\ndef first():\n    {body}\ndef second(): return 2"
    calls = sandbox.run(
        "ada", [Cell("cell 1", code)], dict.fromkeys(["first", "second"], NO_ARGUMENTS)
    ).calls
    assert calls["second"][0].value == 2
    return calls["first"][0]


@pytest.fixture(scope="module")
def shared():
    sandbox = Sandbox(Limits())
    yield sandbox
    sandbox.close()


@pytest.fixture
def sandbox(shared):
    shared.limits = Limits()
    return shared


def test_the_grader_waits_as_long_as_the_self_check():
    assert Limits().seconds >= PATIENCE


def test_waiting_is_not_charged_as_cpu_time(sandbox):
    sandbox.limits = Limits(seconds=0.5)
    assert run(sandbox, "time.sleep(0.7); return 1").value == 1


def test_the_wall_clock_stops_code_that_only_waits(sandbox):
    sandbox.limits = Limits(seconds=0.2)
    outcome = run(sandbox, "time.sleep(1000)")
    assert outcome.waited and "wall clock" in outcome.error


def test_memory_that_creeps_up_is_limited(sandbox):
    sandbox.limits = Limits(megabytes=300)
    body = "heap = []\n    while True: heap.append(b'x' * 10**6); time.sleep(0.001)"
    assert "over 300 MB" in run(sandbox, body).error


@posix_only
def test_a_file_cannot_grow_without_end(sandbox):
    body = "f = open('big', 'wb')\n    for _ in range(100): f.write(b'x' * 10**6)"
    assert "too large" in run(sandbox, body).error


@posix_only
def test_a_process_that_the_code_starts_ends_with_it(sandbox):
    pid = run(sandbox, "return subprocess.Popen(['sleep', '1000']).pid").value
    try:
        process = psutil.Process(pid)
        psutil.wait_procs([process], timeout=2)
        assert process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass


def test_one_submission_leaves_nothing_for_the_next(sandbox):
    run(sandbox, "import causalkit.dags; causalkit.dags.make_dag = None; open('note', 'w')")
    body = "from causalkit.dags import make_dag; return callable(make_dag), os.listdir()"
    assert run(sandbox, body).value == [True, []]


def test_unseeded_draws_and_the_order_of_sets_are_the_same_every_time(sandbox):
    body = "import numpy, random; return random.random(), numpy.random.rand(), hash('ada')"
    other = Sandbox(Limits(), fork=False)
    assert run(sandbox, body) == run(sandbox, body) == run(other, body)


def test_without_fork_an_exit_still_costs_only_its_exercise():
    assert "ended the Python process" in run(Sandbox(Limits(), fork=False), "os._exit(1)").error


def test_a_server_that_has_died_is_replaced(sandbox):
    run(sandbox, "return 1")
    if sandbox.server:
        sandbox.server.kill()
    assert run(sandbox, "return 1").value == 1


def test_a_file_that_keeps_dying_is_given_up_on(sandbox):
    cells = [Cell(f"cell {number}", "import os; os._exit(0)") for number in range(200)]
    outcomes = sandbox.run("ada", cells, {"first": NO_ARGUMENTS})
    assert "stopped too often" in outcomes.calls["first"][0].error
