"""When estimators refuse for want of overlap, what trimming does, and the `overlap` summary."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression

from causalkit.effects import (
    OverlapError,
    aipw,
    double_ml,
    g_formula,
    ipw,
    ols,
    overlap,
)
from causalkit.effects._positivity import supported_estimands
from tests.effects.helpers import ADJUSTING, CATE, CONTROLS, assigned_by, numbers, sample

BOTH = ["a", "b"]


def logistic(log_odds):
    return 1 / (1 + np.exp(-log_odds))


@pytest.mark.parametrize("rule", [lambda a, b: a > 0, lambda a, b: abs(a) > 1], ids=["a", "|a|"])
@pytest.mark.parametrize("method", ADJUSTING)
def test_a_treatment_fixed_by_a_control_is_refused(method, rule):
    with pytest.raises(OverlapError, match="no overlap") as refusal:
        method(assigned_by(rule, n=300), "t", "y", "a")
    assert refusal.value.supported == ()


HIDDEN_FROM_A_LOGIT = {
    "opposite corners": lambda a, b: a * b > 0,
    "outside a circle": lambda a, b: a**2 + b**2 > 1.5,
    "far from a diagonal": lambda a, b: abs(a - b) > 1.5,
    "stripes": lambda a, b: np.sin(4 * a) > 0,
    "certain in both tails": lambda a, b: np.where(abs(a) > 1.6, 1, 0.4),
    "certain in a band": lambda a, b: np.where(abs(a) < 0.12, 1, 0.4),
    "impossible in a corner": lambda a, b: np.where((a > 0.5) & (b > 0.3), 0, 0.5),
}
OVERLAPPING = {
    "a coin": lambda a, b: 0.5,
    "a logit": lambda a, b: logistic(a + 0.5 * b),
    "a rare treatment": lambda a, b: logistic(0.5 * a - 3.5),
    "likely in both tails": lambda a, b: np.where(abs(a) > 1, 0.9, 0.1),
    "a strong interaction": lambda a, b: logistic(4 * a * b).clip(0.1, 0.9),
}


@pytest.mark.parametrize("rule", HIDDEN_FROM_A_LOGIT)
@pytest.mark.parametrize("method", [g_formula, ipw])
def test_gaps_that_a_logit_cannot_see_are_refused(method, rule):
    for seed in range(3):
        with pytest.raises(OverlapError):
            method(assigned_by(HIDDEN_FROM_A_LOGIT[rule], 3000, seed), "t", "y", BOTH)


def test_a_narrow_gap_that_holds_many_of_a_few_treated_rows():
    data = assigned_by(lambda a, b: np.where(abs(a) < 0.004, 1, 0.01), n=100_000)
    with pytest.raises(OverlapError, match="for the ATT"):
        ipw(data, "t", "y", BOTH, estimand="ATT")


@pytest.mark.parametrize("rule", ["opposite corners", "stripes"])
def test_a_large_table_is_not_waved_through_on_its_sample(rule):
    with pytest.raises(OverlapError, match="no overlap"):
        ols(assigned_by(HIDDEN_FROM_A_LOGIT[rule], n=30_000), "t", "y", BOTH)


@pytest.mark.parametrize("rule", OVERLAPPING)
def test_real_overlap_is_seldom_refused(rule):
    """Where the true chance is 0.9, a long streak of treated rows now and then looks like a gap."""
    results = [overlap(assigned_by(OVERLAPPING[rule], seed=s), "t", "y", BOTH) for s in range(20)]
    assert sum(result.supported != ("ATE", "ATT") for result in results) <= 1


@pytest.mark.parametrize(
    ("odd_score", "odd_rows", "supported"),
    [
        (0.009, 3, ("ATE", "ATT")),
        (0.009, 4, ("ATT",)),
        (0.011, 20, ("ATE", "ATT")),
        (0.991, 4, ()),
    ],
)
def test_the_rule_at_its_edges(odd_score, odd_rows, supported):
    t = np.repeat([0, 1] if odd_score < 0.5 else [1, 0], 50)
    e = np.where(np.arange(100) < odd_rows, odd_score, 0.5)
    assert supported_estimands(np.array([1 - t, t]), np.array([1 - e, e])) == supported


@pytest.mark.parametrize("method", [g_formula, ipw, aipw])
def test_where_some_are_never_treated_the_att_remains(method):
    data = assigned_by(lambda a, b: np.where(a > 0.7, 0, 0.5))
    with pytest.raises(OverlapError, match="can support the ATT") as refusal:
        method(data, "t", "y", "a")
    assert refusal.value.supported == ("ATT",)
    result = method(data, "t", "y", "a", estimand="ATT")
    assert result.value == approx(2, abs=3 * result.std_error)


@pytest.mark.parametrize("method", [g_formula, ipw, aipw])
def test_where_some_are_always_treated_trimming_remains(method):
    data = assigned_by(lambda a, b: np.where(abs(a) > 1.2, 1, 0.4))
    with pytest.raises(OverlapError, match=r"for the ATT: .* \(trim=0.05\)"):
        method(data, "t", "y", "a", estimand="ATT")
    result = method(data, "t", "y", "a", trim=0.05)
    assert result.value == approx(2, abs=3 * result.std_error)
    assert result.estimand == "ATE in the trimmed population"
    assert f"trimmed {1000 - result.n} of 1,000 rows" in str(result)


@pytest.mark.parametrize("method", [ols, double_ml])
def test_a_slope_needs_only_some_overlap(method):
    result = method(assigned_by(lambda a, b: logistic(3 * a)), "t", "y", "a")
    assert result.value == approx(2, abs=3 * result.std_error)


def test_a_dose_fixed_by_the_controls_is_refused():
    data = sample().with_columns(t=pl.col("a") + 1e-3 * pl.col("b"))
    with pytest.raises(OverlapError, match="all but fixed by 'a'"):
        ols(data, "t", "y", "a")


def test_many_controls_make_ols_noisy_but_do_not_stop_it():
    rng = np.random.default_rng(0)
    controls, t = pl.DataFrame(rng.normal(size=(200, 150))), rng.integers(2, size=200)
    data = controls.with_columns(t=t, y=2 * t + rng.normal(size=200))
    result = ols(data, "t", "y", controls.columns)
    assert result.value == approx(2, abs=3 * result.std_error)


@pytest.mark.parametrize("method", [g_formula, ipw])
def test_trimming_is_the_same_as_leaving_the_rows_out(method):
    data = assigned_by(lambda a, b: logistic(2 * a))
    e = overlap(data, "t", "y", BOTH).propensity
    by_hand = method(data.filter((e >= 0.1) & (e <= 0.9)), "t", "y", BOTH)
    assert numbers(method(data, "t", "y", BOTH, trim=0.1)) == approx(numbers(by_hand))


def test_a_trim_that_removes_nothing_changes_nothing():
    assert ipw(sample(), "t", "y", "a", trim=0.001) == ipw(sample(), "t", "y", "a")


@pytest.mark.parametrize("trim", [-0.1, 0.5, 5, "0.1", True, float("nan")])
def test_a_trim_must_be_a_small_chance(trim):
    with pytest.raises(ValueError, match="not a number from 0 to under"):
        ipw(sample(), "t", "y", "a", trim=trim)


def test_a_trim_that_leaves_nothing():
    with pytest.raises(OverlapError, match="try a smaller trim"):
        ipw(assigned_by(lambda a, b: 0.05), "t", "y", "a", trim=0.3)


def test_the_summary_of_a_small_table():
    data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 8 + [1] * 10 + [0] * 2})
    result = overlap(data, "t", ["z"])
    assert result.propensity == approx([0.2] * 10 + [0.8] * 10)
    assert result.effective_sample_size == approx({"treated": 6.4, "untreated": 6.4})
    assert result.balance.row(0) == ("z", approx(0.6 / np.sqrt(0.16 / 0.9)), approx(0))


def test_balance_lists_every_level():
    labels = overlap(sample(), "t", "y", CONTROLS).balance["covariate"].to_list()
    assert labels == ["a", "b", "flag=True", "region=east", "region=north", "region=west"]


@pytest.mark.parametrize("adjust", [[], ["$a$ ^ $"]])
def test_the_summary_and_picture_survive_no_overlap_and_no_controls(adjust, tmp_path):
    data = assigned_by(lambda a, b: a > 0).rename({"a": "$a$ ^ $"})
    result = overlap(data, "t", "y", adjust)
    figure = result.plot(tmp_path / "new" / "overlap.png")
    assert (tmp_path / "new" / "overlap.png").stat().st_size > 1000
    assert ("neither" in figure.get_suptitle()) == bool(adjust)
    assert figure.get_suptitle() in str(result)


@pytest.mark.parametrize("rows", [1, 10, 40])
@pytest.mark.parametrize("method", CATE)
def test_a_level_that_only_one_arm_has_does_not_pass_for_an_effect(method, rows):
    staff = pl.Series("staff", np.arange(2000) < rows)
    data = assigned_by(lambda a, b: 0.5, n=2000).with_columns(
        staff, t=pl.max_horizontal("t", staff)
    )
    data = data.with_columns(y=pl.col("y") + 100 * staff.cast(int))
    assert method(data, "t", "y", ["a", "staff"]).effects == approx(2, abs=0.3)


def test_a_sharp_rule_is_found_however_the_two_arms_are_numbered():
    data = assigned_by(lambda a, b: abs(a) > 1).with_columns(t=pl.col("t") + 1)
    with pytest.raises(OverlapError, match="all but fixed"):
        double_ml(data, "t", "y", "a", treatment_learner=LinearRegression())


LEVEL_OFF = {
    "a steep slope": lambda a, b: logistic(4 * a).clip(0.05, 0.95),
    "a step on a sum": lambda a, b: np.where(a + b > 0, 0.9, 0.1),
}


@pytest.mark.parametrize("rule", LEVEL_OFF)
def test_chances_that_level_off_are_not_taken_for_certainties(rule):
    for seed in range(3):
        data = assigned_by(LEVEL_OFF[rule], 3000, seed)
        assert overlap(data, "t", "y", BOTH).supported == ("ATE", "ATT")


def test_a_small_trial_with_many_controls_is_not_refused():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        controls = pl.DataFrame(rng.normal(size=(100, 30)))
        data = controls.with_columns(t=rng.integers(2, size=100), y=rng.normal(size=100))
        assert overlap(data, "t", "y", controls.columns).supported == ("ATE", "ATT")


def test_trimming_leaves_every_estimator_the_same_rows():
    data = assigned_by(lambda a, b: logistic(2 * a + 0.3 * b**2))
    rows = {method(data, "t", "y", BOTH, trim=0.1).n for method in (g_formula, ipw, aipw)}
    rows |= {len(method(data, "t", "y", BOTH, trim=0.1).rows) for method in CATE}
    assert len(rows) == 1 and rows.pop() < 800


@pytest.mark.parametrize("way_out", [{"estimand": "ATT"}, {"trim": 0.05}], ids=str)
@pytest.mark.parametrize("method", CATE)
def test_the_ways_out_that_a_cate_model_offers_work(method, way_out):
    data = assigned_by(lambda a, b: np.where(a > 0.85, 0, 0.5), n=2000)
    with pytest.raises(OverlapError, match=r"estimand='ATT'.*trim=0.05"):
        method(data, "t", "y", BOTH)
    model = method(data, "t", "y", BOTH, **way_out)
    assert model.predict(data.filter(t=1)).mean() == approx(2, abs=0.15)


def test_a_sharp_rule_across_many_controls_is_refused():
    for seed in range(5):
        x = np.random.default_rng(seed).normal(size=(300, 20))
        data = pl.DataFrame(x).with_columns(t=x.sum(axis=1) > 0)
        assert overlap(data, "t", adjust=data.columns[:20]).supported == ()


def test_the_trim_that_is_advised_suits_a_rare_treatment():
    data = assigned_by(lambda a, b: np.where(a > 0.5, 0, 0.03), n=20_000)
    with pytest.raises(OverlapError) as refusal:
        g_formula(data, "t", "y", "a")
    advised = refusal.value.advice[-2]
    assert g_formula(data, "t", "y", "a", trim=advised.value).value == approx(2, abs=0.15)
