"""Instrumental variables: use only the part of the treatment that the instrument moves."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from causalkit._columns import Frame
from causalkit._encoding import expand
from causalkit._names import Names, as_names
from causalkit.effects.estimate import Estimate, critical_value, degrees_of_freedom, estimate_of
from causalkit.effects.linear import fit_slope, partial_out
from causalkit.effects.study import Label, Study, has_two_values, read_study


@dataclass(frozen=True, repr=False, kw_only=True)
class IVEstimate(Estimate):
    """An `Estimate` whose interval is Anderson and Rubin's, with the strength of its instrument."""

    first_stage_f: float  # the classical F, which textbooks report
    robust_first_stage_f: float  # with HC2 errors

    def __repr__(self) -> str:
        too_weak = ", too weak to bound the effect" if self.ci_high == inf else ""
        strength = f"first-stage F {self.first_stage_f:,.2f}{too_weak}"
        return f"{super().__repr__()}; Anderson-Rubin interval, {strength}"


def two_stage_least_squares(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    instrument: str,
    treated: Label = None,
    drop_missing: bool = False,
) -> IVEstimate:
    """The instrument's effect on the outcome over its effect on the treatment, given the controls.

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
        drop_missing=drop_missing,
        binary=False,
        also=name,
    )
    z = _instrument(study, name)

    first_stage = fit_slope(study.design, z, study.t)
    reduced_form = fit_slope(study.design, z, study.y)
    value = reduced_form.value / first_stage.value

    # The HC2 covariance of the two slopes gives the standard error, the interval and the F.
    weights = first_stage.weights / np.sqrt(np.maximum(1 - first_stage.leverage(), 1e-8))
    on_y, on_t = reduced_form.residuals * weights, first_stage.residuals * weights
    std_error = np.linalg.norm(on_y - value * on_t) / abs(first_stage.value)
    cov = np.array([[on_y @ on_y, on_y @ on_t], [on_y @ on_t, on_t @ on_t]])
    df = min(degrees_of_freedom(first_stage.weights), first_stage.df)
    low, high = _anderson_rubin([reduced_form.value, first_stage.value], cov, critical_value(df))

    is_late = study.binary and has_two_values(z) and not study.x.size
    estimand = "LATE" if is_late else "IV coefficient"
    wald = estimate_of(study, value, std_error, estimand, "two_stage_least_squares", df)
    return IVEstimate(
        **vars(replace(wald, ci_low=low, ci_high=high)),
        first_stage_f=_f_statistic(first_stage.value, first_stage.classical_error() ** 2),
        robust_first_stage_f=_f_statistic(first_stage.value, cov[1, 1]),
    )


def _anderson_rubin(slopes: list[float], cov: np.ndarray, critical: float) -> tuple[float, float]:
    """The span of the effects b for which the instrument has no significant slope on Y - b T.

    Squared, that slope and its standard error are both quadratic in b.
    """
    (yy, yt), (_, tt) = np.outer(slopes, slopes) - critical**2 * cov
    if tt <= 0:  # the first stage is not significant, so no large effect can be ruled out
        return -inf, inf
    reach = np.sqrt(max(yt**2 - yy * tt, 0))
    return float((yt - reach) / tt), float((yt + reach) / tt)


def _f_statistic(slope: float, variance: float) -> float:
    return float(slope**2 / variance) if variance > 1e-20 * slope**2 else inf


def _one_name(instrument: str) -> str:
    names = as_names(instrument)
    if len(names) != 1 or not isinstance(names[0], str | int):
        raise ValueError(f"instrument={instrument!r} is not one column name; pick one instrument.")
    return names[0]


def _instrument(study: Study, name: str) -> np.ndarray:
    """The instrument as numbers, once it is clear that it moves the treatment at all."""
    if name in (study.treatment, study.outcome, *study.encoding.levels):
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
    own = partial_out(study.design, z)
    if own.std() < 1e-6:
        raise ValueError(
            f"The instrument {name!r} is constant, or fixed by the controls; choose one that "
            "varies by itself."
        )
    if abs(own @ (study.t - study.t.mean())) < 1e-10 * study.n * own.std() * study.t.std():
        raise ValueError(
            f"The instrument {name!r} does not move {study.treatment!r} at all; choose another."
        )
    return z
