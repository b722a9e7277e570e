"""The DR-learner: regress each row's doubly robust score on the controls."""

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Label, Names
from causalkit.effects._cate_problem import Problem, Tau, read_problem
from causalkit.effects._learners import Learner
from causalkit.effects._parameters import with_parameters
from causalkit.effects.cate_model import CateModel, fitted_by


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
    untreated: Label = None,
    cluster: str | None = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> CateModel:
    """An effect for each row, from a noisy but unbiased effect for each row (Kennedy 2023).

        score  = mu1 - mu0 + t1 (y - mu1) / e1 - t0 (y - mu0) / e0
        tau(x) = E[score | x]

    Here t1 and t0 mark the arms, e1 and e0 are the chances of being in them, and mu1 and mu0 are
    their expected outcomes, as in `aipw`. A score's variance grows as 1 / e1 + 1 / e0, so each row
    counts by the inverse of that, its precision.

    >>> import numpy as np, polars as pl
    >>> z, t, noise = np.arange(1000) % 2, np.arange(1000) // 500, np.sin(np.arange(1000))
    >>> data = pl.DataFrame({"z": z, "t": t, "y": z + t * (1 + 2 * z) + noise})
    >>> dr_learner(data, "t", "y", "z").predict(pl.DataFrame({"z": [0, 1]})).round()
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
    return fitted_by("dr_learner", regression_of_scores, problem)


def regression_of_scores(problem: Problem, rows: np.ndarray) -> Tau:
    """tau, learnt from the marked rows."""
    score, precision = doubly_robust_scores(problem)
    return problem.fit_effect(score, rows, weights=precision)


def doubly_robust_scores(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Each row's score, and its precision."""
    (t0, t1), y = problem.study.arms[:2], problem.study.y
    e0, e1 = problem.predicted.propensities("ATE")
    mu0, mu1 = problem.predicted.outcome_by_arm

    score = mu1 - mu0 + t1 * (y - mu1) / e1 - t0 * (y - mu0) / e0
    return score, 1 / (1 / e1 + 1 / e0)
