"""The adjustment formula: predict each row's outcome in both arms, and average the difference."""

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Names
from causalkit.effects.estimate import Estimate, degrees_of_freedom, estimate_of
from causalkit.effects.linear import Slope, fit_line, fit_slope, robust_error
from causalkit.effects.positivity import target_rows
from causalkit.effects.propensity import overlapping
from causalkit.effects.study import Label, Study, read_study


def g_formula(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    estimand: str = "ATE",
    trim: float | None = None,
    treated: Label = None,
    drop_missing: bool = False,
) -> Estimate:
    """The mean of E[Y | T = 1, Z] - E[Y | T = 0, Z], with a linear model in each arm (Robins 1986).

    The mean is over all rows for the "ATE", and over the treated for the "ATT". `trim` leaves out
    rows with a propensity below it or above one minus it.

    >>> import polars as pl
    >>> data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 5 + [1] * 14 + [0]})
    >>> data = data.with_columns(y=3 * pl.col("z") + pl.col("t") * (1 + 4 * pl.col("z")))
    >>> [round(g_formula(data, "t", "y", "z", estimand=e).value, 3) for e in ("ATE", "ATT")]
    [3.0, 3.571]
    """
    study = read_study(data, treatment, outcome, adjust, treated=treated, drop_missing=drop_missing)
    study, _ = overlapping(study, estimand, trim)
    target = target_rows(study, estimand)

    pooled = fit_slope(study.design, study.t, study.y)
    y0, weights0, error0 = _predict(study, 0, target, pooled)
    if estimand == "ATT":  # the treated show their Y(1), so it needs no model
        y1, weights1, error1 = study.y[target], np.full(target.sum(), 1 / target.sum()), 0.0
    else:
        y1, weights1, error1 = _predict(study, 1, target, pooled)
    effects = y1 - y0

    # Chance enters through each fitted line, and through who is in the sample.
    std_error = np.sqrt(error1**2 + error0**2 + effects.var(ddof=1) / len(effects))
    df = degrees_of_freedom(np.concatenate([weights1, weights0]))
    return estimate_of(study, effects.mean(), std_error, estimand, "g_formula", df)


def _predict(
    study: Study, arm: int, target: np.ndarray, pooled: Slope
) -> tuple[np.ndarray, np.ndarray, float]:
    """The target's outcomes in one arm; each row's weight in their mean, and its standard error."""
    rows, width = study.t == arm, study.design.shape[1]
    if rows.sum() <= width:
        raise ValueError(
            f"The {'treated' if arm else 'untreated'} arm of {study.treatment!r} has only "
            f"{rows.sum():,} rows for a line with {width:,} terms; use fewer controls, or ols."
        )
    # An arm cannot learn about a rare level that it lacks. Starting from the fit to both arms
    # gives that level the common effect, and changes nothing else.
    start = study.y - pooled.residuals + (arm - study.t) * pooled.value
    line = fit_line(study.design.T.compress(rows, axis=1).T, pooled.residuals[rows])
    predicted = (start + study.design @ line.coefficients)[target]
    weights = line.weights(target @ study.design / target.sum())
    return predicted, weights, robust_error(weights, line.residuals, line.leverage())
