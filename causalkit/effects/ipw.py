"""Inverse probability weighting: reweight each arm until it looks like the target population."""

import numpy as np

from causalkit.columns import Frame
from causalkit.effects.estimate import Estimate, degrees_of_freedom, estimate_of
from causalkit.effects.propensity import newton_step, overlapping
from causalkit.effects.study import Label, Study, read_study
from causalkit.names import Names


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

    std_error = _std_error(study, e, weights, y - np.where(t == 1, mean1, mean0), estimand)
    return estimate_of(
        study, mean1 - mean0, std_error, estimand, "ipw", degrees_of_freedom(weights)
    )


def normalised_weights(t: np.ndarray, e: np.ndarray, estimand: str) -> np.ndarray:
    """Each row's chance of being in the target over that of its own arm, adding up to 1 an arm.

    For the ATE that is 1 / e and 1 / (1 - e); for the ATT, 1 and e / (1 - e).

    >>> normalised_weights(np.array([1, 1, 0]), np.array([0.25, 0.75, 0.5]), "ATE").tolist()
    [0.75, 0.25, 1.0]
    """
    weights = (e if estimand == "ATT" else 1) / np.where(t == 1, e, 1 - e)
    return weights / np.where(t == 1, weights @ t, weights @ (1 - t))


def _std_error(
    study: Study, e: np.ndarray, weights: np.ndarray, deviations: np.ndarray, estimand: str
) -> float:
    """Each row moves the estimate twice: by its own outcome, and by its pull on the logit."""
    t, design = study.t, study.design
    direct = (2 * t - 1) * weights * deviations
    log_weight_slope = 1 - t if estimand == "ATT" else e - t  # as the row's log odds rise
    gradient = design.T @ (direct * log_weight_slope)
    through_logit = (t - e) * (design @ newton_step(design, e, gradient))
    # As in HC2, a heavy row has drawn its arm's mean towards itself.
    return float(np.sqrt(np.sum((direct + through_logit) ** 2 / np.maximum(1 - weights, 1e-8))))
