"""Cross-fitting: every row is predicted by a model that never saw it.

A flexible model bends towards its own training rows. Predicting each fold from the other folds
keeps that overfitting out of the estimate (Chernozhukov and others 2018).
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from causalkit.effects.study import Study
from causalkit.progress import progress

Learner = Any  # a scikit-learn regressor or classifier; None stands for the default
Predictor = Callable[[np.ndarray], np.ndarray]

SMALLEST_ARM = 20
FOLDS = 5
PLENTY_OF_ROWS = 200_000  # from here on two folds are as good, and much quicker
WORTH_THE_CORES = 100_000  # rows times columns


def cross_predict(
    study: Study, target: np.ndarray, learner: Learner, seed: int, arm: int | None = None
) -> np.ndarray:
    """E[target | controls] for every row, learnt from the other folds (or one arm of them)."""
    from joblib import Parallel, delayed

    from causalkit.learner import one_thread

    fold = assign_folds(study.t, seed)
    usable = np.ones(study.n, dtype=bool) if arm is None else study.t == arm

    def predict_fold(k: int) -> np.ndarray:
        train = usable & (fold != k)
        return fit(learner, study.x[train], target[train], seed)(study.x[fold == k])

    folds = range(fold.max() + 1)
    cores = -1 if study.x.size > WORTH_THE_CORES else 1
    predicted = np.empty(study.n)
    with one_thread():
        run = Parallel(cores, prefer="threads", return_as="generator")
        parts = run(delayed(predict_fold)(k) for k in folds)
        for k, part in enumerate(progress(parts, "Cross-fitting", len(folds))):
            predicted[fold == k] = part
    return predicted


def expected_treatment(study: Study, learner: Learner, seed: int) -> np.ndarray:
    """E[t | controls], cross-fitted. For a 0/1 treatment that is the propensity score."""
    from causalkit.learner import AutoClassifier

    if not _two_valued(study.t):
        return cross_predict(study, study.t, learner, seed)
    expected = cross_predict(study, study.t, AutoClassifier() if learner is None else learner, seed)
    return expected.clip(study.t.min(), study.t.max())  # a regressor may overshoot


def assign_folds(t: np.ndarray, seed: int) -> np.ndarray:
    """Each row's fold. Each arm is shuffled and dealt out in turn, so every fold has both.

    >>> np.bincount(assign_folds(np.repeat([0, 1], [90, 10]), seed=0)[90:])
    array([2, 2, 2, 2, 2])
    """
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise ValueError(f"seed={seed!r} is not a whole number from 0 to 2**32 - 1; try seed=0.")
    order = np.random.default_rng(seed).permutation(len(t))
    if _two_valued(t):
        order = order[np.argsort(t[order] == t[0], kind="stable")]
    fold = np.empty(len(t), dtype=int)
    fold[order] = np.arange(len(t)) % (FOLDS if len(t) < PLENTY_OF_ROWS else 2)
    return fold


def fit(
    learner: Learner, x: np.ndarray, y: np.ndarray, seed: int, weight: np.ndarray | None = None
) -> Predictor:
    """Fit a fresh copy of the learner, and return its function from controls to E[y]."""
    from functools import partial

    from sklearn.base import is_classifier
    from sklearn.dummy import DummyRegressor

    model = _fresh(learner, seed)
    if x.shape[1] == 0 or np.ptp(y) == 0:  # nothing to learn from, or nothing to learn
        return DummyRegressor().fit(x, y, weight).predict
    if is_classifier(model):
        if not _two_valued(y):
            raise ValueError(
                f"{type(model).__name__} is a classifier, but its target has more than two "
                "values; pass a regressor."
            )
        return partial(_mean_from_chances, model.fit(x, y == y.max()), y.min(), y.max())
    # In standard units, so that a learner's penalty means the same for cents as for dollars.
    centre = np.average(y, weights=weight)
    spread = np.sqrt(np.average((y - centre) ** 2, weights=weight))
    _fit_weighted(model, x, (y - centre) / spread, weight, seed)
    return partial(_in_own_units, model, centre, spread)


def _fresh(learner: Learner, seed: int) -> Learner:
    """An unfitted copy, in which every random step that had no seed has this one."""
    from sklearn.base import clone, is_classifier

    from causalkit.learner import AutoRegressor

    if learner is None:
        return AutoRegressor()
    if isinstance(learner, type) or not all(hasattr(learner, m) for m in ("get_params", "predict")):
        raise ValueError(
            f"{learner!r} is not a scikit-learn learner; pass one such as RandomForestRegressor(), "
            "with the brackets."
        )
    if is_classifier(learner) and not hasattr(learner, "predict_proba"):
        raise ValueError(
            f"{type(learner).__name__} gives no probabilities; wrap it in CalibratedClassifierCV."
        )
    settings = learner.get_params()
    unseeded = [k for k in settings if k.endswith("random_state") and settings[k] is None]
    return clone(learner).set_params(**dict.fromkeys(unseeded, seed))


def _fit_weighted(
    model: Learner, x: np.ndarray, y: np.ndarray, weight: np.ndarray | None, seed: int
) -> None:
    from sklearn.utils.validation import has_fit_parameter

    name, last = model.steps[-1] if hasattr(model, "steps") else ("", model)
    if weight is None:
        model.fit(x, y)
    elif has_fit_parameter(last, "sample_weight"):
        model.fit(x, y, **{f"{name}__sample_weight" if name else "sample_weight": weight})
    else:  # it takes no weights, so repeat rows in proportion to them
        marks = (np.arange(len(y)) + np.random.default_rng(seed).random()) / len(y)
        rows = np.searchsorted(np.cumsum(weight) / weight.sum(), marks).clip(max=len(y) - 1)
        model.fit(x[rows], y[rows])


def _mean_from_chances(model: Learner, low: float, high: float, x: np.ndarray) -> np.ndarray:
    return low + (high - low) * model.predict_proba(x)[:, 1]


def _in_own_units(model: Learner, centre: float, spread: float, x: np.ndarray) -> np.ndarray:
    return centre + spread * np.ravel(model.predict(x))


def _two_valued(values: np.ndarray) -> bool:
    return bool(np.all((values == values.min()) | (values == values.max())))
