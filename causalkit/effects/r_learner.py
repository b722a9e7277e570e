"""The R-learner: `double_ml` with a slope that depends on the controls."""

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Label, Names
from causalkit.effects._cate_problem import Problem, Tau, read_problem
from causalkit.effects._learners import Learner
from causalkit.effects._parameters import with_parameters
from causalkit.effects.cate_model import CateModel, fitted_by


@with_parameters
def r_learner(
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
    untreated: Label = None,
    cluster: str | None = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> CateModel:
    """An effect for each row, from residuals on residuals (Nie and Wager 2021).

        t_left = t - E[t | x]
        y_left = y - E[y | x]
        tau minimises  sum((y_left - tau(x) t_left)^2)

    That is a regression of y_left / t_left on x, with weights t_left^2.

    >>> import polars as pl
    >>> z, t, noise = np.arange(1000) % 2, np.arange(1000) // 500, np.sin(np.arange(1000))
    >>> data = pl.DataFrame({"z": z, "t": t, "y": z + t * (1 + 2 * z) + noise})
    >>> r_learner(data, "t", "y", "z").predict(pl.DataFrame({"z": [0, 1]})).round()
    array([1., 3.])
    """
    problem = read_problem(
        data,
        treatment,
        outcome,
        adjust,
        estimand=estimand,
        learner=learner,
        treatment_learner=treatment_learner,
        effect_learner=effect_learner,
        trim=trim,
        treated=treated,
        untreated=untreated,
        cluster=cluster,
        drop_missing=drop_missing,
        seed=seed,
    )
    return fitted_by("r_learner", residuals_on_residuals, problem)


def residuals_on_residuals(problem: Problem, rows: np.ndarray) -> Tau:
    """tau, learnt from the marked rows."""
    study, predicted = problem.study, problem.predicted
    t_left = study.t - predicted.treatment
    y_left = study.y - predicted.outcome

    ratio = np.divide(y_left, t_left, out=np.zeros(study.n), where=t_left != 0)
    return problem.fit_effect(ratio, rows & study.compared, weights=t_left**2)
