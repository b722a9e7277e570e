"""Clusters, weights, several arms, ratios, few events and rough confounding."""

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.stats import binom

from causalkit import effects
from causalkit.data import load_nhefs
from causalkit.effects import aipw, difference_in_means, double_ml, g_formula, ipw, ols
from causalkit.effects._rough import find_controls
from causalkit.effects._study import read_study
from tests.effects import designs
from tests.effects.designs import AVERAGES, SLOPES
from tests.effects.helpers import CATE, CONTROLS, SIMPLE, numbers, sample

TERMS = " + ".join(CONTROLS)
ARMS = {"treated": "small", "untreated": "regular"}
row = pl.int_range(pl.len())


def case_of(design, seed=0, **settings):
    return design(np.random.default_rng(seed), **settings)


def cases(methods, *groups):
    return [
        pytest.param(design, method, id=f"{name}-{method.__name__}")
        for group in groups
        for name, design in group.items()
        for method in methods
    ]


@pytest.mark.parametrize(
    ("design", "method"),
    cases([ols], designs.CLUSTERS, designs.WEIGHTS_AND_ARMS, designs.FEW_EVENTS)
    + cases([g_formula, ipw], designs.VARYING, designs.FEW_EVENTS_AS_A_RATIO),
)
def test_intervals_cover(design, method):
    """A quick run of `benchmarks.coverage`, with limits that allow for the fewer runs."""
    covers = designs.outcomes(design, method, range(25))["covers"]
    assert covers.sum() >= binom.ppf(0.002, 25, 0.95)


def test_a_slope_ignores_labels_that_only_one_arm_has():
    data = case_of(designs.small_stores, stores=100).data
    closed = data.with_columns(t=pl.col("t") * (row < 64))
    for method in SLOPES:
        alone = ols(closed[:64], "t", "y", "store")
        assert method(closed, "t", "y", "store").value == approx(
            alone.value, abs=alone.std_error / 2
        )


FOR_LEARNERS = designs.ROUGH | designs.VARYING
FOR_LEARNERS |= {name: design for name, design in designs.CLUSTERS.items() if "40" in name}


@pytest.mark.parametrize(
    ("design", "method"), cases([aipw], FOR_LEARNERS) + cases([double_ml], designs.ROUGH)
)
def test_cross_fitted_errors_are_no_larger_than_claimed(design, method):
    found = designs.outcomes(design, method, range(3))
    assert found["error"].null_count() == 0
    assert ((found["error"] / found["std_error"]) ** 2).sum() < 16.3  # chi-squared's 99.9% point


@pytest.mark.parametrize("method", [difference_in_means, *SIMPLE, aipw, double_ml])
def test_no_events_in_sixty_rows_is_no_evidence(method):
    data = pl.select(t=pl.int_range(2060) < 60).with_columns(y=row >= 2020)
    found = method(data, "t", "y")
    assert found.ci_low < found.value < 0 < found.ci_high


def test_a_ratio_with_no_events_in_an_arm_is_bounded_on_one_side():
    data = pl.select(t=pl.int_range(2060) < 60).with_columns(y=row >= 2020)
    low = difference_in_means(data, "t", "y", scale="ratio")
    high = difference_in_means(data, "t", "y", scale="ratio", treated=False)
    assert (low.value, low.ci_low, high.value, high.ci_high) == (0, 0, np.inf, np.inf)
    assert 1 < low.ci_high < 10 and high.ci_low == approx(1 / low.ci_high)


def test_a_risk_ratio_has_the_textbook_interval():
    data = pl.select(t=pl.int_range(2000) < 1000).with_columns(
        y=row % 1000 < 100 + 100 * pl.col("t")
    )
    found = difference_in_means(data, "t", "y", scale="ratio")
    margin = 1.96 * np.sqrt(1 / 200 + 1 / 100 - 2 / 1000)
    assert found.means == approx({"treated": 0.2, "untreated": 0.1})
    assert [found.ci_low, found.value, found.ci_high] == approx(
        2 * np.exp([-margin, 0, margin]), rel=1e-3
    )


@pytest.mark.parametrize("method", AVERAGES)
def test_the_means_give_both_scales(method):
    question = (sample().with_columns(pl.col("y") + 5), "t", "y", CONTROLS)
    difference, ratio = method(*question), method(*question, scale="ratio")
    treated, untreated = difference.means.values()
    assert (difference.value, ratio.value) == approx((treated - untreated, treated / untreated))
    assert ratio.estimand == "ATE, as a ratio"


def test_a_true_or_false_outcome_gets_a_logit_in_each_arm():
    frame = sample(n=1500).with_columns(y=1 * (pl.col("y") > 2)).to_pandas()
    fits = [smf.logit(f"y ~ {TERMS}", frame[frame.t == arm]).fit(disp=False) for arm in (1, 0)]
    means = g_formula(frame, "t", "y", CONTROLS).means
    assert list(means.values()) == approx([fit.predict(frame).mean() for fit in fits])


@pytest.mark.parametrize("method", [*CATE, effects.cate])
def test_effects_on_a_chance_lie_within_minus_one_and_one(method):
    rng = np.random.default_rng(0)
    z, t = rng.lognormal(size=1500), rng.random(1500) < 0.5
    data = pl.DataFrame(
        {"z": z, "t": t, "y": rng.random(1500) < np.where(t, 1 - np.exp(-z / 2), 0.05)}
    )
    found = method(data, "t", "y", "z").effects
    assert abs(found).max() <= 1
    assert np.std(found - (0.95 - np.exp(-z / 2))) < 0.08


def test_weighted_regression_is_that_of_statsmodels():
    frame = sample().with_columns(w=pl.col("b").exp()).to_pandas()
    fit = smf.wls(f"y ~ t + {TERMS}", frame, weights=frame.w).fit(cov_type="HC2")
    found = ols(frame, "t", "y", CONTROLS, weights="w")
    assert (found.value, found.std_error) == approx((fit.params["t"], fit.bse["t"]))


@pytest.mark.parametrize("method", SIMPLE)
def test_a_weight_counts_as_that_many_copies(method):
    data = sample().with_columns(w=row % 4)
    copies = data[np.repeat(np.arange(300), data["w"])]
    found = method(data, "t", "y", CONTROLS, weights="w")
    assert found.value == approx(method(copies, "t", "y", CONTROLS).value)
    assert "left out 75 rows with a weight of zero" in found.notes


@pytest.mark.parametrize("method", AVERAGES + SLOPES)
def test_neither_the_scale_of_weights_nor_the_names_of_clusters_matter(method):
    data = sample().with_columns(w=pl.col("b").exp(), g=row // 5)
    other = data.with_columns(pl.col("w") * 1e7, g=(-pl.col("g")).cast(pl.String))
    before, after = (method(d, "t", "y", "a", weights="w", cluster="g") for d in (data, other))
    assert numbers(after) == approx(numbers(before), rel=1e-5)


@pytest.mark.parametrize("method", SIMPLE)
def test_clusters_of_one_row_change_nothing(method):
    data = sample().with_columns(g=row)
    plain, clustered = (method(data, "t", "y", CONTROLS, cluster=g) for g in (None, "g"))
    assert clustered.std_error == approx(plain.std_error)


def test_with_many_clusters_the_error_is_that_of_statsmodels():
    frame = case_of(designs.clustered, clusters=500, by_cluster=True).data.to_pandas()
    fit = smf.ols("y ~ t + a + wealth", frame).fit(cov_type="cluster", cov_kwds={"groups": frame.g})
    found = ols(frame, "t", "y", ["a", "wealth"], cluster="g")
    assert (found.value, found.std_error) == approx((fit.params["t"], fit.bse["t"]), rel=0.01)


@pytest.mark.parametrize("method", [ipw, aipw])
def test_copies_of_a_row_add_nothing_once_they_are_a_cluster(method):
    question = ("qsmk", "wt82_71", ["age", "sex", "smokeintensity", "wt71"])
    once = method(load_nhefs(), *question)
    copied = method(pl.concat([load_nhefs()] * 20), *question, cluster="seqn")
    assert copied.value == approx(once.value, abs=once.std_error / 3)
    assert copied.std_error == approx(once.std_error, rel=0.05)


def test_a_regression_on_several_arms_is_that_of_statsmodels():
    frame = case_of(designs.three_arms, varying=1).data.to_pandas()
    fit = smf.ols("y ~ C(t, Treatment('regular')) + a + b", frame).fit(cov_type="HC2")
    found = ols(frame, "t", "y", ["a", "b"], **ARMS)
    assert (found.value, found.std_error) == approx((fit.params.iloc[2], fit.bse.iloc[2]))


@pytest.mark.parametrize("method", SIMPLE)
def test_contrasts_of_several_arms_add_up(method):
    data = case_of(designs.three_arms, varying=1).data

    def contrast(treated, untreated):
        return method(data, "t", "y", ["a", "b"], treated=treated, untreated=untreated).value

    both_steps = contrast("aide", "small") + contrast("small", "regular")
    assert contrast("aide", "regular") == approx(both_steps)


@pytest.mark.parametrize("method", [*CATE, effects.cate])
def test_per_row_effects_between_two_of_several_arms(method):
    data = case_of(designs.three_arms, varying=1).data
    found = method(data, "t", "y", ["a", "b"], **ARMS).effects
    assert np.sqrt(np.mean((found - 1 - data["a"].to_numpy()) ** 2)) < 0.35


def test_an_absorbed_category_gives_what_its_dummies_would():
    frame = case_of(designs.small_stores, stores=320, rows=4).data.to_pandas()
    frame["a"], frame["w"] = np.sin(frame.index), 1 + frame.index % 3
    fit = smf.wls("y ~ t + a + store", frame, weights=frame.w).fit(cov_type="HC2")
    found = ols(frame, "t", "y", ["a", "store"], weights="w")
    assert (found.value, found.std_error) == approx((fit.params["t"], fit.bse["t"]))


def test_double_ml_answers_however_many_levels_have_one_arm():
    data = case_of(designs.small_stores, stores=600, rows=3).data
    found, fixed = (method(data, "t", "y", "store") for method in (double_ml, ols))
    assert found.value == approx(fixed.value, abs=fixed.std_error / 3)
    with pytest.raises(effects.OverlapError, match=r"trim=0\.05"):
        aipw(data, "t", "y", "store")
    trimmed = aipw(data, "t", "y", "store", trim=0.05)
    assert trimmed.ci_low < 0 < trimmed.ci_high


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "a"}, "'a' must be numbers, none negative"),
        ({"weights": "region"}, "'region' must be numbers"),
        ({"weights": "y"}, "'y' is both outcome and weights"),
        ({"cluster": "t"}, "'t' is both treatment and cluster"),
        ({"cluster": "arm"}, "lies in a single cluster"),
        ({"cluster": ["a", "b"]}, "cluster as one column name"),
        ({"treated": 1, "untreated": 1}, "both the treated and the untreated"),
        ({"treated": 1, "untreated": 2}, "holds 0 and 1, not 2"),
        ({"scale": "odds"}, "no scale 'odds'"),
        ({"scale": "ratio"}, "needs positive means"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        ipw(sample().with_columns(pl.col("y") - 2, arm="t"), "t", "y", "b", **options)


def test_many_controls_do_not_leak_a_row_into_its_own_prediction():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, 600))
    case = designs.confounded(rng, designs.named(x), 1 / (1 + np.exp(-x[0])), x[:3].sum(axis=0))
    study = read_study(case.data, "t", "y", case.adjust)
    assert find_controls(study).x.shape == study.x.shape


@pytest.mark.parametrize("as_text", [True, False])
@pytest.mark.parametrize("method", [aipw, double_ml])
def test_a_few_sites_are_adjusted_for_though_they_are_the_clusters(method, as_text):
    site = np.arange(1000) % 5
    controls = {"site": site.astype(str) if as_text else site * 3 % 5}
    case = designs.confounded(np.random.default_rng(0), controls, 0.15 + 0.175 * site, 2.5 * site)
    assert method(case.data, "t", "y", "site", cluster="site").value == approx(1, abs=0.25)


def test_pairs_of_clusters_get_the_error_of_their_differences():
    data = case_of(designs.paired_clusters).data
    means = data.group_by("g").agg(pl.col("y").mean()).sort("g")["y"].to_numpy()
    std_error = np.std(means[1::2] - means[::2], ddof=1) / np.sqrt(12)
    for method in (ols, ipw, aipw, double_ml):
        found = method(data, "t", "y", "pair", cluster="g")
        assert found.std_error == approx(std_error, rel=0.2)
    with pytest.raises(ValueError, match="only 12 clusters for a line with 12 terms"):
        g_formula(data, "t", "y", "pair", cluster="g")


def test_an_outcome_that_varies_only_in_rows_of_no_weight_is_refused():
    data = sample().with_columns(y=pl.col("y") * pl.col("flag"), w=1 - pl.col("flag").cast(int))
    with pytest.raises(ValueError, match="same in every row that is left"):
        ols(data, "t", "y", weights="w")
