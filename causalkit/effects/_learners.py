"""Fitting a flexible model: the default learner, or any scikit-learn learner in its place."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from causalkit._columns import Column
from causalkit.effects._inputs import has_two_values
from causalkit.effects._sampling import same_in_clusters

Learner = Any  # a scikit-learn regressor or classifier; None stands for the default
Inputs = Any  # what a learner is given: a matrix, or a frame if it picks its columns by name
Predictor = Callable[[Inputs], np.ndarray]  # from controls to the target's expected value


def fit(
    learner: Learner, x: Inputs, y: np.ndarray, seed: int = 0, weight: np.ndarray | None = None
) -> Predictor:
    """E[y | x], as a function of x. The default for a target with two values is a classifier."""
    from sklearn.base import is_classifier
    from sklearn.dummy import DummyRegressor

    from causalkit.learner import AutoClassifier, AutoRegressor

    y = y.astype(float)
    if learner is None:
        learner = AutoClassifier() if has_two_values(y) else AutoRegressor()
    model = _fresh(learner, seed)
    if x.shape[1] == 0 or np.ptp(y) == 0:  # nothing to learn from, or nothing to learn
        return DummyRegressor().fit(x, y, weight).predict
    if is_classifier(model):
        if not has_two_values(y):
            raise ValueError(
                f"{type(model).__name__} is a classifier, but its target has more than two "
                "values; pass a regressor."
            )
        _fit_weighted(model, x, y == y.max(), weight, seed)
        return partial(_in_own_units, partial(_chance, model), y.min(), np.ptp(y))
    # In standard units, so that a learner's penalty means the same for cents as for dollars.
    # A target that is never negative stays so, for learners that take its logarithm.
    mean = np.average(y, weights=weight)
    unit = np.sqrt(np.average((y - mean) ** 2, weights=weight))
    origin = mean if y.min() < 0 else max(y.min() - unit, 0)
    _fit_weighted(model, x, (y - origin) / unit, weight, seed)
    return partial(_in_own_units, model.predict, origin, unit)


def fit_by_level(
    x: np.ndarray, y: np.ndarray, weight: np.ndarray, cluster: np.ndarray
) -> Predictor:
    """The default learner for clustered rows: one fit to the rows, and one to the clusters.

    A control that is the same throughout a cluster gets the second, with one row for each. With
    all the rows, a learner would bend its curve through every cluster's own luck.
    """
    _, first, cluster = np.unique(cluster, return_index=True, return_inverse=True)
    shared = same_in_clusters(x, cluster)
    of_rows = fit(None, x[:, ~shared], y, weight=weight)
    totals = np.bincount(cluster, weight)
    left = np.bincount(cluster, weight * (y - of_rows(x[:, ~shared]))) / totals
    of_clusters = fit(None, x[first][:, shared], left, weight=totals / np.bincount(cluster))
    return lambda new: of_rows(new[:, ~shared]) + of_clusters(new[:, shared])


def picks_by_name(learner: Learner) -> bool:
    """Whether the learner chooses and encodes its own columns, and so wants them as they came."""
    from sklearn.compose import ColumnTransformer

    parts = _settings(learner).values() if learner is not None else ()
    return any(isinstance(part, ColumnTransformer) for part in parts)


def as_frame(columns: list[Column]) -> Inputs:
    """The controls as a pandas frame, under their own names and with their own labels."""
    import pandas as pd

    return pd.DataFrame(
        {c.name: np.array(c.levels)[c.values] if c.levels else c.values for c in columns}
    )


def _settings(learner: Learner) -> dict[str, Any]:
    if isinstance(learner, type) or not all(hasattr(learner, m) for m in ("get_params", "fit")):
        raise ValueError(
            f"{learner!r} is not a scikit-learn learner; pass one such as RandomForestRegressor(), "
            "with the brackets."
        )
    return learner.get_params()


def _fresh(learner: Learner, seed: int) -> Learner:
    """An unfitted copy, in which every random step that had no seed has this one."""
    from sklearn.base import clone

    settings = _settings(learner)
    unseeded = [k for k in settings if k.endswith("random_state") and settings[k] is None]
    return clone(learner).set_params(**dict.fromkeys(unseeded, seed))


def _fit_weighted(
    model: Learner, x: Inputs, y: np.ndarray, weight: np.ndarray | None, seed: int
) -> None:
    if weight is None or np.ptp(weight) == 0:
        model.fit(x, y)
    elif keyword := _weight_keyword(model):
        model.fit(x, y, **{keyword: weight / weight.mean()})
    else:  # it takes no weights, so repeat rows in proportion to them
        marks = (np.arange(len(y)) + np.random.default_rng(seed).random()) / len(y)
        rows = np.searchsorted(np.cumsum(weight) / weight.sum(), marks).clip(max=len(y) - 1)
        model.fit(x.take(rows, axis=0), y[rows])


def _weight_keyword(model: Learner) -> str:
    """The name under which `fit` takes weights, looking inside any wrappers; "" if it cannot."""
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(model, "steps"):
        name, last = model.steps[-1]
        return (inner := _weight_keyword(last)) and f"{name}__{inner}"
    if has_fit_parameter(model, "sample_weight"):
        return "sample_weight"
    if members := getattr(model, "estimators", None):  # a stack or a vote
        return "sample_weight" * all(_weight_keyword(m) == "sample_weight" for _, m in members)
    inside = getattr(model, "estimator", getattr(model, "regressor", None))  # a search, a transform
    return "" if inside is None else _weight_keyword(inside)


def _chance(model: Learner, x: Inputs) -> np.ndarray:
    if not hasattr(model, "predict_proba"):
        raise ValueError(
            f"{type(model).__name__} gives no probabilities; wrap it in CalibratedClassifierCV."
        )
    return model.predict_proba(x)[:, 1]


def _in_own_units(predict: Predictor, origin: float, unit: float, x: Inputs) -> np.ndarray:
    return origin + unit * np.ravel(predict(x))
