import polars as pl
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

from causalkit.effects import OverlapError, aipw, double_ml, g_formula, ipw, ols
from tests.morals.definitions import definitions


def test_a_line_misses_the_curve_and_the_square_repairs_it(lesson, seed):
    curved = lesson.curved_world(seed)
    assert lesson.coefficient("tenure", curved) > 2
    assert lesson.coefficient("tenure + I(tenure**2)", curved) == approx(0.5, abs=0.12)


def test_a_formula_ignores_a_bare_square(lesson):
    curved = lesson.curved_world()
    assert lesson.coefficient("tenure + tenure**2", curved) == lesson.coefficient("tenure", curved)


def test_residual_on_residual_is_ols_with_lines_and_finds_the_curve_without(lesson, seed):
    curved = lesson.curved_world(seed)
    z, t, y = curved.select("tenure").to_numpy(), *curved["adopted", "revenue"].to_numpy().T
    by_lines = (v - LinearRegression().fit(z, v).predict(z) for v in (t, y))
    by_neighbours = (lesson.residual(KNeighborsRegressor(50), z, v) for v in (t, y))
    assert lesson.slope(*by_lines) == approx(lesson.coefficient("tenure", curved))
    assert lesson.slope(*by_neighbours) == approx(0.5, abs=0.12)
    assert double_ml(curved, "adopted", "revenue", "tenure").value == approx(0.5, abs=0.12)


def test_many_controls_make_ols_noisy_and_a_lasso_biased(lesson):
    found = pl.DataFrame([lesson.three_estimates(*lesson.wide_world(s)) for s in range(100, 140)])
    every_control, one_lasso, residuals = found
    assert every_control.mean() == approx(0.5, abs=0.05)
    assert one_lasso.min() > 0.7
    assert residuals.mean() == approx(0.5, abs=0.05)
    assert residuals.std() < every_control.std()


def test_ols_misses_the_sign_of_the_ate_and_three_estimators_find_it(lesson, seed):
    question = (lesson.mixed_world(seed), "subscribed", "spend", "family")
    assert ols(*question).ci_high < 0
    assert [how(*question).value for how in (g_formula, ipw, aipw)] == approx([1] * 3, abs=0.1)


def test_aipw_needs_only_one_model_to_be_right(lesson, seed):
    def right(**models):
        found = lesson.three_ates(lesson.mixed_world(seed), **models)
        return {name for name, value in found.items() if value == approx(1, abs=0.1)}

    assert right(outcome_knows=True, treatment_knows=False) == {"g_formula", "aipw"}
    assert right(outcome_knows=False, treatment_knows=True) == {"ipw", "aipw"}
    assert right(outcome_knows=False, treatment_knows=False) == set()


def test_a_coin_makes_the_coefficient_the_ate(lesson, seed):
    randomised = lesson.mixed_world(seed, family_rate=0.5)
    assert ols(randomised, "subscribed", "spend", "family").value == approx(1, abs=0.06)


def test_without_overlap_ols_cannot_see_that_the_ate_has_changed(lesson, seed):
    veterans, plain = lesson.veteran_world(seed), definitions("backdoor").feature_launch(seed)
    assert veterans["effect"].mean() > 0.7
    changed, unchanged = (ols(d, "adopted", "revenue", "tenure").value for d in (veterans, plain))
    assert changed == approx(unchanged, abs=0.03)


def test_without_overlap_the_ate_and_att_are_refused_and_trimming_answers(lesson, seed):
    question = (lesson.veteran_world(seed), "adopted", "revenue", "tenure")
    for estimand in ("ATE", "ATT"):
        with pytest.raises(OverlapError):
            ipw(*question, estimand=estimand)
    trimmed = ipw(*question, trim=0.1)
    assert trimmed.value == approx(0.5, abs=3 * trimmed.std_error)
