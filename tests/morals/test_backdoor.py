import pytest
from pytest import approx

from causalkit.data import load_customers, load_truth
from causalkit.effects import OverlapError, difference_in_means, g_formula, ipw, ols


def test_the_coupon_wins_in_each_stratum_and_loses_overall(lesson):
    trial = lesson.coupon_trial()
    assert lesson.strata(trial, "coupon", "ordered", "status")["gap"].min() > 0
    assert difference_in_means(trial, "coupon", "ordered").value < 0


def test_the_adjustment_formula_by_hand_is_the_g_formula(lesson):
    trial = lesson.coupon_trial()
    strata = lesson.strata(trial, "coupon", "ordered", "status")
    assert strata["share"].dot(strata["gap"]) == approx(0.14)
    assert g_formula(trial, "coupon", "ordered", "status").value == approx(0.14)


def test_the_tenure_example_has_its_known_figures(lesson):
    users = lesson.feature_launch()
    adjusted = ols(users, "adopted", "revenue", "tenure")
    assert ols(users, "adopted", "revenue").value == approx(5.325, abs=5e-4)
    found = (adjusted.value, adjusted.ci_low, adjusted.ci_high)
    assert found == approx((0.433, 0.282, 0.584), abs=5e-4)


def test_regression_on_tenure_removes_a_tenfold_bias(lesson, seed):
    users = lesson.feature_launch(seed)
    assert ols(users, "adopted", "revenue").value > 5
    assert ols(users, "adopted", "revenue", "tenure").value == approx(0.5, abs=0.25)


def test_without_the_line_strata_stay_biased_and_weights_refuse(lesson, seed):
    users = lesson.feature_launch(seed)
    bands = lesson.tenure_bands(users)
    assert bands["share"].dot(bands["gap"]) > 0.9
    with pytest.raises(OverlapError):
        ipw(users, "adopted", "revenue", "tenure")


def test_proxies_stall_and_only_intensity_reaches_the_truth(lesson):
    customers = load_customers().hstack(load_truth().select("mu0"))
    rungs = [ols(customers, "email", "post_orders", z) for z in lesson.LADDER.values()]
    assert [rung.value for rung in rungs] == approx([1.711, 1.523, 1.062, 1.061, 0.350], abs=5e-4)
    ate = load_truth()["tau"].mean()
    assert [rung.ci_low < ate < rung.ci_high for rung in rungs] == [False] * 4 + [True]
