"""Changes to a table that must not change any answer."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

from causalkit import effects
from tests.effects.helpers import CONTROLS, CROSS_FITTED, SIMPLE, numbers, sample


def unadjusted(data, treatment, outcome, adjust):
    return effects.difference_in_means(data, treatment, outcome)


instrumented = partial(effects.two_stage_least_squares, instrument="offer")
QUICK = [*SIMPLE, unadjusted, instrumented, effects.sensitivity, effects.overlap]


def new_units(data, rng):
    scale, origin = 10.0 ** rng.uniform(-8, 8, 2), rng.uniform(-1e4, 1e4, 2)
    a, b = ((pl.col(name) + origin[j]) * scale[j] for j, name in enumerate("ab"))
    return data.with_columns(a, b, flag=pl.col("flag") * 12.5 - 3, y=pl.col("y") + origin[0])


def repeated_control(data, rng):
    return data.with_columns(_again=pl.col(rng.choice(["a", "b"])), _constant=1.5, _same="region")


def new_order(data, rng):
    return data.select(rng.permutation(data.columns).tolist())


def as_pandas(data, rng):
    frame = data.to_pandas()
    frame["region"] = pd.Categorical(frame["region"], ["west", "unused", "east", "north"])
    return frame.set_axis(rng.integers(50, size=len(frame)))  # shuffled, with repeats


CHANGES = [new_units, repeated_control, new_order, as_pandas]


def controls(data, rng):
    return rng.permutation([c for c in data.columns if c not in ("t", "y", "offer")]).tolist()


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("method", QUICK)
def test_each_change_alone(method, change):
    for seed in range(3):
        data, rng = sample(seed), np.random.default_rng(seed)
        changed = change(data, rng)
        before = numbers(method(data, "t", "y", CONTROLS))
        assert numbers(method(changed, "t", "y", controls(changed, rng))) == approx(before)


@pytest.mark.parametrize("method", QUICK + CROSS_FITTED)
def test_all_changes_at_once_under_awkward_names(method):
    data = changed = sample()
    rng = np.random.default_rng(1)
    for change in CHANGES:
        changed = change(changed, rng)
    names = {"t": "class", "y": "order value ($)", "a": "Y", "b": "C"}
    adjust = [names.get(name, name) for name in controls(changed, rng)]
    changed = changed.rename(columns=names)
    untouched = changed.copy(deep=True)
    after = numbers(method(changed, "class", "order value ($)", adjust))
    assert after == approx(numbers(method(data, "t", "y", CONTROLS)), rel=1e-5)
    pd.testing.assert_frame_equal(changed, untouched)


@pytest.mark.parametrize("method", [*SIMPLE, unadjusted, instrumented, *CROSS_FITTED])
def test_an_effect_is_in_the_units_of_the_outcome(method):
    data = sample(n=150)
    before = numbers(method(data, "t", "y", "a"))
    for scale in (1e-9, 1e9):
        after = numbers(method(data.with_columns(pl.col("y") * scale), "t", "y", "a"))
        assert after / scale == approx(before, rel=1e-5)


@pytest.mark.parametrize("method", [effects.ols, instrumented, effects.double_ml])
def test_a_slope_is_per_unit_of_the_dose(method):
    data = sample(n=150).with_columns(t=pl.col("t") + 0.2 * pl.col("b"))
    in_milligrams = data.with_columns(t=1000 * pl.col("t") + 5e6)
    before, after = (numbers(method(frame, "t", "y", "a")) for frame in (data, in_milligrams))
    assert 1000 * after == approx(before, rel=1e-5)


@pytest.mark.parametrize("method", [*SIMPLE, unadjusted, instrumented, effects.sensitivity])
def test_the_order_of_rows_matters_only_to_folds(method):
    before, after = (method(d, "t", "y", CONTROLS) for d in (sample(), sample().sort("t", "a")))
    assert numbers(after) == approx(numbers(before))


@pytest.mark.parametrize("method", SIMPLE)
def test_powers_of_a_calendar_year_are_not_lost_to_rounding(method):
    def fit(origin):
        year = (pl.col("a") * 6).round() + origin
        data = sample().with_columns(year=year, square=year**2)
        return numbers(method(data, "t", "y", ["year", "square"]))

    assert fit(2010) == approx(fit(0))
