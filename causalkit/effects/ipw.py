"""Inverse probability weighting: reweight each arm until it looks like the target population."""

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Names
from causalkit.effects.estimate import Estimate, degrees_of_freedom, estimate_of
from causalkit.effects.positivity import OverlapError
from causalkit.effects.propensity import newton_step, overlapping
from causalkit.effects.study import Label, Study, read_study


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
    """The difference of the arms' weighted means, with scores e = P(T = 1 | Z) from a logit.

    No weight is clipped. `trim` leaves out rows with e below it or above one minus it. The
    standard error allows for e being fitted (Lunceford and Davidian 2004).

    >>> import polars as pl
    >>> data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 5 + [1] * 14 + [0]})
    >>> data = data.with_columns(y=3 * pl.col("z") + pl.col("t") * (1 + 4 * pl.col("z")))
    >>> [round(ipw(data, "t", "y", "z", estimand=e).value, 3) for e in ("ATE", "ATT")]
    [3.0, 3.571]
    """
    study = read_study(data, treatment, outcome, adjust, treated=treated, drop_missing=drop_missing)
    study, e = overlapping(study, estimand, trim)
    t, y = study.t, study.y

    weights = normalised_weights(t, e, estimand)
    mean1, mean0 = (weights * t) @ y, (weights * (1 - t)) @ y

    pulls = (2 * t - 1) * weights * (y - np.where(t == 1, mean1, mean0))
    influence = _influence(study, e, weights, pulls, estimand)
    std_error = float(np.linalg.norm(influence))
    _check_unmatched(study, pulls[abs(t - e) < 1e-8], std_error)
    df = min(degrees_of_freedom(weights), degrees_of_freedom(influence))
    return estimate_of(study, mean1 - mean0, std_error, estimand, "ipw", df)


def normalised_weights(t: np.ndarray, e: np.ndarray, estimand: str) -> np.ndarray:
    """Each row's chance of being in the target over that of its own arm, adding up to 1 an arm.

    For the ATE that is 1 / e and 1 / (1 - e); for the ATT, 1 and e / (1 - e).

    >>> normalised_weights(np.array([1, 1, 0]), np.array([0.25, 0.75, 0.5]), "ATE").tolist()
    [0.75, 0.25, 1.0]
    """
    weights = (e if estimand == "ATT" else 1) / np.where(t == 1, e, 1 - e)
    return weights / np.where(t == 1, weights @ t, weights @ (1 - t))


def _influence(
    study: Study, e: np.ndarray, weights: np.ndarray, pulls: np.ndarray, estimand: str
) -> np.ndarray:
    """Each row moves the estimate twice: by its own outcome, and by how it shifts the logit."""
    t, design = study.t, study.design
    log_weight_slope = 1 - t if estimand == "ATT" else e - t  # as the row's log odds rise
    gradient = design.T @ (pulls * log_weight_slope)
    through_logit = (t - e) * (design @ newton_step(design, e, gradient))
    # A heavy row has drawn its arm's mean towards itself, and each control has used up a row.
    shrinkage = np.maximum(1 - weights, 1e-8) * (1 - study.x.shape[1] / study.n)
    return (pulls + through_logit) / np.sqrt(shrinkage)


def _check_unmatched(study: Study, pulls: np.ndarray, std_error: float) -> None:
    """No weight can balance a level that only one arm has, so even a rare one may be too much."""
    if abs(pulls.sum()) > max(std_error, 1e-6 * study.y.std()):
        raise OverlapError(
            f"{len(pulls):,} rows have no overlap in {study.treatment!r}, and they move the "
            "weighted means by more than a standard error; use g_formula, or leave them out with "
            "trim=0.001."
        )
