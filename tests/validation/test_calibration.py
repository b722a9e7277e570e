"""A quick version of `benchmarks.validation`. Each bound allows for its number of samples."""

from functools import partial

import polars as pl
import pytest

from causalkit.dags import make_dag
from tests.validation import worlds
from tests.validation.helpers import both_methods
from tests.validation.worlds import rejection_rate

COVERED = [*worlds.PROMISED, worlds.jumps, worlds.three_way_products]


@pytest.mark.parametrize("mechanism", COVERED, ids=lambda mechanism: mechanism.__name__)
def test_a_true_fork_is_seldom_rejected(mechanism):
    # At a true rate of 5%, more than 8 of 60 happens three times in a thousand.
    assert rejection_rate(partial(worlds.fork, mechanism=mechanism), 400, 60) <= 8 / 60


def test_the_linear_method_fails_that_check():
    assert rejection_rate(partial(worlds.fork, mechanism=worlds.curves), 400, 60, "linear") > 0.5


def test_a_true_graph_of_mixed_kinds_is_seldom_rejected():
    assert rejection_rate(partial(worlds.random_graph, mechanisms=COVERED), 500, 100) <= 0.1


@both_methods
def test_45_true_claims_are_rejected_in_about_one_sample_in_twenty(method):
    assert 0.01 <= rejection_rate(worlds.unrelated, 500, 250, method) <= 0.09


@pytest.mark.parametrize("shares", [[0.97, 0.03], [0.85, 0.03, 0.03, 0.03, 0.03, 0.02, 0.01]])
def test_rare_flags_and_categories_raise_no_false_alarms(shares):
    def world(rng, n):
        data = {name: rng.choice(len(shares), n, p=shares).astype(str) for name in "ab"}
        return pl.DataFrame(data), make_dag([], nodes=data)

    assert rejection_rate(world, 300, 200) <= 0.05


@both_methods
def test_a_missing_arrow_of_slope_015_is_caught(method):
    assert rejection_rate(worlds.missing_arrow, 2000, 50, method) >= 0.9
