"""Who benefits: three ways to learn the effect as a function of the controls (the CATE).

In each, `learner` predicts the outcome, `treatment_learner` the treatment and `effect_learner`
the effect. Any scikit-learn learner will do, and the defaults need no tuning.
"""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from causalkit._columns import Frame
from causalkit._names import Names
from causalkit.effects.aipw import ate_scores
from causalkit.effects.cate_model import CateModel
from causalkit.effects.crossfit import SMALLEST_ARM, expected_outcome, expected_treatment
from causalkit.effects.gaps import with_gaps
from causalkit.effects.learners import Learner, Predictor, fit_effect, fit_outcome
from causalkit.effects.positivity import check_overlap, comparable_rows
from causalkit.effects.study import Label, Study, is_binary, read_study


def t_learner_cate(X: ArrayLike, T: ArrayLike, Y: ArrayLike) -> np.ndarray:
    """The T-learner on bare arrays: boost the outcome in each arm, and subtract.

    It does not check overlap; `t_learner` does.

    >>> x, t = np.arange(200) % 2, np.arange(200) // 100
    >>> t_learner_cate(x, t, t * (1 + 2 * x))[:4].round(3)
    array([1., 3., 1., 3.])
    """
    from joblib import Parallel, delayed
    from sklearn.ensemble import GradientBoostingRegressor

    x, t, y = _arrays(X, T, Y)
    boosted = partial(GradientBoostingRegressor, n_estimators=200, max_depth=4, random_state=42)
    fits = (delayed(boosted().fit)(x[t == arm], y[t == arm]) for arm in (0, 1))
    untreated, treated = Parallel(-1, prefer="threads")(fits)  # both arms at once
    return treated.predict(x) - untreated.predict(x)


def t_learner(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    learner: Learner = None,
    treatment_learner: Learner = None,
    treated: Label = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> CateModel:
    """One outcome model for each arm; the effect is their difference (Kunzel and others 2019).

    The two models' errors do not cancel, so it finds variation even in a constant effect. The
    treatment is modelled only to check overlap and for the averages by group.

    >>> t_learner(_example(), "t", "y", "z").predict(_example()[:2]).round()
    array([1., 3.])
    """
    study, e, useful = _prepare(
        data, treatment, outcome, adjust, treated, drop_missing, treatment_learner, seed
    )
    x, t, y = study.x[useful], study.t[useful], study.y[useful]
    y0, y1 = (fit_outcome(learner, x[t == arm], y[t == arm], seed) for arm in (0, 1))
    scores = partial(ate_scores, study, e, learner, seed)
    return CateModel("t_learner", study, data, partial(_difference, y1, y0), scores)


def dr_learner(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    learner: Learner = None,
    treatment_learner: Learner = None,
    effect_learner: Learner = None,
    treated: Label = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> CateModel:
    """Regress each row's doubly robust score, as in `aipw`, on the controls (Kennedy 2023).

    A score's variance grows as 1 / (e (1 - e)), so rows count in proportion to e (1 - e).

    >>> dr_learner(_example(), "t", "y", "z").predict(_example()[:2]).round()
    array([1., 3.])
    """
    study, e, useful = _prepare(
        data, treatment, outcome, adjust, treated, drop_missing, treatment_learner, seed
    )
    scores, weights = ate_scores(study, e, learner, seed)
    precision = (abs(weights) - 1) / weights**2  # e (1 - e), for the calibrated e
    effect = fit_effect(effect_learner, study.x, scores, useful * precision, seed)
    return CateModel("dr_learner", study, data, effect, partial(_as_found, scores, weights))


def r_learner(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    learner: Learner = None,
    treatment_learner: Learner = None,
    effect_learner: Learner = None,
    treated: Label = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> CateModel:
    """`double_ml` with a slope that depends on the controls (Nie and Wager 2021).

    It minimises the sum of (y_left - effect(x) t_left)^2, which is a regression of
    y_left / t_left on x with weights t_left^2. Of the three it is usually the most accurate.

    >>> r_learner(_example(), "t", "y", "z").predict(_example()[:2]).round()
    array([1., 3.])
    """
    study, e, useful = _prepare(
        data, treatment, outcome, adjust, treated, drop_missing, treatment_learner, seed
    )
    t_left = study.t - e
    y_left = study.y - expected_outcome(study, learner, seed)
    ratio = np.divide(y_left, t_left, out=np.zeros(study.n), where=t_left != 0)
    effect = fit_effect(effect_learner, study.x, ratio, useful * t_left**2, seed)
    return CateModel("r_learner", study, data, effect, partial(ate_scores, study, e, learner, seed))


def _prepare(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names,
    treated: Label,
    drop_missing: bool,
    treatment_learner: Learner,
    seed: int,
) -> tuple[Study, np.ndarray, np.ndarray]:
    """The checked arrays, the propensity scores, and the rows to learn effects from."""
    study = read_study(
        data,
        treatment,
        outcome,
        adjust,
        treated=treated,
        drop_missing=drop_missing,
        smallest_arm=SMALLEST_ARM,
    )
    e = expected_treatment(study, treatment_learner, seed)
    marked = with_gaps(study, e)
    check_overlap(study, marked, "CATE")
    return study, e, comparable_rows(study, marked)


def _as_found(scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Not a lambda, so that a fitted model can be pickled."""
    return scores, weights


def _difference(first: Predictor, second: Predictor, x: np.ndarray) -> np.ndarray:
    return first(x) - second(x)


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
        if gaps := np.sum(~np.isfinite(values)):
            raise ValueError(f"{name} has {gaps:,} missing or infinite values; fill them in.")
    if not is_binary(t) or len(np.unique(t)) < 2:
        raise ValueError("T must be 1 for treated rows and 0 for the others, with some of each.")
    return x, t, y


def _example() -> Frame:
    import polars as pl

    rng = np.random.default_rng(0)
    z, t = np.arange(1000) % 2, rng.integers(2, size=1000)
    return pl.DataFrame({"z": z, "t": t, "y": z + t * (1 + 2 * z) + rng.normal(size=1000)})
