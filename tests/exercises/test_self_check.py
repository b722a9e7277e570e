"""The self-check, on made-up answers. Nothing here reads your exercises, or holds a solution."""

import random
import signal
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

from workbook import exercises
from workbook.exercises import SHEETS, example, own_case, self_check, verdict
from workbook.exercises.answers import plain
from workbook.exercises.exercise import Outcome, fault_in

EXERCISES = {exercise.name: exercise for day in SHEETS.values() for exercise in day}
MAIN = {"__name__": "__main__"}


def judged(function, name="hide_the_arrow"):
    return verdict(EXERCISES[name], {name: function, "STUDENT_ID": "ada"})


def test_a_function_that_is_missing_or_blank_is_not_tried():
    def blank(*args):
        raise NotImplementedError

    assert verdict(EXERCISES["hide_the_arrow"], {}) == judged(blank) == ("not tried", "")
    assert judged(lambda: "\n Write your answer here.\n", "reply_to_marketing")[0] == "not tried"


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda *args: None, "does it end with `return`?"),
        (lambda *args: 1 / 0, "ZeroDivisionError at line"),
        (lambda *args: sys.exit(), "SystemExit"),
        (lambda: 1, "TypeError"),
        (lambda *args: "six", "A number is wanted"),
        (lambda *args: float("nan"), "A number is wanted"),
        (lambda *args: object(), "return plain numbers or names"),
        (lambda *args: iter(int, 1), "far longer"),
    ],
)
def test_a_failure_says_what_happened_and_how_to_see_the_input(function, words):
    status, hint = judged(function)
    assert status == "failed" and words in hint and 'example("hide_the_arrow", 1)' in hint


@pytest.mark.skipif(not hasattr(signal, "SIGPROF"), reason="Windows has no CPU timer")
def test_an_endless_loop_is_broken(monkeypatch):
    def endless(*args):
        while True:
            pass

    monkeypatch.setattr(exercises, "PATIENCE", 0.05)
    assert "endless loop" in judged(endless)[1]


def test_rounding_is_named():
    hint = judged(lambda weights, cause, effect: -6.01)[1]
    assert "Do not round" in hint and "Do not round" not in judged(lambda *args: -6.5)[1]


def test_a_misspelt_node_is_offered_its_name():
    answer = {"no_budget": {"suplier"}}
    assert "did you mean 'supplier'?" in judged(lambda g: answer, "block_the_paths")[1]


def test_changing_an_argument_does_not_change_what_is_judged():
    def vandal(g):
        g.clear_edges()
        return []

    assert "Another arrow can be turned" in judged(vandal, "reversible_arrows")[1]


def test_containers_and_numbers_of_any_kind_become_plain():
    kinds = [tuple, set, frozenset, iter, np.array, pl.Series, pd.Series]
    assert [plain(kind(["a", "b"])) for kind in kinds] == [["a", "b"]] * len(kinds)
    assert plain([np.float32(0.5), np.int64(2), Fraction(1, 4)]) == [0.5, 2, 0.25]
    assert plain(pd.Series({"att": 1.5})) == {"att": 1.5}


@pytest.mark.parametrize("name", EXERCISES)
def test_any_nonsense_gets_a_hint_and_no_traceback(name):
    exercise, rng = EXERCISES[name], random.Random(0)
    cases = exercise.puzzle("") if exercise.puzzle else exercise.examples()
    fields = (
        "direct indirect unmoved nodes arrows latent fee no_budget Amara Ben Chen Dev Elin stop "
        "extend cherry_pick att selection_bias city alerts new regular backwards controls effect"
    )
    keys = fields.split()
    words = [*keys, "ad", "visits", "app", "spend", "coupon", "late", "zero", "impossible", ""]
    words += [node for arg in cases[0].args if hasattr(arg, "edges") for node in arg]

    def nonsense(depth):
        kind = rng.randrange(5 if depth else 2)
        if kind < 2:
            return rng.choice([[None, True, 0.123, 10**400, float("inf")], words][kind])
        if kind == 2:
            return {key: nonsense(depth - 1) for key in rng.choice([keys, keys[3:6], []])}
        return [nonsense(depth - 1) for _ in range(rng.randrange(4))]

    hints = [fault_in(exercise, cases[0], Outcome(nonsense(2))) for _ in range(300)]
    assert sum(map(bool, hints)) > 200


def test_a_file_reports_once_and_only_when_it_is_run(capsys):
    for module in "__main__", "day14.exercises":
        check = self_check("day14", {"__name__": module})
        check("delivery_dag")
        check()
    printed = capsys.readouterr().out
    assert printed.count("delivery_dag") == 1 and "Set STUDENT_ID" in printed


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: example("unrol_loop"), "did you mean 'unroll_loop'"),
        (lambda: example("unroll_loop", 0), "numbered from 1"),
        (lambda: self_check("day14", MAIN)("unroll_loop", practice=1), "no practice case"),
        (lambda: own_case("day14", " "), "Set STUDENT_ID"),
        (lambda: own_case("day41", "ada"), "no day 'day41'"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize(("day", "nodes", "arrows"), [("day14", 7, 7), ("day15", 9, 11)])
def test_own_cases_differ_but_are_of_one_size(day, nodes, arrows):
    drafts = [own_case(day, f"s{number}")[0] for number in range(30)]
    assert len({frozenset(draft.edges) for draft in drafts}) == 30
    assert {(len(draft), len(draft.edges)) for draft in drafts} == {(nodes, arrows)}


@pytest.mark.parametrize(
    ("day", "columns", "first"),
    [
        ("day14", "household store_trips site_visits wishlist chats orders ratings", 1.700486),
        (
            "day15",
            "app_opens cart_adds chats coupon newsletters returns reviews_read searches spend",
            8.730032,
        ),
    ],
)
def test_an_own_case_never_changes_since_answers_to_it_are_handed_in(
    day, columns, first, monkeypatch
):
    monkeypatch.setattr(exercises, "TERM", "")  # a copy may have been released for a term
    _, data = own_case(day, " ADA")
    assert data.columns == columns.split() and sum(data.row(0)) == pytest.approx(first, abs=1e-5)
