"""Augmented inverse probability weighting: the doubly robust estimate of an average effect."""

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Label, Names
from causalkit.effects._crossfit import SMALLEST_ARM, CrossFit
from causalkit.effects._inference import Statistic, average, estimate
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
    treated: Label = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> Estimate:
    """The ATE or ATT from a model of each arm's outcome, corrected by its weighted residuals.

        e   = P(t = 1 | x)          the propensity score
        mu1 = E[y | t = 1, x]       mu0 = E[y | t = 0, x]

        ATE = mean of  mu1 + t (y - mu1) / e
            - mean of  mu0 + (1 - t) (y - mu0) / (1 - e)

        ATT = sum of  t y                                       over sum(t)
            - sum of  t mu0 + (1 - t) (y - mu0) e / (1 - e)     over sum(t)

    It is right if either the outcome models or the propensity model are (Robins, Rotnitzky and
    Zhao 1994). All three are cross-fitted: each row is predicted by a model that never saw it.
    The propensity scores are then recalibrated, so that no row gets a huge weight by mistake.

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
        drop_missing=drop_missing,
        smallest_arm=SMALLEST_ARM,
    )
    study = overlapping(study, estimand, trim)
    predicted = CrossFit(study, learner, treatment_learner, seed)
    mean1, mean0 = arm_means(predicted, estimand, among=np.ones(study.n))
    return estimate(study, mean1 - mean0, estimand, "aipw")


def arm_means(predicted: CrossFit, estimand: str, among: np.ndarray) -> tuple[Statistic, Statistic]:
    """The two halves of the formula, `among` the rows that are marked 1."""
    t, y = predicted.study.t, predicted.study.y
    e = calibrated(predicted.treatment, t, estimand)

    if estimand == "ATE":
        mu0, mu1 = predicted.outcome_by_arm
        w1, w0 = among * t / e, among * (1 - t) / (1 - e)
        mean1 = average(among * mu1 + w1 * (y - mu1), among, weights=w1)
        mean0 = average(among * mu0 + w0 * (y - mu0), among, weights=w0)
    else:
        mu0 = predicted.untreated_outcome
        w1, w0 = among * t, among * (1 - t) * e / (1 - e)
        mean1 = average(w1 * y, among=w1, weights=w1)
        mean0 = average(w1 * mu0 + w0 * (y - mu0), among=w1, weights=w0)
    return mean1, mean0


def calibrated(e: np.ndarray, t: np.ndarray, estimand: str) -> np.ndarray:
    """Each score moved halfway to the share treated in a band of rows with like scores.

    Isotonic regression finds the bands (van der Laan and others 2025). An overconfident model
    then cannot give one row a huge weight, and nothing has to be clipped. Going all the way would
    add noise to scores that were right.

    >>> calibrated(np.linspace(0, 1, 6), np.array([0, 1, 0, 1, 1, 0]), "ATE").round(2)
    array([0.17, 0.27, 0.37, 0.63, 0.73, 0.83])
    """
    from scipy.optimize import isotonic_regression

    _, tie, counts = np.unique(e.round(9), return_inverse=True, return_counts=True)
    rate = isotonic_regression(np.bincount(tie, t) / counts, weights=counts).x.round(12)
    # A band that lacks a needed arm joins the next one, whose rows then stand in for it.
    mixed = rate[(rate > 0) & (rate < 1)]
    low, high = (mixed.min(), mixed.max()) if len(mixed) else (0, 0)
    band = np.unique(rate.clip(low if estimand == "ATE" else 0, high), return_inverse=True)[1][tie]
    return (e + (np.bincount(band, t) / np.bincount(band))[band]) / 2
