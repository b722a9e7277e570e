"""Least squares from statsmodels and the logit from scikit-learn, as the estimators need them.

Both libraries are slow to import, so they are loaded only when an estimate is asked for.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from causalkit._encoding import independent_columns
from causalkit.effects._inference import Statistic, degrees_of_freedom
from causalkit.effects._study import Study

Fit = Any  # what statsmodels returns from `WLS(...).fit()`; the intercept is its first coefficient


def least_squares(y: np.ndarray, x: np.ndarray, weights: np.ndarray | float = 1.0) -> Fit:
    """The regression of y on a constant and the columns of x, which should be of about equal size.

    >>> least_squares(np.array([3.0, 5, 7]), np.array([[0.0], [1], [2]])).params.round(9)
    array([3., 2.])
    """
    from statsmodels.regression.linear_model import WLS

    return WLS(y, with_constant(x), weights, hasconst=True).fit()


def with_constant(x: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(x)), x])


def combination(study: Study, fit: Fit, point: np.ndarray) -> Statistic:
    """`point @ coefficients`, with the influence values that give its HC2 standard error.

    A row pulls the line towards itself, so its residual understates its noise. HC2 divides the
    squared residual by 1 - leverage to make up for that (MacKinnon and White 1985). A cluster's
    leverage is the share of its term's variance that the fit takes away, if rows are alike.
    """
    x, to_coefficients = fit.model.wexog, fit.model.pinv_wexog  # coefficients = that @ y
    w, total = point @ to_coefficients, study.by_cluster
    if study.clusters is None:
        leverage = np.einsum("ij,ji->i", x, to_coefficients)
        leverage += study.weights * (1 / study.level_weight - 1 / study.weights.sum())
    else:
        taken = sum(total(w * a) * total(w * b) for a, b in zip(x.T, to_coefficients, strict=True))
        leverage = taken / (total(w * w) + 1e-300)
    # The line must pass through a row that has a level to itself. There statsmodels' own HC2
    # divides zero by zero, and we take the average noise.
    influence = np.sqrt(total(w * w) * fit.ssr / (np.count_nonzero(fit.model.weights) - x.shape[1]))
    np.divide(total(w * fit.wresid), abs(1 - leverage) ** 0.5, influence, where=leverage < 1 - 1e-8)
    return Statistic(float(point @ fit.params), influence, w * np.sqrt(fit.model.weights))


@dataclass(frozen=True)
class Slope(Statistic):
    """One coefficient, and what else its regression tells."""

    regressor_left: np.ndarray  # what the controls leave of the regressor
    residuals: np.ndarray
    spare_rows: int  # the rows less the coefficients
    df: float  # the degrees of freedom for its interval
    classical_error: float  # its standard error if the rows are independent and equally noisy


def slope(study: Study, y: np.ndarray, regressor: np.ndarray) -> Slope:
    """The coefficient b in y = a + b regressor + c x, whatever the units of the regressor.

    Any arms besides the two that are compared get a coefficient of their own.
    """
    unit = regressor.std()
    x = np.column_stack([(regressor - regressor.mean()) / unit, study.x, study.arms[2:].T])
    if study.absorbed is not None or len(study.arms) > 2:  # either may make a control redundant
        x = np.column_stack([study.within(column) for column in x.T])
        x = x[:, np.append(True, independent_columns(x[:, 1:] - x[:, 1:].mean(axis=0)))]
    levels = 0 if study.absorbed is None else len(set(study.columns[study.absorbed].values)) - 1
    fit = least_squares(study.within(y), x, study.weights)
    b = combination(study, fit, point=(np.arange(len(fit.params)) == 1) / unit)

    per_weight = b.outcome_weights / study.weights
    precision = 1 / (per_weight @ b.outcome_weights)  # the sum of squares of what is left
    spare_rows = int(fit.df_resid) - levels
    return Slope(
        **vars(b),
        regressor_left=per_weight * precision,  # by Frisch, Waugh and Lovell's theorem
        residuals=fit.resid,
        spare_rows=spare_rows,
        df=min(degrees_of_freedom(study, b.outcome_weights), spare_rows),
        classical_error=float(np.sqrt(fit.ssr / spare_rows / precision)),
    )


def logit(label: np.ndarray, x: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """P(label = k | x) in row k, from a logistic regression with no penalty.

    Rows with a weight of zero are only predicted. Where a line splits the labels the coefficients
    have no limit, but the chances do: 0 and 1.

    >>> logit(np.array([0, 0, 0, 1, 1, 1]), np.array([[-1]] * 4 + [[1]] * 2))[1].round(6).tolist()
    [0.25, 0.25, 0.25, 0.25, 1.0, 1.0]
    """
    from sklearn.linear_model import LogisticRegression

    weights = np.ones(len(label)) if weights is None else weights
    used = weights > 0
    if not x.shape[1]:
        totals = np.bincount(label, weights)
        return np.outer(totals / totals.sum(), np.ones(len(label)))
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    with warnings.catch_warnings(action="ignore"):  # they are about those coefficients
        return model.fit(x[used], label[used], weights[used]).predict_proba(x).T
