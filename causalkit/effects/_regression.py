"""Least squares from statsmodels and the logit from scikit-learn, as the estimators need them.

Both libraries are slow to import, so they are loaded only when an estimate is asked for.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from causalkit.effects._inference import Statistic, degrees_of_freedom

Fit = Any  # what statsmodels returns from `OLS(...).fit()`; the intercept is its first coefficient


def least_squares(y: np.ndarray, x: np.ndarray) -> Fit:
    """The regression of y on a constant and the columns of x, which should be of about equal size.

    >>> least_squares(np.array([3.0, 5, 7]), np.array([[0.0], [1], [2]])).params.round(9)
    array([3., 2.])
    """
    from statsmodels.regression.linear_model import OLS

    return OLS(y, with_constant(x), hasconst=True).fit()


def with_constant(x: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(x)), x])


def combination(fit: Fit, point: np.ndarray) -> Statistic:
    """`point @ coefficients`, with the influence values that give its HC2 standard error.

    A row pulls the line towards itself, so its residual understates its noise. HC2 divides the
    squared residual by 1 - leverage to make up for that (MacKinnon and White 1985).
    """
    to_coefficients = fit.model.pinv_wexog  # coefficients = to_coefficients @ y
    weights = point @ to_coefficients
    freedom = 1 - np.einsum("ij,ji->i", fit.model.exog, to_coefficients)
    # The line must pass through a row that has a level to itself. There statsmodels' own HC2
    # divides zero by zero, and we take the average noise.
    noise = np.full(len(weights), np.sqrt(fit.ssr / freedom.sum()))
    np.divide(fit.resid, np.sqrt(abs(freedom)), out=noise, where=freedom > 1e-8)
    return Statistic(float(point @ fit.params), weights * noise, weights)


@dataclass(frozen=True)
class Slope(Statistic):
    """One coefficient, and the regression that it comes from."""

    fit: Fit

    @property
    def regressor_left(self) -> np.ndarray:
        """What the controls leave of the regressor (Frisch, Waugh and Lovell)."""
        return self.weights / (self.weights @ self.weights)

    @property
    def df(self) -> float:
        """The degrees of freedom: the rows that carry it, or those that the fit has to spare."""
        return min(degrees_of_freedom(self.weights), self.fit.df_resid)

    @property
    def classical(self) -> Statistic:
        """The same coefficient, for its standard error if every row is equally noisy."""
        return Statistic(self.value, self.weights * np.sqrt(self.fit.mse_resid), self.weights)


def slope(y: np.ndarray, regressor: np.ndarray, x: np.ndarray) -> Slope:
    """The coefficient b in y = a + b regressor + c x, whatever the units of the regressor."""
    unit = regressor.std()
    fit = least_squares(y, np.column_stack([(regressor - regressor.mean()) / unit, x]))
    b = combination(fit, (np.arange(len(fit.params)) == 1) / unit)
    return Slope(b.value, b.influence, b.weights, fit)


def logit(t: np.ndarray, x: np.ndarray) -> np.ndarray:
    """P(t = 1 | x) for each row, from a logistic regression with no penalty.

    Where a line splits the arms the coefficients have no limit, but the chances do: 0 and 1.

    >>> logit(np.array([0, 0, 0, 1, 1, 1]), np.array([[-1]] * 4 + [[1]] * 2)).round(6).tolist()
    [0.25, 0.25, 0.25, 0.25, 1.0, 1.0]
    """
    from sklearn.linear_model import LogisticRegression

    if not x.shape[1]:
        return np.full(len(t), t.mean())
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    with warnings.catch_warnings(action="ignore"):  # they are about those coefficients
        return model.fit(x, t).predict_proba(x)[:, 1]
