"""The scikit-learn interface to the default learner."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from causalkit.learner.fitted import fit_logit, fit_regression


class AutoRegressor(RegressorMixin, BaseEstimator):
    """A regression that chooses its own lines, curves, products, bumps and steps.

    With `thorough=True` it averages many such models and weights noisy rows down. That takes
    about five times as long, and pays where the signal is faint, as a treatment effect's is.

    >>> x = np.linspace(-3, 3, 200)[:, None]
    >>> AutoRegressor().fit(x, x[:, 0] ** 2).predict([[2.0]]).round(2)
    array([4.])
    """

    def __init__(self, thorough: bool = False) -> None:
        self.thorough = thorough

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """A row's weight is its precision: only the ratios between weights matter."""
        table, target = validate_data(self, X, y, dtype=float, y_numeric=True)
        weight = _checked_weights(sample_weight, len(target))
        self.fitted_ = fit_regression(table, target.astype(float), weight, self.thorough)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        return _predict(self, X)


class AutoClassifier(ClassifierMixin, BaseEstimator):
    """A logit for two classes, with terms chosen as by `AutoRegressor`.

    >>> x = np.linspace(-3, 3, 200)[:, None]
    >>> AutoClassifier().fit(x, abs(x[:, 0]) > 1).predict([[-2.0], [0.0], [2.0]]).tolist()
    [True, False, True]
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, labels = validate_data(self, X, y, dtype=float)
        check_classification_targets(labels)
        self.classes_, target = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported. The target has {len(self.classes_)} "
                "class(es), not 2; use AutoRegressor for a number."
            )
        self.fitted_ = fit_logit(table, target)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        chance = _predict(self, X)
        return np.column_stack([1 - chance, chance])

    def predict(self, X: ArrayLike) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _predict(model: AutoRegressor | AutoClassifier, X: ArrayLike) -> np.ndarray:
    check_is_fitted(model)
    return model.fitted_(validate_data(model, X, dtype=float, reset=False))


def _checked_weights(sample_weight: ArrayLike | None, n: int) -> np.ndarray:
    weight = np.ones(n) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weight.shape != (n,) or not (weight.min() >= 0 and 0 < weight.sum() < np.inf):
        raise ValueError(f"sample_weight must be {n:,} weights, none negative and not all zero.")
    return weight
