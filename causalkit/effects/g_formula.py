"""The adjustment formula: predict each row's outcome in both arms, and average the difference."""

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Label, Names
from causalkit.effects._arm_model import regress_in_arm
from causalkit.effects._inference import average, compare
from causalkit.effects._parameters import with_parameters
from causalkit.effects._positivity import overlapping
from causalkit.effects._study import read_study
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
    scale: str = "difference",
    treated: Label = None,
    untreated: Label = None,
    cluster: str | None = None,
    weights: str | None = None,
    drop_missing: bool = False,
) -> Estimate:
    """The ATE or ATT from a linear regression in each arm (Robins 1986).

        t1  = 1 for the treated, else 0       t0  = the same for the untreated
        mu1 = E[y | treated, x]               a line, fitted to the treated
        mu0 = E[y | untreated, x]             a line, fitted to the untreated

        ATE = mean of mu1 - mean of mu0,      over all rows
        ATT = mean of y   - mean of mu0,      over the treated, who show their own outcome

    Here x is the controls and y the outcome. If y is true or false, each line is a logistic
    regression, so long as the arm has enough rows of both kinds.

    >>> import polars as pl
    >>> data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 5 + [1] * 14 + [0]})
    >>> data = data.with_columns(y=3 * pl.col("z") + pl.col("t") * (1 + 4 * pl.col("z")))
    >>> [round(g_formula(data, "t", "y", "z", estimand=e).value, 3) for e in ("ATE", "ATT")]
    [3.0, 3.571]
    """
    study = read_study(
        data,
        treatment,
        outcome,
        adjust,
        treated=treated,
        untreated=untreated,
        cluster=cluster,
        weights=weights,
        drop_missing=drop_missing,
    )
    study = overlapping(study, estimand, trim).with_all_dummies()
    (t0, t1), y = study.arms[:2], study.y

    mu0 = regress_in_arm(study, t0)
    if estimand == "ATE":
        mu1, everyone = regress_in_arm(study, t1), np.ones(study.n)
        mean1, mean0 = mu1.mean(among=everyone), mu0.mean(among=everyone)
    else:
        mean1, mean0 = average(study, t1 * y, among=t1, outcome_weights=t1), mu0.mean(among=t1)
    return compare(study, mean1, mean0, scale, estimand, "g_formula")  # mean1 - mean0, by default
