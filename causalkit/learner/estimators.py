"""The scikit-learn interface to the default learner."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from causalkit._threads import one_thread
from causalkit.learner.averaging import averaged_model
from causalkit.learner.model import Data
from causalkit.learner.scaling import find_scaling
from causalkit.learner.search import best_model


class AutoRegressor(RegressorMixin, BaseEstimator):
    """A regression that chooses its own lines, curves, interactions and steps.

    It fits E[y | x] = b0 + f1(x) + ... + fK(x). The terms f are proposed from the data, and each
    is kept or dropped, and shrunk, by its marginal likelihood. There is nothing to tune.

    Parameters
    ----------
    thorough : bool, default False
        Whether to average many models and weight noisy rows down, in place of taking the single
        best model. That is several times slower. It pays where the signal is faint, as a
        treatment effect's is.

    Examples
    --------
    >>> x = np.linspace(-3, 3, 200)[:, None]
    >>> AutoRegressor().fit(x, x[:, 0] ** 2).predict([[2.0]]).round(2)
    array([4.])
    """

    def __init__(self, thorough: bool = False) -> None:
        self.thorough = thorough

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Choose the terms and estimate their coefficients.

        Parameters
        ----------
        X : array of shape (rows, columns)
            The predictors: numbers, with no missing values. Give a category as dummy columns.
        y : array of shape (rows,)
            The number to predict.
        sample_weight : array of shape (rows,), optional
            Each row's precision, which is one over the variance of its noise. Only the ratios
            between weights matter, and a row of weight zero is ignored.
        """
        table, target = validate_data(self, X, y, dtype=float, y_numeric=True)
        table, target, weight = _weighted_rows(table, target.astype(float), sample_weight)
        self.y_mean_ = np.average(target, weights=weight)
        variance = np.average((target - self.y_mean_) ** 2, weights=weight)
        self.y_scale_ = np.sqrt(variance) if np.ptp(target) else 1.0
        self.scaling_ = find_scaling(table)
        standardised = (target - self.y_mean_) / self.y_scale_
        data = Data(self.scaling_(table), standardised, weight, self.scaling_.categories)
        with one_thread():
            self.model_ = averaged_model(data) if self.thorough else best_model(data)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the expected value of y for each row.

        Parameters
        ----------
        X : array of shape (rows, columns)
            The predictors, in the same columns as in `fit`.
        """
        standardised = _linear_predictor(self, X)
        return self.y_mean_ + self.y_scale_ * standardised


class AutoClassifier(ClassifierMixin, BaseEstimator):
    """A logistic regression for two classes, with terms chosen as by `AutoRegressor`.

    It fits logit P(y = second class | x) = b0 + f1(x) + ... + fK(x), and takes no parameters.

    Examples
    --------
    >>> x = np.linspace(-3, 3, 200)[:, None]
    >>> AutoClassifier().fit(x, abs(x[:, 0]) > 1).predict([[-2.0], [0.0], [2.0]]).tolist()
    [True, False, True]
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Choose the terms and estimate their coefficients.

        Parameters
        ----------
        X : array of shape (rows, columns)
            The predictors: numbers, with no missing values. Give a category as dummy columns.
        y : array of shape (rows,)
            Each row's class. There must be exactly two classes.
        sample_weight : array of shape (rows,), optional
            How much each row counts. Only the ratios between weights matter.
        """
        table, labels = validate_data(self, X, y, dtype=float)
        check_classification_targets(labels)
        table, labels, weight = _weighted_rows(table, labels, sample_weight)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported. The target has {len(self.classes_)} "
                "class(es), not 2; use AutoRegressor for a number."
            )
        self.scaling_ = find_scaling(table)
        target = codes.astype(float)
        data = Data(self.scaling_(table), target, weight, self.scaling_.categories, binary=True)
        with one_thread():
            self.model_ = best_model(data)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return each row's probability of each class, in the order of `classes_`.

        Parameters
        ----------
        X : array of shape (rows, columns)
            The predictors, in the same columns as in `fit`.
        """
        probability = expit(_linear_predictor(self, X))
        return np.column_stack([1 - probability, probability])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the likelier class of each row.

        Parameters
        ----------
        X : array of shape (rows, columns)
            The predictors, in the same columns as in `fit`.
        """
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _linear_predictor(estimator: AutoRegressor | AutoClassifier, X: ArrayLike) -> np.ndarray:
    """Return b0 + f1(x) + ... + fK(x) for each row."""
    check_is_fitted(estimator)
    table = validate_data(estimator, X, dtype=float, reset=False)
    with one_thread():
        return estimator.model_(estimator.scaling_(table))


def _weighted_rows(
    X: np.ndarray, y: np.ndarray, sample_weight: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Check the weights, scale them to a mean of 1, and leave out the rows that have none."""
    n = len(y)
    weight = np.ones(n) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weight.shape != (n,) or not (weight.min() >= 0 and 0 < weight.sum() < np.inf):
        raise ValueError(f"sample_weight must be {n:,} weights, none negative and not all zero.")
    weight = weight / weight.mean()
    used = weight > 1e-12  # a weight this small is a zero after rounding
    return (X, y, weight) if used.all() else (X[used], y[used], weight[used])
