"""From a table and a target to a function that predicts. It does not import scikit-learn."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from causalkit._threads import one_thread
from causalkit.learner.model import Model, Rows
from causalkit.learner.scaling import Scaling, find_scaling
from causalkit.learner.search import average_model, best_model
from causalkit.learner.stage import constant


@dataclass(frozen=True)
class Fitted:
    """Called on a table, it gives the target's expected value for each row."""

    scaling: Scaling
    model: Model
    binary: bool = False
    centre: float = 0.0
    spread: float = 1.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        with one_thread():
            values = self.model(self.scaling(X))
        return expit(values) if self.binary else self.centre + self.spread * values


def fit_regression(
    X: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray | None = None,
    thorough: bool = False,
    maybe_zero: bool = False,
) -> Fitted:
    """The fit behind `AutoRegressor`. With `maybe_zero`, a thorough one also weighs y = noise."""
    weight = np.ones(len(y)) if weight is None else weight / weight.mean()
    if not (used := weight > 1e-12).all():
        X, y, weight = X[used], y[used], weight[used]
    centre = np.average(y, weights=weight)
    spread = np.sqrt(np.average((y - centre) ** 2, weights=weight)) if np.ptp(y) else 1.0
    scaling = find_scaling(X)
    data = Rows(scaling(X), (y - centre) / spread, weight)
    with one_thread():
        if not scaling.scales:
            model = constant(data, binary=False).model
        elif thorough:
            model = average_model(
                data, scaling.categories, -centre / spread if maybe_zero else None
            )
        else:
            model = best_model(data, scaling.categories, binary=False)
    return Fitted(scaling, model, centre=centre, spread=spread)


def fit_logit(X: np.ndarray, y: np.ndarray) -> Fitted:
    """The fit behind `AutoClassifier`, for a target with both zeros and ones."""
    scaling = find_scaling(X)
    data = Rows(scaling(X), y.astype(float), np.ones(len(y)))
    with one_thread():
        if not scaling.scales:
            return Fitted(scaling, constant(data, binary=True).model, binary=True)
        return Fitted(scaling, best_model(data, scaling.categories, binary=True), binary=True)
