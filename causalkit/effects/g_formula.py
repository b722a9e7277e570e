"""The adjustment formula: predict each row's outcome in both arms, and average the difference."""

from dataclasses import replace

import numpy as np

from causalkit._columns import Frame
from causalkit._encoding import independent_columns
from causalkit._errors import InputError
from causalkit._names import Label, Names
from causalkit.effects._inference import Statistic, average, estimate
from causalkit.effects._parameters import with_parameters
from causalkit.effects._positivity import overlapping
from causalkit.effects._regression import combination, least_squares, with_constant
from causalkit.effects._study import Study, read_study
from causalkit.effects.estimate import Estimate


@with_parameters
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
    """The ATE or ATT from a linear regression in each arm (Robins 1986).

        mu1(x) = E[y | t = 1, x]        a line, fitted to the treated
        mu0(x) = E[y | t = 0, x]        a line, fitted to the untreated

        ATE = mean of mu1(x) - mean of mu0(x), over all rows
        ATT = mean of y      - mean of mu0(x), over the treated

    >>> import polars as pl
    >>> data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 5 + [1] * 14 + [0]})
    >>> data = data.with_columns(y=3 * pl.col("z") + pl.col("t") * (1 + 4 * pl.col("z")))
    >>> [round(g_formula(data, "t", "y", "z", estimand=e).value, 3) for e in ("ATE", "ATT")]
    [3.0, 3.571]
    """
    study = read_study(data, treatment, outcome, adjust, treated=treated, drop_missing=drop_missing)
    study = overlapping(study, estimand, trim)
    t, y = study.t, study.y

    if estimand == "ATE":
        everyone = np.ones(study.n)
        mean1 = _mean_of_mu(study, arm=1, among=everyone)
        mean0 = _mean_of_mu(study, arm=0, among=everyone)
    else:
        mean1 = average(t * y, among=t, weights=t)
        mean0 = _mean_of_mu(study, arm=0, among=t)
    return estimate(study, mean1 - mean0, estimand, "g_formula")


def _mean_of_mu(study: Study, arm: int, among: np.ndarray) -> Statistic:
    """Fit a line to one arm, predict every row with it, and average `among` the marked rows."""
    in_arm = study.t == arm
    x, offset = _what_the_arm_can_learn(study, in_arm)

    line = least_squares((study.y - offset)[in_arm], x[in_arm])
    mu = line.predict(with_constant(x)) + offset
    mean = average(mu * among, among, weights=0)

    # Chance enters twice: through which rows are averaged, and through the fitted line.
    of_line = combination(line, point=among @ with_constant(x) / among.sum())
    influence, weights = np.zeros((2, study.n))
    influence[in_arm], weights[in_arm] = of_line.influence, of_line.weights
    return replace(mean, influence=mean.influence + influence, weights=weights)


def _what_the_arm_can_learn(study: Study, in_arm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The controls that vary within the arm, and an offset for the rest. Usually that is x and 0.

    An arm cannot learn about a rare label that it lacks. Such a column keeps its coefficient from
    a regression on both arms, which gives those few rows the common effect.
    """
    x, size = study.x, in_arm.sum()
    if size <= x.shape[1] + 1:
        raise InputError(
            f"The {'treated' if study.t[in_arm][0] else 'untreated'} arm of {study.treatment!r} "
            f"has only {size:,} rows for a line with {x.shape[1] + 1:,} terms",
            "use fewer controls, or ols.",
        )
    varies = independent_columns(x[in_arm] - x[in_arm].mean(axis=0))
    if varies.all():
        return x, np.zeros(study.n)
    on_both_arms = least_squares(study.y, np.column_stack([study.t, x])).params[2:]
    return x[:, varies], x[:, ~varies] @ on_both_arms[~varies]
