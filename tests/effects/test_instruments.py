from math import inf

import polars as pl
import pytest
from pytest import approx

from causalkit.effects import difference_in_means, two_stage_least_squares
from tests.effects.helpers import sample

DATA = sample().with_columns(dose=pl.col("t") + pl.col("b"), nudge=pl.col("offer") + pl.col("a"))


def test_without_controls_it_is_the_wald_ratio():
    on_outcome, on_treatment = (difference_in_means(DATA, "offer", y).value for y in "yt")
    result = two_stage_least_squares(DATA, "t", "y", instrument="offer")
    assert result.value == approx(on_outcome / on_treatment)


@pytest.mark.parametrize(
    ("treatment", "adjust", "instrument", "estimand"),
    [
        ("t", [], "offer", "LATE"),
        ("t", ["a"], "offer", "IV coefficient"),
        ("dose", [], "offer", "IV coefficient"),
        ("t", [], "nudge", "IV coefficient"),
    ],
)
def test_it_is_a_late_only_in_the_simplest_design(treatment, adjust, instrument, estimand):
    result = two_stage_least_squares(DATA, treatment, "y", adjust, instrument=instrument)
    assert result.estimand == estimand


def test_a_useless_instrument_bounds_nothing():
    result = two_stage_least_squares(DATA, "t", "y", instrument="b")
    assert (result.ci_low, result.ci_high) == (-inf, inf)
    assert "too weak to bound the effect" in str(result)


def test_with_full_compliance_it_is_the_experiment():
    result = two_stage_least_squares(DATA.with_columns(offer="t"), "t", "y", instrument="offer")
    plain = difference_in_means(DATA, "t", "y")
    assert (result.value, result.std_error) == approx((plain.value, plain.std_error))
    assert result.first_stage_f == inf


@pytest.mark.parametrize(
    ("instrument", "message"),
    [
        ("ofer", "did you mean 'offer'"),
        ("a", "'a' is also the treatment, the outcome or a control"),
        ("y", "'y' is also the treatment, the outcome or a control"),
        ("region", "'region' has 3 labels"),
        ("twice_a", "'twice_a' is constant, or fixed by the controls"),
        ("constant", "'constant' is constant"),
        (["offer", "b"], "pick one instrument"),
    ],
)
def test_a_bad_instrument_is_named(instrument, message):
    data = DATA.with_columns(twice_a=2 * pl.col("a"), constant=1)
    with pytest.raises(ValueError, match=message):
        two_stage_least_squares(data, "t", "y", "a", instrument=instrument)


def test_an_instrument_with_no_first_stage_at_all():
    data = pl.DataFrame({"z": [0, 0, 1, 1] * 5, "t": [0, 1] * 10, "y": range(20)})
    with pytest.raises(ValueError, match="'z' does not move 't' at all"):
        two_stage_least_squares(data, "t", "y", instrument="z")
