"""Published results, and values recomputed from the same data."""

import pandas as pd
import polars as pl
import pytest
from causaldata import (
    castle,
    close_college,
    cps_mixtape,
    nsw_mixtape,
    restaurant_inspections,
    social_insure,
)
from pytest import approx

from causalkit.data import load_nhefs
from causalkit.effects import (
    OverlapError,
    aipw,
    difference_in_means,
    g_formula,
    ipw,
    ols,
    overlap,
    robustness_value,
    two_stage_least_squares,
)
from tests.effects.helpers import NEED_OVERLAP

MEASURES = ["age", "smokeintensity", "smokeyrs", "wt71"]
RAW = [*MEASURES, "sex", "race", "education", "exercise", "active"]
WITH_SQUARES = RAW + [f"{name}_squared" for name in MEASURES]
BACKGROUND = ["age", "educ", "black", "hisp", "marr", "nodegree", "re74", "re75"]


@pytest.fixture(scope="module")
def nhefs():
    squares = (pl.col(MEASURES).cast(pl.Float64) ** 2).name.suffix("_squared")
    return load_nhefs().with_columns(squares)


@pytest.fixture(scope="module")
def nsw():
    return nsw_mixtape.load_pandas().data


@pytest.fixture(scope="module")
def nsw_with_cps(nsw):
    return pd.concat([nsw[nsw["treat"] == 1], cps_mixtape.load_pandas().data])


def test_nhefs_difference(nhefs):
    result = difference_in_means(nhefs, "qsmk", "wt82_71")
    assert (round(result.value, 4), result.n) == (2.5406, 1566)


@pytest.mark.parametrize(
    ("method", "options", "value"),
    [
        (ipw, {}, 3.4405),
        (ols, {}, 3.4626),
        (g_formula, {}, 3.4358),
        (ipw, {"estimand": "ATT"}, 3.3363),
        (g_formula, {"estimand": "ATT"}, 3.3931),
    ],
)
def test_nhefs_adjusted(nhefs, method, options, value):
    assert round(method(nhefs, "qsmk", "wt82_71", WITH_SQUARES, **options).value, 4) == value


def test_nhefs_by_aipw_needs_no_squares(nhefs):
    assert 3.1 < aipw(nhefs, "qsmk", "wt82_71", RAW).value < 3.7


def test_nsw_experiment(nsw):
    assert round(difference_in_means(nsw, "treat", "re78").value, 2) == 1794.34


def test_nsw_with_survey_controls(nsw_with_cps):
    question = (nsw_with_cps, "treat", "re78")
    naive = difference_in_means(*question)
    assert (round(naive.value, 2), naive.n) == (-8497.52, 16177)
    assert round(ols(*question, BACKGROUND).value, 2) == 699.13
    # Clipping the scores at 0.01 would give -3,549.
    assert round(ipw(*question, BACKGROUND, estimand="ATT").value, 2) == 1180.41


def test_nsw_with_survey_controls_overlaps_only_for_the_treated(nsw_with_cps):
    result = overlap(nsw_with_cps, "treat", "re78", BACKGROUND)
    assert result.supported == ("ATT",)
    assert (result.propensity < 0.01).mean() == approx(0.90, abs=0.005)


@pytest.mark.parametrize("method", NEED_OVERLAP)
def test_nsw_with_survey_controls_has_no_ate_or_per_row_effects(nsw_with_cps, method):
    with pytest.raises(OverlapError, match="can support the ATT"):
        method(nsw_with_cps, "treat", "re78", BACKGROUND)


def test_card_college_proximity():
    controls = ["exper", "black", "south", "married", "smsa"]
    data = close_college.load_pandas().data
    result = two_stage_least_squares(
        data, "educ", "lwage", controls, instrument="nearc4", drop_missing=True
    )
    assert (round(result.value, 6), result.n) == (0.124164, 3003)
    assert round(result.first_stage_f, 2) == 15.77
    assert result.estimand == "IV coefficient"


def test_darfur_robustness_values():
    assert round(robustness_value(0.09731582, 0.02325654, 783), 5) == 0.13878
    assert round(robustness_value(0.09731582, 0.02325654, 783, alpha=0.05), 5) == 0.07626


def test_insurance_with_clustered_villages():
    controls = "male age agpop ricearea_2010 literacy intensive risk_averse disaster_prob village"
    result = two_stage_least_squares(
        social_insure.load_pandas().data.dropna(),
        "pre_takeup_rate",
        "takeup_survey",
        controls.split(),
        instrument="default",
        cluster="address",
    )
    assert round(result.value, 3) == 0.791
    # The usual correction gives 0.273. It overlooks that 44 villages use up 166 clusters' freedom.
    assert 0.273 < result.std_error < 0.273 * (166 / (166 - 44)) ** 0.5


def test_castle_doctrine_with_clustered_states():
    data = castle.load_pandas().data.astype({"sid": str, "year": str})
    result = ols(data, "post", "l_homicide", ["sid", "year"], cluster="sid")
    assert round(result.value, 4) == 0.0694
    assert result.std_error == approx(0.059, rel=0.1)


def test_restaurants_with_clustered_chains():
    data = restaurant_inspections.load_pandas().data
    result = ols(data, "NumberofLocations", "inspection_score", "Year", cluster="business_name")
    assert round(result.value, 3) == -0.019
    # The usual correction gives -0.043 to 0.005, but one chain holds over half of the information.
    assert result.std_error == approx(0.01998, rel=0.02)  # CR2, from each chain's hat matrix
    assert -0.12 < result.ci_low < -0.043 and 0.005 < result.ci_high < 0.08
