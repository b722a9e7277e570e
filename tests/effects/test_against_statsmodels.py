"""The estimators against the same answers worked out by hand, in statsmodels and SciPy."""

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.stats import ttest_ind
from statsmodels.sandbox.regression.gmm import IV2SLS
from statsmodels.tools.numdiff import approx_fprime

from causalkit import effects
from tests.effects.helpers import CONTROLS, sample

TERMS = " + ".join(CONTROLS)


@pytest.fixture(params=range(2))
def data(request):
    noisy = sample(request.param).with_columns(y=pl.col("y") * (1 + pl.col("t") * pl.col("b") / 4))
    return noisy.with_columns(pl.col("offer").cast(int)).to_pandas()


def test_difference_in_means_is_welchs_test(data):
    result = effects.difference_in_means(data, "t", "y")
    welch = ttest_ind(data.y[data.t == 1], data.y[data.t == 0], equal_var=False)
    assert (result.ci_low, result.ci_high) == approx(tuple(welch.confidence_interval()))


def test_ols_has_hc2_errors(data):
    fit = smf.ols(f"y ~ t + {TERMS}", data).fit(cov_type="HC2")
    result = effects.ols(data, "t", "y", CONTROLS)
    assert (result.value, result.std_error) == approx((fit.params["t"], fit.bse["t"]))


@pytest.mark.parametrize("estimand", ["ATE", "ATT"])
def test_g_formula_is_a_line_in_each_arm(data, estimand):
    untreated, treated = (
        smf.ols(f"y ~ {TERMS}", data[data.t == arm]).fit(cov_type="HC2") for arm in (0, 1)
    )
    target = data if estimand == "ATE" else data[data.t == 1]
    each = (treated.predict(target) if estimand == "ATE" else target.y) - untreated.predict(target)
    point = smf.ols(f"y ~ {TERMS}", target).exog.mean(axis=0)
    lines = [untreated, treated] if estimand == "ATE" else [untreated]
    variance = sum(point @ line.cov_params() @ point for line in lines) + each.var() / len(each)
    if estimand == "ATE":  # each row is both in a line's fit and in the average
        for sign, line in [(-1, untreated), (1, treated)]:
            noise = line.resid / np.sqrt(1 - line.get_influence().hat_matrix_diag)
            in_line = line.model.exog @ line.normalized_cov_params.to_numpy() @ point * noise
            in_mean = (each - each.mean())[in_line.index] / np.sqrt(len(each) * (len(each) - 1))
            variance += 2 * sign * in_line @ in_mean
    result = effects.g_formula(data, "t", "y", CONTROLS, estimand=estimand)
    assert (result.value, result.std_error) == approx((each.mean(), np.sqrt(variance)))


def test_propensities_are_an_unpenalised_logit(data):
    expected = smf.logit(f"t ~ {TERMS}", data).fit(disp=False).predict()
    assert effects.overlap(data, "t", "y", CONTROLS).propensity == approx(expected)


@pytest.mark.parametrize("estimand", ["ATE", "ATT"])
def test_ipw_has_the_sandwich_error_of_its_stacked_equations(data, estimand):
    logit = smf.logit(f"t ~ {TERMS}", data).fit(disp=False)
    x, t, y = logit.model.exog, data.t.to_numpy(), data.y.to_numpy()

    def weights(coefficients):
        e = logit.model.predict(coefficients)
        return (e if estimand == "ATT" else 1) / np.where(t, e, 1 - e)

    def equations(p):
        residual = weights(p[2:]) * (y - p[0] * t - p[1])
        score = x * (t - logit.model.predict(p[2:]))[:, None]
        return np.column_stack([t * residual, (1 - t) * residual, score])

    w = weights(logit.params.to_numpy())
    weighted = smf.wls("y ~ t", data, weights=w).fit()
    p = np.r_[weighted.params["t"], weighted.params["Intercept"], logit.params]
    bread = np.linalg.inv(approx_fprime(p, lambda q: equations(q).sum(axis=0), centered=True))
    leverage = w / np.where(t, w @ t, w @ (1 - t))
    variance = (
        np.sum((equations(p) @ bread[0]) ** 2 / (1 - leverage)) * len(x) / (logit.df_resid + 1)
    )
    result = effects.ipw(data, "t", "y", CONTROLS, estimand=estimand)
    assert (result.value, result.std_error) == approx((p[0], np.sqrt(variance)))


def test_two_stage_least_squares(data):
    first, second = (smf.ols(f, data) for f in (f"t ~ offer + {TERMS}", f"y ~ t + {TERMS}"))
    value = IV2SLS(second.endog, second.exog, first.exog).fit().params[second.exog_names.index("t")]
    result = effects.two_stage_least_squares(data, "t", "y", CONTROLS, instrument="offer")
    assert result.value == approx(value)
    assert result.first_stage_f == approx(first.fit().tvalues["offer"] ** 2)
    assert result.robust_first_stage_f == approx(first.fit(cov_type="HC2").tvalues["offer"] ** 2)

    def without_effect(b):
        return smf.ols(f"y ~ offer + {TERMS}", data.assign(y=data.y - b * data.t)).fit(
            "pinv", "HC2"
        )

    slope = first.fit().params["offer"]
    assert result.std_error == approx(without_effect(value).bse["offer"] / slope)
    # Anderson and Rubin's interval ends where the instrument becomes significant.
    low, high = (without_effect(b).tvalues["offer"] for b in (result.ci_low, result.ci_high))
    assert low == approx(-high) and 1.96 < low < 1.98


def test_sensitivity_uses_the_classical_fit(data):
    fit = smf.ols(f"y ~ t + {TERMS}", data).fit()
    result = effects.sensitivity(data, "t", "y", CONTROLS)
    assert [result.estimate.ci_low, result.estimate.ci_high] == approx(
        list(fit.conf_int().loc["t"])
    )
    assert result.partial_r2 == approx(1 - fit.ssr / smf.ols(f"y ~ {TERMS}", data).fit().ssr)
    expected = effects.robustness_value(fit.params["t"], fit.bse["t"], fit.df_resid)
    assert result.robustness_value == approx(expected)
