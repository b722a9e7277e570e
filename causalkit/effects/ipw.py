"""Inverse probability weighting: reweight each arm until it looks like the target population."""

import numpy as np

from causalkit._columns import Frame
from causalkit._errors import Option
from causalkit._names import Label, Names
from causalkit.effects._inference import (
    Statistic,
    compare,
    degrees_of_freedom,
    effective_count,
    standard_error,
)
from causalkit.effects._parameters import with_parameters
from causalkit.effects._positivity import OverlapError, overlapping
from causalkit.effects._regression import logit, with_constant
from causalkit.effects._sampling import terms_between_clusters, treated_by_cluster
from causalkit.effects._study import Study, read_study
from causalkit.effects.estimate import Estimate


@with_parameters
def ipw(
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
    """The ATE or ATT as a difference of weighted means (Horvitz and Thompson 1952; Hajek 1971).

        e1 = P(treated | x)        the propensity score, from a logit
        e0 = P(untreated | x)      which is 1 - e1, unless there are other arms

        ATE:  w1 = t1 / e1    w0 = t0 / e0          t1 is 1 for the treated, else 0
        ATT:  w1 = t1         w0 = t0 e1 / e0       t0 is the same for the untreated

        effect = sum(w1 y) / sum(w1) - sum(w0 y) / sum(w0)

    No weight is clipped. The standard error allows for e being fitted (Lunceford and Davidian
    2004).

    >>> import polars as pl
    >>> data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 5 + [1] * 14 + [0]})
    >>> data = data.with_columns(y=3 * pl.col("z") + pl.col("t") * (1 + 4 * pl.col("z")))
    >>> [round(ipw(data, "t", "y", "z", estimand=e).value, 3) for e in ("ATE", "ATT")]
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
    t0, t1 = study.arms[:2]

    e = logit(study.arm, study.x, study.weights)
    w = inverse_weights(study, e, estimand)
    mean1 = _weighted_mean(study, w, t1, e, estimand)
    mean0 = _weighted_mean(study, w, t0, e, estimand)

    effect = mean1 - mean0
    _check_unmatched(study, e, effect, study.y - t1 * mean1.value - t0 * mean0.value)
    # A few heavy rows with unusual outcomes can carry the error, so count those too.
    df = degrees_of_freedom(study, effect.outcome_weights)
    df = min(df, effective_count(effect.influence**2)) if study.clusters is None else df
    return compare(study, mean1, mean0, scale, estimand, "ipw", df)


def inverse_weights(study: Study, e: np.ndarray, estimand: str) -> np.ndarray:
    """w / sum(w) in each of the two arms, and 0 in any other. `e[k]` is the chance of arm k."""
    (t0, t1), (e0, e1) = study.arms[:2], e[:2] + 1e-300
    if estimand == "ATE":
        w1, w0 = t1 / e1, t0 / e0
    else:
        w1, w0 = t1, t0 * e1 / e0
    w1, w0 = study.weights * w1, study.weights * w0  # sampling weights, if there are any
    return w1 / w1.sum() + w0 / w0.sum()


def _weighted_mean(
    study: Study, w: np.ndarray, in_arm: np.ndarray, e: np.ndarray, estimand: str
) -> Statistic:
    """sum(w y) in one arm. A row moves it by its own outcome, and by how it shifts the logit."""
    mean = float((w * in_arm) @ study.y)
    by_outcome = w * in_arm * (study.y - mean)

    # How log w changes as a row's log odds of each arm rise. Those of the untreated stay at 0.
    arms, e = study.arms[1:], e[1:]
    log_w_slopes = (np.eye(len(e), 1) if estimand == "ATT" else e) - arms
    by_logit = _through_logit(study, e, by_outcome * log_w_slopes)

    # As in HC2: a heavy row has drawn its arm's mean towards itself, and each control uses a row.
    leverage = np.max([study.by_cluster(w * arm) for arm in study.arms[:2]], axis=0)
    used = study.x.shape[1] / study.n
    if treated_by_cluster(study):
        used = min(terms_between_clusters(study) / len(leverage), 0.9)
    freedom = np.maximum(1 - leverage, 1e-8) * (1 - used)
    return Statistic(mean, study.by_cluster(by_outcome + by_logit) / np.sqrt(freedom), w * in_arm)


def _through_logit(study: Study, e: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Each row's influence, through the logit, on a number with these slopes in the log odds.

    A row moves the logit's coefficients by its score, x (arm - e), over the information matrix.
    """
    x, arms = with_constant(study.x), range(len(e))
    information = np.block(
        [[(x.T * (study.weights * e[j] * ((j == k) - e[k]))) @ x for k in arms] for j in arms]
    )
    step = np.linalg.pinv(information, 1e-14, hermitian=True) @ (slopes @ x).ravel()
    return study.weights * np.sum((study.arms[1:] - e) * (step.reshape(len(e), -1) @ x.T), axis=0)


def _check_unmatched(study: Study, e: np.ndarray, effect: Statistic, residuals: np.ndarray) -> None:
    """No weight can balance a label that only one arm has, so even a rare one may be too much.

    The overlap rule lets a few such rows through, since an outcome model can allow for them.
    """
    unmatched = study.compared & (e[:2].min(axis=0) < 1e-6)
    shift = effect.outcome_weights[unmatched] @ residuals[unmatched]
    if abs(shift) > max(standard_error(effect), 1e-6 * study.y.std()):
        raise OverlapError(
            f"{unmatched.sum():,} rows have no overlap in {study.treatment!r}, and they move the "
            "weighted means by more than a standard error",
            "leave them out with ",
            Option("trim", 0.001),
            ", or use g_formula.",
        )
