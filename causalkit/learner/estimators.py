"""The scikit-learn interface to the default learner."""

from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from causalkit.learner.model import Rows
from causalkit.learner.scaling import find_scales, rescale
from causalkit.learner.search import fit_model


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> Any:
    """Linear algebra on one thread: faster on small matrices, and it always rounds alike."""
    return _pools().limit(limits=1, user_api="blas")


class AutoRegressor(RegressorMixin, BaseEstimator):
    def __init__(self, thorough: bool = False) -> None:
        self.thorough = thorough

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True)
        weight = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        weight = weight / weight.mean()
        self.centre_ = np.average(y, weights=weight)
        self.spread_ = np.sqrt(np.average((y - self.centre_) ** 2, weights=weight)) or 1.0
        self.scales_ = find_scales(X)
        with one_thread():
            rows = Rows(rescale(X, self.scales_), (y - self.centre_) / self.spread_, weight)
            self.model_ = fit_model(rows, False, self.thorough)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        with one_thread():
            return self.centre_ + self.spread_ * self.model_(rescale(X, self.scales_))


class AutoClassifier(ClassifierMixin, BaseEstimator):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        self.classes_, y = np.unique(y, return_inverse=True)
        self.scales_ = find_scales(X)
        with one_thread():
            self.model_ = fit_model(
                Rows(rescale(X, self.scales_), y * 1.0, np.ones(len(y))), True, False
            )
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        with one_thread():
            log_odds = self.model_(rescale(X, self.scales_))
        return expit(np.column_stack([-log_odds, log_odds]))

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
