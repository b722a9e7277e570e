"""Propensity scores from a plain logit, and the overlap checks that stand on them."""

import numpy as np

from causalkit.effects.gaps import mark_gaps, sample_of_arms, with_gaps
from causalkit.effects.linear import blocks, partial_out
from causalkit.effects.positivity import check_estimand, check_overlap, check_variation, trim_study
from causalkit.effects.study import Study, has_two_values

ROWS_PER_CONTROL = 5  # in the smaller arm; with fewer, a logit can split the arms by luck
QUICK_LOOK = 250  # rows of each arm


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
    if not has_two_values(study.t):
        return
    t = study.t == study.t.max()
    # Few studies come near the limit, and a small sample is enough to show it.
    rows = sample_of_arms(t, max(QUICK_LOOK, 2 * ROWS_PER_CONTROL * study.x.shape[1]))
    if 2 * len(rows) < study.n and np.var(t[rows] - _chances(study, t, rows)) > t[rows].var() / 2:
        return
    check_variation(study, study.t.min() + np.ptp(study.t) * _chances(study, t, slice(None)))


def _chances(study: Study, t: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
    """Scores with their gaps for some rows, from the logit only if there are rows enough for it."""
    t = t[rows]
    enough = min(t.sum(), (~t).sum()) >= ROWS_PER_CONTROL * study.x.shape[1]
    e = logit_scores(study.design[rows], 1.0 * t) if enough else np.full(len(t), t.mean())
    return mark_gaps(study.x[rows], t, e)


def logit_scores(design: np.ndarray, t: np.ndarray) -> np.ndarray:
    """P(t = 1) for each row, from an unpenalised logit fitted by Newton's method.

    Where a line splits the arms the coefficients have no limit, but the scores do: 0 and 1.

    >>> design = np.array([[1, -1]] * 4 + [[1, 1]] * 2)
    >>> logit_scores(design, np.array([0, 0, 0, 1, 1, 1])).round(6).tolist()
    [0.25, 0.25, 0.25, 0.25, 1.0, 1.0]
    """
    log_odds = np.full(len(t), np.log(t.mean() / (1 - t.mean())))
    for _ in range(100):
        e = _expit(log_odds)
        misses = t - e
        step = design @ newton_step(design, e, design.T @ misses)
        # Near the top each step squares the error. Where the arms split, the gain dies out.
        if abs(step).max() < 1e-5 or step @ misses < 1e-12:
            return _expit(log_odds + step)
        while abs(step).max() > 1 and _loss(log_odds + step, t) > _loss(log_odds, t):
            step /= 2  # only a long step can overshoot
        log_odds += step
    return _expit(log_odds)


def newton_step(design: np.ndarray, e: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """The gradient, divided by the curvature of the logit's likelihood at the scores `e`."""
    curvature = np.zeros((len(gradient), len(gradient)))
    for rows, chance in zip(blocks(design), blocks(e), strict=True):
        weighted = rows.T * np.sqrt(chance * (1 - chance))
        curvature += weighted @ weighted.T
    return np.linalg.pinv(curvature, rcond=1e-14, hermitian=True) @ gradient


def _expit(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-log_odds, 700)))


def _loss(log_odds: np.ndarray, t: np.ndarray) -> float:
    against = (1 - 2 * t) * log_odds
    return float(np.sum(np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))))
