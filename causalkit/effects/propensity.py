"""Propensity scores from a plain logit, and the overlap checks that stand on them."""

import numpy as np

from causalkit.effects.gaps import with_gaps
from causalkit.effects.linear import partial_out
from causalkit.effects.positivity import check_estimand, check_overlap, check_variation, trim_study
from causalkit.effects.study import Study

ROWS_PER_CONTROL = 5  # in the smaller arm; with fewer, a logit can split the arms by luck


def overlapping(study: Study, estimand: str, trim: float | None) -> tuple[Study, np.ndarray]:
    """The study, trimmed on request, and its propensity scores. Too little overlap is an error."""
    check_estimand(estimand)
    study, logit, e = scores(study, trim)
    check_overlap(study, e, estimand)
    return study, logit


def scores(study: Study, trim: float | None) -> tuple[Study, np.ndarray, np.ndarray]:
    """The study, trimmed on request; its logit scores; and those with any gaps marked."""
    logit = logit_scores(study.design, study.t)
    e = with_gaps(study, logit)
    narrower = study if trim is None else trim_study(study, e, trim)
    return (study, logit, e) if narrower is study else scores(narrower, None)


def check_not_fixed(study: Study) -> None:
    """Refuse a regression in which the controls all but fix the treatment."""
    check_variation(study, study.t - partial_out(study.design, study.t))
    arm = (study.t == study.t.max()).astype(float)
    if np.all(study.t[arm == 0] == study.t.min()):
        enough = min(arm.sum(), study.n - arm.sum()) >= ROWS_PER_CONTROL * study.x.shape[1]
        e = logit_scores(study.design, arm) if enough else np.full(study.n, arm.mean())
        check_variation(study, study.t.min() + np.ptp(study.t) * with_gaps(study, e))


def logit_scores(design: np.ndarray, t: np.ndarray) -> np.ndarray:
    """P(t = 1) for each row, from an unpenalised logit fitted by Newton's method.

    Where a line splits the arms the coefficients have no limit, but the scores do: 0 and 1.

    >>> design = np.array([[1, -1]] * 4 + [[1, 1]] * 2)
    >>> logit_scores(design, np.array([0, 0, 0, 1, 1, 1])).round(6).tolist()
    [0.25, 0.25, 0.25, 0.25, 1.0, 1.0]
    """
    log_odds = np.full(len(t), np.log(t.mean() / (1 - t.mean())))
    loss = _loss(log_odds, t)
    for _ in range(100):
        e = _expit(log_odds)
        step = design @ newton_step(design, e, design.T @ (t - e))
        if step @ (t - e) < 1e-12:  # twice what the step would gain
            return _expit(log_odds + step)
        while (new_loss := _loss(log_odds + step, t)) > loss * (1 + 1e-12):
            step /= 2
        log_odds, loss = log_odds + step, new_loss
    return _expit(log_odds)


def newton_step(design: np.ndarray, e: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """The gradient, divided by the curvature of the logit's likelihood at the scores `e`."""
    weighted = design * np.sqrt(e * (1 - e))[:, None]
    return np.linalg.pinv(weighted.T @ weighted, rcond=1e-14, hermitian=True) @ gradient


def _expit(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-log_odds, 700)))


def _loss(log_odds: np.ndarray, t: np.ndarray) -> float:
    against = (1 - 2 * t) * log_odds
    return float(np.sum(np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))))
