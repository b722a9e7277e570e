"""Inputs on which estimators tend to go wrong, each with the right answer."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

from causalkit.effects import aipw, double_ml, dr_learner, g_formula, ipw, ols, r_learner, t_learner
from causalkit.effects._sampling import assign_folds
from causalkit.effects._study import read_study
from tests.effects.helpers import (
    ADJUSTING,
    CONTROLS,
    CROSS_FITTED,
    SIMPLE,
    assigned_by,
    numbers,
    sample,
)


def tens(treated):
    """Ten rows for each value of z, with the given number treated."""
    rows = [(z, int(i < count)) for z, count in treated.items() for i in range(10)]
    return pl.DataFrame(rows, schema=["z", "t"], orient="row")


z, t = pl.col("z"), pl.col("t")


@pytest.mark.parametrize("scale", [1, 1e-4, 1e6, 1e-200, 1e200])
@pytest.mark.parametrize("method", SIMPLE)
def test_one_binary_confounder_in_any_units(method, scale):
    data = tens({0: 2, 1: 8}).with_columns(y=10 + 5 * z + 2 * t, z=z * scale)
    assert method(data, "t", "y", "z").value == approx(2, abs=1e-9)


def test_where_effects_vary_the_estimands_differ():
    question = (tens({0: 5, 1: 9}).with_columns(y=3 * z + t * (1 + 4 * z)), "t", "y", "z")
    for method in (g_formula, ipw):
        assert method(*question).value == approx(3)
        assert method(*question, estimand="ATT").value == approx(50 / 14)
    assert round(ols(*question).value, 3) == 2.059
    assert "ATE" not in str(ols(*question))


@pytest.mark.parametrize("method", SIMPLE)
def test_text_is_a_category_and_not_a_rank(method):
    data = tens({"a": 2, "b": 8, "c": 2}).with_columns(y=10 * (z == "b") + 2 * t)
    assert method(data, "t", "y", "z").value == approx(2)


@pytest.mark.parametrize("method", SIMPLE)
def test_a_sum_of_other_controls_changes_nothing(method):
    data = sample().with_columns(_total=pl.col("a") + pl.col("b"))
    with_sum = method(data, "t", "y", [*CONTROLS, "_total"])
    assert numbers(with_sum) == approx(numbers(method(data, "t", "y", CONTROLS)))


@pytest.mark.parametrize("method", [aipw, double_ml])
def test_a_sum_of_other_controls_barely_moves_a_cross_fitted_estimate(method):
    data = sample().with_columns(_total=pl.col("a") + pl.col("b"))
    plain, with_sum = (method(data, "t", "y", ["a", "b", *more]) for more in ([], ["_total"]))
    assert abs(with_sum.value - plain.value) < plain.std_error / 4


@pytest.mark.parametrize("copy", [t, 1 - t, 3.5 * t + 7, t == 1, t.cast(pl.String)], ids=str)
@pytest.mark.parametrize("method", ADJUSTING)
def test_a_copy_of_the_treatment_is_named(method, copy):
    with pytest.raises(ValueError, match="can be read off 'twin',"):
        method(sample().with_columns(twin=copy), "t", "y", ["a", "twin"])


@pytest.mark.parametrize("method", ADJUSTING)
def test_an_id_column_is_named(method):
    data = sample().with_columns(customer=pl.int_range(pl.len()).cast(pl.String))
    with pytest.raises(ValueError, match="'customer' has 300 different labels"):
        method(data, "t", "y", ["a", "customer"])


def test_every_fold_has_both_arms():
    t = np.repeat([0.0, 1.0], [2970, 30])
    fold = assign_folds(read_study(pl.DataFrame({"t": t, "y": -t}), "t", "y"), seed=0)
    assert np.bincount(fold, t).min() >= 5 and np.bincount(fold, 1 - t).min() >= 500


@pytest.mark.parametrize("method", ADJUSTING)
def test_thirty_treated_among_three_thousand_sorted_rows(method):
    a, noise = np.random.default_rng(0).normal(size=(2, 3000))
    t = np.repeat([0, 1], [2970, 30])
    result = method(pl.DataFrame({"a": a, "t": t, "y": 2 * t + a + noise}), "t", "y", "a")
    value = result.effects.mean() if hasattr(result, "effects") else result.value
    assert value == approx(2, abs=3 / np.sqrt(30))


@pytest.mark.parametrize("method", CROSS_FITTED)
def test_cross_fitting_needs_twenty_rows_in_each_arm(method):
    data = sample().with_columns(t=pl.int_range(pl.len()) < 19)
    with pytest.raises(ValueError, match="have 19 and 281 rows, and this method needs 20"):
        method(data, "t", "y", "a")


@pytest.mark.parametrize("method", [t_learner, dr_learner, r_learner])
def test_a_constant_effect_shows_next_to_no_variation(method):
    data = assigned_by(lambda a, b: 1 / (1 + np.exp(-0.5 * a)), n=3000)
    found = method(data, "t", "y", ["a", "b"]).effects
    assert found.mean() == approx(2, abs=0.12)
    assert found.std() < 0.1


@pytest.mark.parametrize("arm", [0, 1])
def test_a_rare_and_unusual_level_that_only_one_arm_has(arm):
    rare = pl.DataFrame({"z": "rare", "t": [arm] * 10})
    data = pl.concat([tens({"a": 3, "b": 6})] * 25 + [rare])
    question = (data.with_columns(y=2 * t + 100 * (z == "rare")), "t", "y", "z")
    assert g_formula(*question).value == approx(2)
    assert ols(*question).value == approx(2)
    with pytest.raises(ValueError, match="10 rows have no overlap"):
        ipw(*question)
    assert ipw(*question, trim=0.001).value == approx(2)


@pytest.mark.parametrize("method", [dr_learner, r_learner])
def test_a_faint_effect_is_not_shrunk_towards_zero(method):
    samples = [assigned_by(lambda a, b: 0.5, n=600, seed=seed) for seed in range(12)]
    faint = [data.with_columns(y=pl.col("y") - 1.8 * t) for data in samples]
    means = [method(data, "t", "y", "a").effects.mean() for data in faint]
    unbiased = [ols(data, "t", "y", "a").value for data in faint]
    assert means == approx(unbiased, abs=0.03)  # a third of their standard error


@pytest.mark.parametrize("method", [dr_learner, r_learner])
def test_effects_that_cancel_are_kept(method):
    mixed = assigned_by(lambda a, b: 0.5).with_columns(y=pl.col("y") + t * (pl.col("b") - 2))
    assert np.polyfit(mixed["b"], method(mixed, "t", "y", ["a", "b"]).effects, 1) == approx(
        [1, 0], abs=0.2
    )


def test_a_frame_that_is_changed_after_the_fit_keeps_its_groups():
    frame = sample(n=600).with_columns(y=pl.col("y") + 2 * t * pl.col("offer")).to_pandas()
    before = t_learner(frame, "t", "y", CONTROLS).average_by("offer")
    model = t_learner(frame, "t", "y", CONTROLS)
    frame["offer"] = frame["offer"].sort_values().to_numpy()
    assert model.average_by("offer") == before
