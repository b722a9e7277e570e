"""Making a model's scores into chances: of the rows that score 0.2, a fifth should be events."""

import numpy as np

from causalkit.effects._learners import Learner
from causalkit.effects._regression import logit


def platt(score: np.ndarray, is_event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A logit of the events on the scores' log odds (Platt 1999).

    A classifier's scores need not be chances at all: class weights, for one, shift every score.
    """
    p = score.clip(1e-3, 1 - 1e-3)  # a forest can give exactly 0 or 1
    return logit(is_event, np.log(p / (1 - p))[:, None], weights)[1]


def giving_chances(learner: Learner) -> Learner:
    """A classifier with Platt's step built in, for new rows. Any other learner is as it was."""
    from sklearn.base import BaseEstimator, is_classifier
    from sklearn.calibration import CalibratedClassifierCV

    if isinstance(learner, BaseEstimator) and is_classifier(learner):
        return CalibratedClassifierCV(learner, cv=3, ensemble=False)
    return learner


def halfway_isotonic(
    e: np.ndarray,
    t: np.ndarray,
    weights: np.ndarray,
    keep_bottom: bool = False,
    keep_top: bool = False,
) -> np.ndarray:
    """Each score moved halfway to the arm's actual share in a band of rows with like scores.

    Isotonic regression finds the bands (van der Laan and others 2025). An overconfident model
    then cannot give one row a huge weight, and nothing has to be clipped. Going all the way would
    add noise to scores that were right.

    >>> halfway_isotonic(np.linspace(0, 1, 6), np.array([0, 1, 0, 1, 1, 0]), np.ones(6)).round(2)
    array([0.17, 0.27, 0.37, 0.63, 0.73, 0.83])
    """
    from scipy.optimize import isotonic_regression

    tie = np.unique(e.round(9), return_inverse=True)[1]
    totals = np.bincount(tie, weights)
    rate = isotonic_regression(np.bincount(tie, weights * t) / totals, weights=totals).x.round(12)
    # A band that lacks a needed arm joins the next one, whose rows then stand in for it.
    mixed = rate[(rate > 0) & (rate < 1)]
    low, high = (mixed.min(), mixed.max()) if len(mixed) else (0.5, 0.5)
    rate = rate.clip(0 if keep_bottom else low, 1 if keep_top else high)
    band = np.unique(rate, return_inverse=True)[1][tie]
    return (e + (np.bincount(band, weights * t) / np.bincount(band, weights))[band]) / 2
