import numpy as np
import polars as pl
import pytest
from pytest import approx

from causalkit.effects import ols, robustness_value, sensitivity
from tests.effects.helpers import CONTROLS, sample


def twin_confounders(sign):
    """Two confounders of exactly the same strength, in a sample with no chance correlation."""
    draws = np.random.default_rng(0).normal(size=(200, 4))
    seen, hidden, u, noise = np.linalg.qr(draws - draws.mean(axis=0))[0].T
    t = 0.5 * (seen + hidden) + u
    y = sign * (t + 0.7 * (seen + hidden) + noise)
    return pl.DataFrame({"seen": seen, "hidden": hidden, "t": t, "y": y})


@pytest.mark.parametrize("sign", [1, -1])
def test_a_confounder_as_strong_as_the_benchmark_reaches_the_bound(sign):
    data = twin_confounders(sign)
    bound = sensitivity(data, "t", "y", "seen", benchmark="seen").bounds[0]
    full = sensitivity(data, "t", "y", ["seen", "hidden"]).estimate
    assert full.value == approx(sign)
    assert (bound.value, bound.ci_low, bound.ci_high) == approx((sign, full.ci_low, full.ci_high))


def test_a_confounder_at_the_robustness_value_leaves_nothing():
    data = twin_confounders(1).select("t", "y", "seen")
    strength = sensitivity(data, "t", "y").robustness_value
    basis = np.linalg.qr(data.to_numpy())[0].T
    t, y, other = basis * np.sign(np.sum(basis * data.to_numpy().T, axis=1))[:, None]
    rest = np.sqrt(strength) * y + np.sqrt(1 - strength) * other
    data = data.with_columns(hidden=np.sqrt(strength) * t + np.sqrt(1 - strength) * rest)
    assert ols(data, "t", "y", "hidden").value == approx(0, abs=1e-9)


def test_stronger_confounders_do_more():
    result = sensitivity(sample(), "t", "y", CONTROLS, benchmark=["a", "region"])
    values = [result.estimate.value] + [bound.value for bound in result.bounds]
    assert len(values) == 4 and values == sorted(values, reverse=True)
    assert "2x as strong as 'a' and 'region'" in str(result)


def test_a_bound_that_could_explain_the_whole_outcome_keeps_a_wide_interval():
    result = sensitivity(sample(), "t", "y", CONTROLS, benchmark="a", multiples=5)
    (bound,), plain = result.bounds, result.estimate
    assert bound.r2_outcome == 1
    assert bound.ci_high - bound.ci_low >= plain.ci_high - plain.ci_low


def test_a_multiple_that_cannot_exist_has_no_bound():
    result = sensitivity(twin_confounders(1), "t", "y", "seen", benchmark="seen", multiples=10)
    assert result.bounds == () and "Too little variance is left" in str(result)


def test_an_insignificant_coefficient_needs_no_confounder():
    assert robustness_value(0.1, 0.1, 100, alpha=0.05) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"benchmark": "regoin"}, "no control 'regoin'; did you mean 'region'"),
        ({"benchmark": "again"}, "'again' adds nothing"),
        ({"benchmark": "b", "multiples": [-1]}, "must be positive"),
        ({"alpha": 5}, "alpha"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        sensitivity(sample().with_columns(again="a"), "t", "y", [*CONTROLS, "again"], **options)


def test_an_exact_fit_leaves_nothing_to_explain():
    with pytest.raises(ValueError, match="fits 'y' exactly"):
        sensitivity(sample().with_columns(y=pl.col("t") + pl.col("a")), "t", "y", "a")
