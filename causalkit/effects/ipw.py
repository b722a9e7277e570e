"""Inverse probability weighting: reweight each arm until it looks like the target population."""

import numpy as np

from causalkit._columns import Frame
from causalkit._errors import Option
from causalkit._names import Label, Names
from causalkit.effects._inference import Statistic, degrees_of_freedom, estimate, standard_error
from causalkit.effects._parameters import with_parameters
from causalkit.effects._positivity import OverlapError, overlapping
from causalkit.effects._regression import logit, with_constant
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
    treated: Label = None,
    drop_missing: bool = False,
) -> Estimate:
    """The ATE or ATT as a difference of weighted means (Horvitz and Thompson 1952; Hajek 1971).

        e = P(t = 1 | x)        the propensity score, from a logit

                    treated     untreated
        w for ATE   1 / e       1 / (1 - e)
        w for ATT   1           e / (1 - e)

        effect = sum(w y) / sum(w) in the treated arm, less the same in the untreated arm

    No weight is clipped. The standard error allows for e being fitted (Lunceford and Davidian
    2004).

    >>> import polars as pl
    >>> data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 5 + [1] * 14 + [0]})
    >>> data = data.with_columns(y=3 * pl.col("z") + pl.col("t") * (1 + 4 * pl.col("z")))
    >>> [round(ipw(data, "t", "y", "z", estimand=e).value, 3) for e in ("ATE", "ATT")]
    [3.0, 3.571]
    """
    study = read_study(data, treatment, outcome, adjust, treated=treated, drop_missing=drop_missing)
    study = overlapping(study, estimand, trim)
    t = study.t

    e = logit(t, study.x)
    w = normalised_weights(t, e, estimand)
    mean1 = _weighted_mean(study, w * t, e, estimand)
    mean0 = _weighted_mean(study, w * (1 - t), e, estimand)

    effect = mean1 - mean0
    _check_unmatched(study, e, effect, study.y - np.where(t == 1, mean1.value, mean0.value))
    # A few heavy rows with unusual outcomes can carry the error, so count those too.
    df = min(degrees_of_freedom(w), degrees_of_freedom(effect.influence))
    return estimate(study, effect, estimand, "ipw", df)


def normalised_weights(t: np.ndarray, e: np.ndarray, estimand: str) -> np.ndarray:
    """w / sum(w), with the sum taken over each row's own arm.

    >>> normalised_weights(np.array([1, 1, 0]), np.array([0.25, 0.75, 0.5]), "ATE").tolist()
    [0.75, 0.25, 1.0]
    """
    w = (e if estimand == "ATT" else 1) / np.where(t == 1, e, 1 - e)
    return w / np.where(t == 1, w @ t, w @ (1 - t))


def _weighted_mean(study: Study, w: np.ndarray, e: np.ndarray, estimand: str) -> Statistic:
    """sum(w y). Each row moves it twice: by its own outcome, and by how it shifts the logit."""
    t, y, x = study.t, study.y, with_constant(study.x)
    mean = float(w @ y)
    by_outcome = w * (y - mean)

    # A row moves the logit's coefficients by information^-1 x (t - e), and they move the weights.
    information = x.T @ (x * (e * (1 - e))[:, None])
    log_w_slope = 1 - t if estimand == "ATT" else e - t  # as a row's log odds rise
    gradient = x.T @ (by_outcome * log_w_slope)
    by_logit = (t - e) * (x @ (np.linalg.pinv(information, 1e-14, hermitian=True) @ gradient))

    # As in HC2: a heavy row has drawn its arm's mean towards itself, and each control uses a row.
    leverage = normalised_weights(t, e, estimand)
    freedom = np.maximum(1 - leverage, 1e-8) * (1 - study.x.shape[1] / study.n)
    return Statistic(mean, (by_outcome + by_logit) / np.sqrt(freedom), w)


def _check_unmatched(study: Study, e: np.ndarray, effect: Statistic, residuals: np.ndarray) -> None:
    """No weight can balance a label that only one arm has, so even a rare one may be too much.

    The overlap rule lets a few such rows through, since an outcome model can allow for them.
    """
    unmatched = abs(study.t - e) < 1e-6
    shift = effect.weights[unmatched] @ residuals[unmatched]
    if abs(shift) > max(standard_error(effect), 1e-6 * study.y.std()):
        raise OverlapError(
            f"{unmatched.sum():,} rows have no overlap in {study.treatment!r}, and they move the "
            "weighted means by more than a standard error",
            "leave them out with ",
            Option("trim", 0.001),
            ", or use g_formula.",
        )
