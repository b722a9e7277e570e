"""Least squares, with what it takes to give any of its results a robust standard error."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Line:
    """A least-squares fit. Each result of one is a weighted sum of the outcomes."""

    design: np.ndarray
    inverse: np.ndarray  # of design' design
    coefficients: np.ndarray
    residuals: np.ndarray

    def weights(self, point: np.ndarray) -> np.ndarray:
        """Each row's weight in the line's prediction at `point`."""
        return self.design @ (self.inverse @ point)

    def leverage(self) -> np.ndarray:
        """Each row's weight in its own prediction."""
        parts = [np.einsum("ij,ji->i", b, self.inverse @ b.T) for b in blocks(self.design)]
        return np.concatenate(parts)


@dataclass(frozen=True)
class Slope:
    """One coefficient of a regression that also holds the controls."""

    value: float
    weights: np.ndarray  # value = sum(weights * outcome)
    residuals: np.ndarray
    df: int  # rows less coefficients
    first_fit: Line  # of the regressor on the controls

    def leverage(self) -> np.ndarray:
        return self.first_fit.leverage() + self.weights * self.first_fit.residuals

    def classical_error(self) -> float:
        """The standard error if every row is equally noisy."""
        return float(np.linalg.norm(self.residuals) * np.linalg.norm(self.weights) / self.df**0.5)


def fit_line(design: np.ndarray, y: np.ndarray) -> Line:
    """Regress `y` on columns of about equal size, such as `Study.design`.

    >>> fit_line(np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([3.0, 5, 7])).coefficients.round(9)
    array([3., 2.])
    """
    inverse = np.linalg.pinv(design.T @ design, rcond=1e-12, hermitian=True)
    coefficients = inverse @ (design.T @ y)
    return Line(design, inverse, coefficients, y - design @ coefficients)


def partial_out(design: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What is left of `values` once a line in the controls has explained what it can."""
    return fit_line(design, values - values.mean()).residuals


def fit_slope(design: np.ndarray, regressor: np.ndarray, y: np.ndarray) -> Slope:
    """The slope of what the controls leave of `y` on what they leave of the regressor.

    That is the regressor's coefficient in the fit on everything (Frisch, Waugh and Lovell).
    """
    first_fit = fit_line(design, regressor - regressor.mean())
    regressor_left, y_left = first_fit.residuals, partial_out(design, y)
    weights = regressor_left / (regressor_left @ regressor_left)
    value = float(weights @ y_left)
    df = len(y) - design.shape[1] - 1
    return Slope(value, weights, y_left - value * regressor_left, df, first_fit)


def robust_error(weights: np.ndarray, residuals: np.ndarray, leverage: np.ndarray) -> float:
    """The HC2 standard error of sum(weights * outcome).

    Each row has its own variance, residual^2 / (1 - leverage). A row that the line must pass
    through says nothing of its variance, and gets the average.
    """
    freedom = 1 - leverage
    variances = np.full(len(freedom), residuals @ residuals / freedom.sum())
    np.divide(residuals**2, freedom, out=variances, where=freedom > 1e-8)
    return float(np.sqrt(weights**2 @ variances))


def blocks(array: np.ndarray) -> list[np.ndarray]:
    """The rows, a few thousand at a time, so that work on them stays in the processor's cache."""
    return [array[start : start + 8192] for start in range(0, len(array), 8192)]
