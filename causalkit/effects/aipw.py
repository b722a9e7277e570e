"""Augmented inverse probability weighting: the doubly robust estimate of an average effect."""

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Names
from causalkit.effects.crossfit import SMALLEST_ARM, expected_treatment, outcomes_by_arm
from causalkit.effects.estimate import Estimate, degrees_of_freedom, estimate_of
from causalkit.effects.gaps import with_gaps
from causalkit.effects.learners import Learner
from causalkit.effects.positivity import check_overlap, target_rows, trim_study
from causalkit.effects.study import Label, Study, read_study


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
    """The ATE or ATT from outcome models, corrected by their inverse-weighted residuals.

    It is right if either the outcome models or the propensity model are (Robins, Rotnitzky and
    Zhao 1994). `learner` predicts the outcome in each arm and `treatment_learner` the treatment.
    Both are cross-fitted, and may be any scikit-learn learner.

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
    target_rows(study, estimand)  # a misspelt estimand should not wait for the fits
    e = expected_treatment(study, treatment_learner, seed)
    if trim is not None:
        study = trim_study(study, with_gaps(study, e), trim, SMALLEST_ARM)
        e = expected_treatment(study, treatment_learner, seed) if study.trimmed else e
    check_overlap(study, with_gaps(study, e), estimand)
    scores, weights = (ate_scores if estimand == "ATE" else att_scores)(study, e, learner, seed)
    value, std_error = mean_of_scores(scores, target_rows(study, estimand))
    return estimate_of(study, value, std_error, estimand, "aipw", degrees_of_freedom(weights))


def ate_scores(
    study: Study, e: np.ndarray, learner: Learner, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """A noisy but unbiased effect for each row, and the weight that its residual got."""
    t, y, e = study.t, study.y, calibrated(e, study.t, "ATE")
    y0, y1 = outcomes_by_arm(study, [0, 1], learner, seed)
    weights = t / e - (1 - t) / (1 - e)
    return y1 - y0 + weights * (y - np.where(t == 1, y1, y0)), weights


def att_scores(
    study: Study, e: np.ndarray, learner: Learner, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same for the ATT. Treated outcomes are seen, so only the untreated need a model."""
    t, y, e = study.t, study.y, calibrated(e, study.t, "ATT")
    (y0,) = outcomes_by_arm(study, [0], learner, seed)
    weights = t - (1 - t) * e / (1 - e)
    return weights * (y - y0), weights


def mean_of_scores(scores: np.ndarray, target: np.ndarray) -> tuple[float, float]:
    """The scores' total for each row of the target population, and its standard error."""
    value = scores.sum() / target.sum()
    return value, np.std(scores - value * target, ddof=1) * np.sqrt(len(scores)) / target.sum()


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
