"""How strong a hidden confounder would have to be to explain a regression coefficient away.

Strength is a partial R squared: the share of the variance left by the controls that the confounder
would explain. All of it is from Cinelli and Hazlett (2020), *Making sense of sensitivity*.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import copysign, sqrt

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Label, Names, as_names, listing, unknown
from causalkit.effects._inference import critical_value
from causalkit.effects._parameters import with_parameters
from causalkit.effects._positivity import check_variation
from causalkit.effects._regression import Slope, slope
from causalkit.effects._study import Study, read_study
from causalkit.effects.estimate import Estimate


@dataclass(frozen=True)
class Bound:
    """The worst that a confounder some `multiple` as strong as the benchmark could do."""

    multiple: float
    r2_treatment: float
    r2_outcome: float
    value: float  # the coefficient, had that confounder been a control
    ci_low: float
    ci_high: float


@dataclass(frozen=True, repr=False)
class Sensitivity:
    """The result of `sensitivity`. It prints as a short summary."""

    estimate: Estimate  # with the classical standard error, on which the formulas rest
    partial_r2: float  # of the treatment with the outcome
    robustness_value: float  # the strength that would bring the coefficient to zero
    robustness_value_alpha: float  # the strength that would make it insignificant at `alpha`
    alpha: float
    benchmark: tuple[str, ...]
    bounds: tuple[Bound, ...]  # one for each multiple that is possible at all

    def __repr__(self) -> str:
        lines = [
            repr(self.estimate),
            f"Robustness value {self.robustness_value:.1%}: a hidden confounder that explains this "
            "share of what is left of both treatment and outcome would bring the coefficient to 0.",
            f"With {self.robustness_value_alpha:.1%}, it would not be significant at the "
            f"{100 * self.alpha:g}% level.",
        ]
        for bound in self.bounds:
            value, low, high = map(
                self.estimate.rounded, (bound.value, bound.ci_low, bound.ci_high)
            )
            lines.append(
                f"A confounder {bound.multiple:g}x as strong as {listing(self.benchmark)} "
                f"({bound.r2_treatment:.1%} of treatment, {bound.r2_outcome:.1%} of outcome): "
                f"{value} ({100 * (1 - self.alpha):g}% CI {low} to {high})"
            )
        if self.benchmark and not self.bounds:
            lines.append(
                f"Too little variance is left for a confounder as strong as "
                f"{listing(self.benchmark)}; try smaller multiples."
            )
        return "\n".join(lines)


def robustness_value(value: float, std_error: float, df: int, alpha: float = 1.0) -> float:
    """The least strength, with both treatment and outcome, that makes a coefficient insignificant.

        f = |value / std_error| / sqrt(df)
        robustness value = 2 / (1 + sqrt(1 + 4 / (f - critical)^2))

    Here `critical` is the f that is just significant at `alpha`.

    >>> [round(robustness_value(0.09731582, 0.02325654, 783, alpha), 5) for alpha in (1, 0.05)]
    [0.13878, 0.07626]

    Parameters
    ----------
    value, std_error
        A regression coefficient and its classical standard error.
    df
        The regression's residual degrees of freedom: its rows less its coefficients.
    alpha
        The level of significance. At 1, the coefficient has to be brought to zero.
    """
    if not (std_error > 0 and df >= 2 and 0 < alpha <= 1):
        raise ValueError(
            f"std_error={std_error!r}, df={df!r} and alpha={alpha!r} do not fit; give a positive "
            "standard error, at least 2 degrees of freedom and an alpha in (0, 1], such as 0.05."
        )
    f = abs(value / std_error) / sqrt(df)
    critical = critical_value(df - 1, alpha) / sqrt(df - 1)
    if f <= critical:
        return 0.0
    if f * critical > 1:  # explaining less of the outcome then does more, by a wider interval
        return (f**2 - critical**2) / (1 + f**2)
    return 2 / (1 + sqrt(1 + 4 / (f - critical) ** 2))


@with_parameters
def sensitivity(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    benchmark: Names | None = None,
    multiples: float | Iterable[float] = (1, 2, 3),
    alpha: float = 0.05,
    treated: Label = None,
    untreated: Label = None,
    drop_missing: bool = False,
) -> Sensitivity:
    """The robustness value of the `ols` coefficient, and how a known control compares with it.

        bias = std_error sqrt(df r2_outcome r2_treatment / (1 - r2_treatment))

    Here r2_treatment and r2_outcome are the shares of variance, of what the regression leaves,
    that a hidden confounder would explain. Each bound supposes one that is some multiple as strong
    as the benchmark, and works against the finding.

    >>> from causalkit.data import load_nhefs
    >>> result = sensitivity(load_nhefs(), "qsmk", "wt82_71", ["age", "sex"], benchmark="age")
    >>> result.bounds[0].r2_treatment < result.robustness_value
    True
    """
    study = read_study(
        data,
        treatment,
        outcome,
        adjust,
        treated=treated,
        untreated=untreated,
        drop_missing=drop_missing,
        dose_allowed=True,
    )
    b = slope(study, study.y, study.t)
    check_variation(study, b.regressor_left)
    if b.residuals.std() < 1e-10 * study.y.std():
        raise ValueError(
            f"The regression fits {outcome!r} exactly, which leaves nothing for a confounder to "
            "explain; check for a control that is computed from the outcome."
        )
    value, std_error, df = b.value, b.classical_error, b.spare_rows
    margin, method = critical_value(df) * std_error, "ols, classical SE"
    interval = value - margin, value + margin
    fit = Estimate(
        value, std_error, *interval, "Regression coefficient", method, study.n, study.notes
    )

    to_zero, to_insignificant = (robustness_value(value, std_error, df, a) for a in (1, alpha))
    names = tuple(sorted(as_names(benchmark), key=str))
    bounds = []
    if names:
        strengths = _strengths(study, names, b)
        bounds = [_bound(fit, df, alpha, k, *strengths) for k in _check_multiples(multiples)]
    partial_r2 = value**2 / (value**2 + df * std_error**2)
    possible = tuple(bound for bound in bounds if bound)
    return Sensitivity(fit, partial_r2, to_zero, to_insignificant, alpha, names, possible)


def _strengths(study: Study, names: tuple[str, ...], b: Slope) -> tuple[float, float]:
    """The benchmark's partial R squared with the treatment, and with the outcome."""
    for name in names:
        if name not in study.controls:
            raise unknown("control", name, study.controls)
    short = slope(
        study.adjusting_for([c for c in study.controls if c not in names]), study.y, study.t
    )
    if short.spare_rows == b.spare_rows:
        raise ValueError(
            f"The benchmark {listing(names)} adds nothing to the other controls; choose another, "
            "or name it together with those that repeat it."
        )
    r2_treatment = 1 - b.regressor_left.var() / short.regressor_left.var()
    r2_outcome = 1 - b.residuals.var() / short.residuals.var()
    return max(float(r2_treatment), 0.0), max(float(r2_outcome), 0.0)


def _bound(
    fit: Estimate, df: int, alpha: float, k: float, on_treatment: float, on_outcome: float
) -> Bound | None:
    r2_treatment = k * on_treatment / (1 - on_treatment)
    if r2_treatment >= 1:
        return None
    # Both cause the treatment, so given it the confounder and the benchmark are related.
    related = r2_treatment * on_treatment / (1 - k * on_treatment)
    stretch = (sqrt(k) + sqrt(related)) ** 2 / (1 - related)
    r2_outcome = min(stretch * on_outcome / (1 - on_outcome), 1.0)

    bias = fit.std_error * sqrt(df * r2_outcome * r2_treatment / (1 - r2_treatment))
    value = fit.value - copysign(bias, fit.value)
    # Where the bound says only "up to all of the outcome", no gain in precision can be counted on.
    unexplained = 1 - r2_outcome if r2_outcome < 1 else 1
    std_error = fit.std_error * sqrt(unexplained / (1 - r2_treatment) * df / (df - 1))
    margin = critical_value(df - 1, alpha) * std_error
    return Bound(k, r2_treatment, r2_outcome, value, value - margin, value + margin)


def _check_multiples(multiples: float | Iterable[float]) -> list[float]:
    values = list(multiples) if isinstance(multiples, Iterable) else [multiples]
    if not values or not all(isinstance(k, int | float | np.number) and k > 0 for k in values):
        raise ValueError(f"multiples={multiples!r} must be positive numbers, such as (1, 2, 3).")
    return values
