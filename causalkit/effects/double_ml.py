"""Double machine learning: regress what the controls leave of y on what they leave of t."""

from causalkit._columns import Frame
from causalkit._names import Label, Names
from causalkit.effects._crossfit import SMALLEST_ARM, CrossFit
from causalkit.effects._inference import average, estimate
from causalkit.effects._learners import Learner
from causalkit.effects._parameters import with_parameters
from causalkit.effects._positivity import check_variation
from causalkit.effects._study import read_study
from causalkit.effects.estimate import Estimate


@with_parameters
def double_ml(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    learner: Learner = None,
    treatment_learner: Learner = None,
    treated: Label = None,
    untreated: Label = None,
    cluster: str | None = None,
    weights: str | None = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> Estimate:
    """The slope b in y = b t + g(x) + noise, for any function g (Chernozhukov and others 2018).

        t_left = t - E[t | x]
        y_left = y - E[y | x]
        b = sum(t_left y_left) / sum(t_left^2)

    Both expectations are cross-fitted: each row is predicted by a model that never saw it. The
    treatment may be any number. Where effects differ, b averages them with more weight on rows
    whose treatment is hard to predict, so it is not the ATE.

    >>> import numpy as np, polars as pl
    >>> z, u, noise = np.random.default_rng(0).normal(size=(3, 2000))
    >>> data = pl.DataFrame({"z": z, "t": z**2 + u, "y": 2 * (z**2 + u) + 3 * z**2 + noise})
    >>> round(double_ml(data, "t", "y", "z").value, 1)
    2.0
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
        dose_allowed=True,
        smallest_arm=SMALLEST_ARM,
    )
    predicted = CrossFit(study, learner, treatment_learner, seed)
    t_left = study.compared * (study.t - predicted.treatment)
    check_variation(study, t_left)
    y_left = study.y - predicted.outcome

    # sum(t_left y_left) / sum(t_left^2), with each row's influence on it
    b = average(study, t_left * y_left, among=t_left**2, outcome_weights=t_left)
    return estimate(
        study, predicted.allowing_for_levels(b), "Variance-weighted effect", "double_ml"
    )
