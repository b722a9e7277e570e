"""The DR-learner: regress each row's doubly robust score on the controls."""

from causalkit._columns import Frame
from causalkit._names import Label, Names
from causalkit.effects._crossfit import CrossFit
from causalkit.effects._learners import Learner, fit_effect
from causalkit.effects._parameters import with_parameters
from causalkit.effects.aipw import calibrated
from causalkit.effects.cate_model import CateModel, comparable_study


@with_parameters
def dr_learner(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    estimand: str = "ATE",
    learner: Learner = None,
    treatment_learner: Learner = None,
    effect_learner: Learner = None,
    trim: float | None = None,
    treated: Label = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> CateModel:
    """An effect for each row, from a noisy but unbiased effect for each row (Kennedy 2023).

        score  = mu1 - mu0 + t (y - mu1) / e - (1 - t) (y - mu0) / (1 - e)
        tau(x) = E[score | x]

    Here e, mu1 and mu0 are as in `aipw`, whose ATE is the mean of the scores. A score's variance
    grows as 1 / (e (1 - e)), so rows count in proportion to e (1 - e).

    >>> import numpy as np, polars as pl
    >>> z, t, noise = np.arange(1000) % 2, np.arange(1000) // 500, np.sin(np.arange(1000))
    >>> data = pl.DataFrame({"z": z, "t": t, "y": z + t * (1 + 2 * z) + noise})
    >>> dr_learner(data, "t", "y", "z").predict(pl.DataFrame({"z": [0, 1]})).round()
    array([1., 3.])
    """
    study, comparable = comparable_study(
        data, treatment, outcome, adjust, estimand, trim, treated, drop_missing
    )
    predicted = CrossFit(study, learner, treatment_learner, seed)
    t, y = study.t, study.y

    e = calibrated(predicted.treatment, t, "ATE")
    mu0, mu1 = predicted.outcome_by_arm
    score = mu1 - mu0 + t * (y - mu1) / e - (1 - t) * (y - mu0) / (1 - e)
    tau = fit_effect(effect_learner, study.x, score, comparable * e * (1 - e), seed)
    return CateModel("dr_learner", estimand, predicted, tau)
