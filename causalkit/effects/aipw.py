"""Augmented inverse probability weighting: the doubly robust estimate of an average effect."""

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Label, Names
from causalkit.effects._crossfit import SMALLEST_ARM, CrossFit
from causalkit.effects._inference import Statistic, average, compare
from causalkit.effects._learners import Learner
from causalkit.effects._parameters import with_parameters
from causalkit.effects._positivity import overlapping
from causalkit.effects._study import read_study
from causalkit.effects.estimate import Estimate


@with_parameters
def aipw(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    estimand: str = "ATE",
    learner: Learner = None,
    treatment_learner: Learner = None,
    trim: float | None = None,
    scale: str = "difference",
    treated: Label = None,
    untreated: Label = None,
    cluster: str | None = None,
    weights: str | None = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> Estimate:
    """The ATE or ATT from a model of each arm's outcome, corrected by its weighted residuals.

        t1  = 1 for the treated, else 0       t0  = the same for the untreated
        e1  = P(treated | x)                  e0  = P(untreated | x)
        mu1 = E[y | treated, x]               mu0 = E[y | untreated, x]

        ATE = mean of  mu1 + w1 (y - mu1)     w1 = t1 / e1
            - mean of  mu0 + w0 (y - mu0)     w0 = t0 / e0

    Here x is the controls and y the outcome. The first line less the second is a row's *score*,
    so the ATE is the mean score. For the ATT the treated show their own outcome, and the untreated
    are weighted to look like them:

        ATT = sum(w1 y) / sum(w1)                        w1 = t1
            - sum(w1 mu0 + w0 (y - mu0)) / sum(w1)       w0 = t0 e1 / e0

    It is right if either the outcome models or the propensity model are (Robins, Rotnitzky and
    Zhao 1994). All are cross-fitted: the learner that predicts a row was trained on other rows.
    The propensity scores are then recalibrated on all rows, so that none gets a huge weight by
    mistake.

    >>> import polars as pl
    >>> z, u, noise = np.random.default_rng(0).normal(size=(3, 2000))
    >>> t = z**2 / 3 + u > 0.5
    >>> data = pl.DataFrame({"z": z, "t": t, "y": 2 * t + z**2 + noise})
    >>> round(aipw(data, "t", "y", "z").value, 1)
    2.0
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
        smallest_arm=SMALLEST_ARM,
    )
    study = overlapping(study, estimand, trim)
    predicted = CrossFit(study, learner, treatment_learner, seed)
    mean1, mean0 = arm_means(predicted, estimand, among=np.ones(study.n))
    return compare(study, mean1, mean0, scale, estimand, "aipw")


def arm_means(predicted: CrossFit, estimand: str, among: np.ndarray) -> tuple[Statistic, Statistic]:
    """The formula's two lines, `among` the rows that are marked 1. `aipw` marks them all."""
    study = predicted.study
    (t0, t1), y = study.arms[:2], study.y
    e0, e1 = predicted.propensities(estimand)

    if estimand == "ATE":
        mu0, mu1 = predicted.outcome_by_arm
        w1, w0 = among * t1 / e1, among * t0 / e0
        mean1 = average(study, among * mu1 + w1 * (y - mu1), among, outcome_weights=w1)
        mean0 = average(study, among * mu0 + w0 * (y - mu0), among, outcome_weights=w0)
    else:
        mu0 = predicted.untreated_outcome
        w1, w0 = among * t1, among * t0 * e1 / e0
        mean1 = average(study, w1 * y, among=w1, outcome_weights=w1)
        mean0 = average(study, w1 * mu0 + w0 * (y - mu0), among=w1, outcome_weights=w0)
    # This leaves the means alone. It widens their errors if a control has many small levels.
    return predicted.allowing_for_levels(mean1), predicted.allowing_for_levels(mean0)
