"""Per-row effects without choosing a learner: the T-, DR- and R-learners, weighed by the data."""

from itertools import product

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Label, Names
from causalkit.effects._cate_problem import Problem, read_problem
from causalkit.effects._learners import Learner
from causalkit.effects._parameters import with_parameters
from causalkit.effects.cate_model import CateModel, Learnt
from causalkit.effects.dr_learner import doubly_robust_scores, regression_of_scores
from causalkit.effects.r_learner import residuals_on_residuals
from causalkit.effects.t_learner import two_models

METHODS = {
    "t_learner": two_models,
    "dr_learner": regression_of_scores,
    "r_learner": residuals_on_residuals,
}
# The T-learner is the noisiest where the data can tell the learners apart least, so it has to
# earn its weight: all of it takes this much log likelihood.
DOUBT_OF_T = 5
STEPS = 10  # the weights are tried in tenths


@with_parameters
def cate(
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
    """An effect for each row, as a weighted average of the T-, DR- and R-learners' effects.

        tau(x)  = w_T tau_T(x) + w_DR tau_DR(x) + w_R tau_R(x)        the weights w add up to 1
        loss(w) = sum(precision (score - tau(x))^2)

    No learner is best on all data. The score, as in `dr_learner`, is a noisy but unbiased effect,
    so the loss tells how near a model comes to rows that it never saw. Each choice of w counts by
    its likelihood, exp(-loss / 2 noise), so a narrow lead by luck does not take all the weight.
    The T-learner starts at a handicap, and the largest 1% of the squares are capped.
    The model's `weights` say how it came out.

    >>> import polars as pl
    >>> z, t, noise = np.arange(1000) % 2, np.arange(1000) // 500, np.sin(np.arange(1000))
    >>> data = pl.DataFrame({"z": z, "t": t, "y": z + t * (1 + 2 * z) + noise})
    >>> cate(data, "t", "y", "z").predict(pl.DataFrame({"z": [0, 1]})).round()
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
    parts = {name: Learnt(problem, method) for name, method in METHODS.items()}
    w = _weights(problem, held_out=np.array([part.held_out for part in parts.values()]))
    return CateModel("cate", problem, parts, dict(zip(parts, w.tolist(), strict=True)))


def _weights(problem: Problem, held_out: np.ndarray) -> np.ndarray:
    """The mean of w, over a grid of choices. `held_out` has each learner's out-of-fold effects."""
    score, precision = doubly_robust_scores(problem)
    errors, precision = score - held_out, precision * problem.comparable
    squares = precision * errors.mean(axis=0) ** 2 + 1e-300
    precision *= np.minimum(np.quantile(squares, 0.99) / squares, 1)  # no one wild score decides
    choices = np.array([w for w in product(range(STEPS + 1), repeat=3) if sum(w) == STEPS]) / STEPS
    products = (errors * precision) @ errors.T  # so that no choice needs its own pass over the rows
    loss = np.array([w @ products @ w for w in choices])

    noise = loss.min() / problem.comparable.sum() + 1e-300
    likelihood = np.exp(-(loss - loss.min()) / (2 * noise) - DOUBT_OF_T * choices[:, 0])
    w = (likelihood @ choices / likelihood.sum()).round(2)
    return w / w.sum()
