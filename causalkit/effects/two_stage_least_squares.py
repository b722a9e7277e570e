"""Instrumental variables: use only the part of the treatment that the instrument moves."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from causalkit._columns import Frame
from causalkit._encoding import expand, independent_columns
from causalkit._errors import InputError
from causalkit._names import Label, Names, as_names
from causalkit.effects._inference import (
    Statistic,
    covariance,
    critical_value,
    estimate,
    standard_error,
)
from causalkit.effects._inputs import has_two_values
from causalkit.effects._parameters import with_parameters
from causalkit.effects._regression import slope
from causalkit.effects._study import Study, read_study
from causalkit.effects.estimate import Estimate


@dataclass(frozen=True, repr=False, kw_only=True)
class IVEstimate(Estimate):
    """An `Estimate` whose interval is Anderson and Rubin's, with the strength of its instrument."""

    first_stage_f: float  # the classical F, which textbooks report
    robust_first_stage_f: float  # with HC2 errors, or clustered ones

    def __repr__(self) -> str:
        too_weak = ", too weak to bound the effect" if self.ci_high == inf else ""
        strength = f"first-stage F {self.first_stage_f:,.2f}{too_weak}"
        return f"{super().__repr__()}; Anderson-Rubin interval, {strength}"


@with_parameters
def two_stage_least_squares(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    instrument: str,
    treated: Label = None,
    cluster: str | None = None,
    weights: str | None = None,
    drop_missing: bool = False,
) -> IVEstimate:
    """The instrument's effect on the outcome over its effect on the treatment, given the controls.

        t = first_stage  z + c x + noise        z is the instrument
        y = reduced_form z + d x + noise
        effect = reduced_form / first_stage

    With a binary instrument and treatment and no controls, this is the average effect among
    compliers, the LATE (Imbens and Angrist 1994). The interval stays valid when the instrument is
    weak (Anderson and Rubin 1949): it then grows, in the end to the whole line.

    >>> import polars as pl
    >>> data = pl.DataFrame({"offer": [0, 0, 1, 1] * 25, "t": [0, 0, 0, 1] * 25})
    >>> data = data.with_columns(y=pl.Series([1, 2, 1, 5] * 25))
    >>> result = two_stage_least_squares(data, "t", "y", instrument="offer")
    >>> result.estimand, round(result.value, 3), round(result.first_stage_f, 1)
    ('LATE', 3.0, 49.0)
    """
    name = _one_name(instrument)
    study = read_study(
        data,
        treatment,
        outcome,
        adjust,
        treated=treated,
        cluster=cluster,
        weights=weights,
        drop_missing=drop_missing,
        dose_allowed=True,
        also=name,
    )
    z = _instrument(study, name)

    first_stage = slope(study, study.t, z)
    reduced_form = slope(study, study.y, z)
    if abs(first_stage.value) < 1e-10 * study.t.std():
        raise ValueError(
            f"The instrument {name!r} does not move {treatment!r} at all; choose another."
        )
    effect = reduced_form / first_stage

    is_late = study.binary and has_two_values(z) and not study.x.size and study.absorbed is None
    estimand = "LATE" if is_late else "IV coefficient"
    usual = estimate(study, effect, estimand, "two_stage_least_squares", first_stage.df)
    low, high = _anderson_rubin(reduced_form, first_stage, critical_value(first_stage.df))
    return IVEstimate(
        **vars(replace(usual, ci_low=low, ci_high=high)),
        first_stage_f=_f_statistic(first_stage.value, first_stage.classical_error),
        robust_first_stage_f=_f_statistic(first_stage.value, standard_error(first_stage)),
    )


def _anderson_rubin(on_y: Statistic, on_t: Statistic, critical: float) -> tuple[float, float]:
    """The span of the effects b for which the instrument has no significant slope on y - b t.

    That slope is on_y - b on_t. Its square and its variance are both quadratic in b, so the ends
    of the span solve  tt b^2 - 2 yt b + yy = 0.
    """
    yy, yt, tt = (
        u.value * v.value - critical**2 * covariance(u, v)
        for u, v in [(on_y, on_y), (on_y, on_t), (on_t, on_t)]
    )
    if tt <= 0:  # the first stage is not significant, so no large effect can be ruled out
        return -inf, inf
    reach = max(yt**2 - yy * tt, 0) ** 0.5
    return (yt - reach) / tt, (yt + reach) / tt


def _f_statistic(value: float, std_error: float) -> float:
    return (value / std_error) ** 2 if std_error > 1e-10 * abs(value) else inf


def _one_name(instrument: str) -> str:
    names = as_names(instrument)
    if len(names) != 1 or not isinstance(names[0], str | int):
        raise InputError(f"{instrument!r} is not one column name", "pick one instrument.")
    return names[0]


def _instrument(study: Study, name: str) -> np.ndarray:
    """The instrument as numbers, once it is clear that it varies by itself."""
    if name in (study.treatment, study.outcome, *study.controls):
        raise ValueError(
            f"The instrument {name!r} is also the treatment, the outcome or a control; give each "
            "column one role."
        )
    features = expand(study.columns[name])
    if len(features) > 1:
        raise ValueError(
            f"The instrument {name!r} has {len(features):,} labels; turn it into a number or into "
            "two groups."
        )
    z = features[0].of(study.columns[name]) if features else np.zeros(study.n)
    if not independent_columns(np.column_stack([study.x, study.within(z)])).all():
        raise ValueError(
            f"The instrument {name!r} is constant, or fixed by the controls; choose one that "
            "varies by itself."
        )
    return z
