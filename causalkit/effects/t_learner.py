"""The T-learner: one model of the outcome for each arm."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from causalkit._columns import Frame
from causalkit._names import Label, Names
from causalkit.effects._calibration import giving_chances
from causalkit.effects._cate_problem import Problem, Tau, read_problem
from causalkit.effects._inputs import is_binary
from causalkit.effects._learners import Learner
from causalkit.effects._parameters import with_parameters
from causalkit.effects.cate_model import CateModel, fitted_by


@with_parameters
def t_learner(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    estimand: str = "ATE",
    learner: Learner = None,
    treatment_learner: Learner = None,
    trim: float | None = None,
    treated: Label = None,
    untreated: Label = None,
    cluster: str | None = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> CateModel:
    """An effect for each row, as the difference of two models (Kunzel and others 2019).

        mu1(x) = E[y | t = 1, x]        fitted to the treated
        mu0(x) = E[y | t = 0, x]        fitted to the untreated
        tau(x) = mu1(x) - mu0(x)

    The two models' errors do not cancel, so it finds variation even in a constant effect. The
    treatment is modelled only for the averages by group.

    >>> import polars as pl
    >>> z, t, noise = np.arange(1000) % 2, np.arange(1000) // 500, np.sin(np.arange(1000))
    >>> data = pl.DataFrame({"z": z, "t": t, "y": z + t * (1 + 2 * z) + noise})
    >>> t_learner(data, "t", "y", "z").predict(pl.DataFrame({"z": [0, 1]})).round()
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
        trim=trim,
        treated=treated,
        untreated=untreated,
        cluster=cluster,
        drop_missing=drop_missing,
        seed=seed,
    )
    return fitted_by("t_learner", two_models, problem)


def two_models(problem: Problem, rows: np.ndarray) -> Tau:
    """tau, learnt from the marked rows."""
    study, predicted = problem.study, problem.predicted
    (t0, t1), y = study.arms[:2] == 1, study.y
    if predicted.learner is None or study.absorbed:  # what a level adds to both arms is no effect
        beside = np.column_stack([predicted.controls.x, study.arms[1:].T])
        y = y - predicted.controls.fixed_effects(y, study.weights, beside)

    learner = giving_chances(predicted.learner)
    mu1 = problem.fit(learner, y, rows & t1, study.weights)
    mu0 = problem.fit(learner, y, rows & t0, study.weights)
    return partial(_tau, mu1, mu0)


def _tau(mu1: Tau, mu0: Tau, x: Frame) -> np.ndarray:
    return mu1(x) - mu0(x)


def t_learner_cate(X: ArrayLike, T: ArrayLike, Y: ArrayLike) -> np.ndarray:
    """The T-learner on bare arrays: boost the outcome in each arm, and subtract.

    It does not check overlap; `t_learner` does.

    >>> x, t = np.arange(200) % 2, np.arange(200) // 100
    >>> t_learner_cate(x, t, t * (1 + 2 * x))[:4].round(3)
    array([1., 3., 1., 3.])

    Parameters
    ----------
    X
        The controls, as numbers, with one row for each unit.
    T
        The treatment: 1 for treated rows and 0 for the others.
    Y
        The outcome.
    """
    from joblib import Parallel, delayed
    from sklearn.ensemble import GradientBoostingRegressor

    x, t, y = _arrays(X, T, Y)
    boosted = partial(GradientBoostingRegressor, n_estimators=200, max_depth=4, random_state=42)
    fits = (delayed(boosted().fit)(x[t == arm], y[t == arm]) for arm in (0, 1))
    untreated, treated = Parallel(-1, prefer="threads")(fits)  # both arms at once
    return treated.predict(x) - untreated.predict(x)


def _arrays(X: ArrayLike, T: ArrayLike, Y: ArrayLike) -> tuple[np.ndarray, ...]:
    try:
        x, t, y = (np.asarray(values, dtype=float) for values in (X, T, Y))
    except (TypeError, ValueError):
        raise ValueError("X, T and Y must hold only numbers; t_learner takes text too.") from None
    x, t, y = x[:, None] if x.ndim == 1 else x, t.ravel(), y.ravel()
    if x.ndim != 2 or not len(x) == len(t) == len(y):
        raise ValueError(
            f"X, T and Y have shapes {x.shape}, {t.shape} and {y.shape}; give each one row a unit."
        )
    for name, values in zip("XTY", (x, t, y), strict=True):
        if missing := np.sum(~np.isfinite(values)):
            raise ValueError(f"{name} has {missing:,} missing or infinite values; fill them in.")
    if not is_binary(t) or len(np.unique(t)) < 2:
        raise ValueError("T must be 1 for treated rows and 0 for the others, with some of each.")
    return x, t, y
