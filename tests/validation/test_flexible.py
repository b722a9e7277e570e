"""True claims that fool simpler tests, and false ones that they miss."""

import numpy as np
import pytest

from causalkit._independence import second_look, spline_regression
from tests.validation.helpers import a_with_b, both_methods, holds, labels, normals


def test_a_curved_fork_holds_though_the_linear_test_rejects_it():
    z, a, b = normals(3, 2000)
    assert holds(z**2 + a, z**2 + b, z=z) is True
    assert holds(z**2 + a, z**2 + b, "linear", z=z) is False


@pytest.mark.parametrize("count", [2, 3, 4])
def test_shared_linear_parents_hold_in_20000_rows(count):
    a, b, *parents = normals(2 + count, 20_000)
    given = {f"z{i}": z for i, z in enumerate(parents)}
    assert holds(sum(parents) + a, sum(parents) + b, **given) is True


@pytest.mark.parametrize(
    "shared",
    [
        lambda z, w: 4 * (z > 0.3),
        lambda z, w: 2 * np.floor(z) + w,
        lambda z, w: 3 * (z > 0) * (w > 0),
        lambda z, w: 2 * np.sin(z + w),
        lambda z, w: 2 * (z > 0) * w,
    ],
    ids=["jump", "staircase", "corner", "sine of a sum", "switched slope"],
)
def test_a_shared_shape_neither_passes_for_an_arrow_nor_hides_one(shared):
    z, w, a, b = normals(4, 4000)
    assert holds(shared(z, w) + a, shared(z, w) + b, z=z, w=w) is True
    assert holds(shared(z, w) + a, shared(z, w) + b + 0.15 * a, z=z, w=w) is False


@pytest.mark.parametrize(
    "shared",
    [lambda z: 3 * (z.sum(axis=0) > 0.5), lambda z: 2 * np.sin(z.sum(axis=0))],
    ids=["threshold on a sum", "sine of a sum"],
)
def test_a_shape_in_three_variables_neither_passes_for_an_arrow_nor_hides_one(shared):
    a, b, *parents = normals(5, 1500)
    mean, given = shared(np.array(parents)), dict(zip("xyz", parents, strict=True))
    assert holds(mean + a, mean + b, **given) is True
    assert holds(mean + a, mean + b + 0.3 * a, **given) is False


def test_a_dependence_too_faint_for_the_second_look_is_inconclusive(monkeypatch):
    monkeypatch.setattr(second_look, "MOST_ROWS", 300)
    z, w, x, a, b = normals(5, 20_000)
    shared = z * w * x / 5 + z * w**2 / 5
    result = a_with_b(shared + a, shared + b, z=z, w=w, x=x)
    assert result["implication_holds"] is None
    assert result["verdict"] == "Inconclusive: the data cannot tell a dependence from a poor fit"
    assert result["p_adjusted"] > 0.05


def test_a_plain_violation_does_not_wait_for_the_learner(monkeypatch):
    monkeypatch.delattr("causalkit.learner.AutoRegressor")
    z, a, b = normals(3, 2000)
    assert holds(z + a, z + a + b, z=z) is False
    assert holds(np.sin(4 * z) + a, z + a + b, z=z) is False


def test_a_square_is_caught_though_it_is_uncorrelated():
    half, _ = normals(2, 250)
    a, noise = np.concatenate([half, -half]), normals(1, 500, seed=1)[0]
    assert holds(a, a**2 + noise) is False
    assert holds(a, a**2 + noise, "linear") is True


def test_an_arrow_that_changes_only_the_spread_is_caught():
    z, a, b = normals(3, 1000)
    assert holds(z + a, z + np.exp(a / 2) * b, z=z) is False


def test_a_mistyped_value_does_not_hide_an_arrow():
    z, a, b = normals(3, 2000)
    b[7] = 9_999_999
    assert holds(z + a, z + 0.2 * a + b, z=z) is False


@both_methods
def test_categories_are_tested_on_either_side_and_as_conditions(method):
    z, a, b = normals(3, 1500)
    region = labels(z, -1, 0, 1)
    level = np.array([2, -1, 3, 0])[region.astype(int)]  # in no order of the labels
    assert holds(region, level + b, method) is False
    assert holds(level + a, region, method) is False
    assert holds(level + a, level + b, method, z=region) is True
    assert holds(labels(level + a, 0, 2), labels(level + b, 0, 2), method, z=region) is True
    assert holds(labels(level + a, 0, 2), labels(level + a + b, 0, 2), method, z=region) is False


def test_a_slope_may_differ_between_categories():
    z, w, a, b = normals(4, 3000)
    group = np.digitize(w, [-1, 0, 1])
    shared = np.array([2, -1, 0, 1])[group] * z
    assert holds(shared + a, shared + b, z=z, w=group.astype(str)) is True


def test_a_thousand_stores_can_be_conditioned_on():
    z, a, b = normals(3, 6000)
    store = np.arange(6000) % 1000
    shared = z[store] + z
    assert holds(shared + a, shared + b, z=z, store=store.astype(str)) is True
    assert holds(shared + a, shared + b + a / 5, z=z, store=store.astype(str)) is False


def test_categories_with_many_levels_are_tested():
    a, b = normals(2, 5000)
    cuts = np.linspace(-2, 2, 40)
    assert holds(labels(a, *cuts), labels(b, *cuts)) is True
    assert holds(labels(a, *cuts), labels(a + b, *cuts)) is False
    assert holds(labels(a, *cuts), a / 4 + b) is False


def test_rare_flags_that_meet_twice_hold_and_those_that_coincide_do_not():
    rows = np.arange(300)
    assert holds(rows < 9, (rows >= 7) & (rows < 16)) is True
    assert holds(rows < 9, rows >= 291) is True
    assert holds(rows < 9, rows < 9) is False


def test_a_flag_that_is_hardly_ever_true_is_not_testable():
    rows = np.arange(300)
    reason = "Not testable: the categories of 'a' have too few rows to compare"
    assert a_with_b(rows < 2, rows < 9)["verdict"] == reason


def test_a_long_table_is_tested_in_parts(monkeypatch):
    monkeypatch.setattr(spline_regression, "MOST_ROWS", 1000)

    def result(slope, seed):
        z, w, a, b = normals(4, 6000, seed)
        shared = z**2 + 3 * (z > 1) + (w > 1)
        return a_with_b(shared + a, shared + b + slope * a, z=z, w=w > 1)

    assert sum(result(0, seed)["implication_holds"] is True for seed in range(12)) >= 10
    weak, strong = result(0.15, seed=0), result(1, seed=0)
    assert weak["implication_holds"] is strong["implication_holds"] is False
    _, _, a, b = normals(4, 6000, seed=0)
    assert weak["strength"] == pytest.approx(np.corrcoef(a, b + 0.15 * a)[0, 1], abs=0.02)
    assert strong["strength"] == pytest.approx(0.7, abs=0.05)


def test_parts_are_small_and_hold_every_row_once(monkeypatch):
    monkeypatch.setattr(spline_regression, "MOST_ROWS", 100)
    [z] = normals(1, 1000)
    given = [spline_regression.Variable("k", np.zeros(1000)), spline_regression.Variable("z", z)]
    parts = list(spline_regression.parts(given))
    assert max(map(len, parts)) <= 100
    assert sorted(np.concatenate(parts)) == list(range(1000))
