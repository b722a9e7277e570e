"""Fitting a flexible model: the default learner, or any scikit-learn learner in its place."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from causalkit.effects._study import has_two_values

Learner = Any  # a scikit-learn regressor or classifier; None stands for the default
Predictor = Callable[[np.ndarray], np.ndarray]  # from controls to the target's expected value


def fit_chance(learner: Learner, x: np.ndarray, t: np.ndarray, seed: int = 0) -> Predictor:
    """As `fit`, except that the default for a target with two values is a classifier."""
    from causalkit.learner import AutoClassifier

    default = AutoClassifier() if has_two_values(t) else None
    return fit(default if learner is None else learner, x, t, seed)


def fit_effect(
    learner: Learner, x: np.ndarray, target: np.ndarray, weight: np.ndarray, seed: int
) -> Predictor:
    """A weighted fit. The signal is faint here, so the default averages over many models."""
    from causalkit.learner import AutoRegressor

    learner = AutoRegressor(thorough=True) if learner is None else learner
    return fit(learner, x, target, seed, weight / weight.mean())


def fit(
    learner: Learner, x: np.ndarray, y: np.ndarray, seed: int, weight: np.ndarray | None = None
) -> Predictor:
    """E[y | x], as a function of x. The learner itself is left unfitted."""
    from sklearn.base import is_classifier
    from sklearn.dummy import DummyRegressor

    from causalkit.learner import AutoRegressor

    model, y = _fresh(AutoRegressor() if learner is None else learner, seed), y.astype(float)
    if x.shape[1] == 0 or np.ptp(y) == 0:  # nothing to learn from, or nothing to learn
        return DummyRegressor().fit(x, y, weight).predict
    if is_classifier(model):
        if not has_two_values(y):
            raise ValueError(
                f"{type(model).__name__} is a classifier, but its target has more than two "
                "values; pass a regressor."
            )
        chance = partial(_chance, model.fit(x, y == y.max()))
        return partial(_in_own_units, chance, y.min(), np.ptp(y))
    # In standard units, so that a learner's penalty means the same for cents as for dollars.
    centre = np.average(y, weights=weight)
    spread = np.sqrt(np.average((y - centre) ** 2, weights=weight))
    _fit_weighted(model, x, (y - centre) / spread, weight, seed)
    return partial(_in_own_units, model.predict, centre, spread)


def _fresh(learner: Learner, seed: int) -> Learner:
    """An unfitted copy, in which every random step that had no seed has this one."""
    from sklearn.base import clone, is_classifier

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


def _chance(model: Learner, x: np.ndarray) -> np.ndarray:
    return model.predict_proba(x)[:, 1]


def _in_own_units(predict: Predictor, origin: float, unit: float, x: np.ndarray) -> np.ndarray:
    return origin + unit * np.ravel(predict(x))
