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
        return np.einsum("ij,ij->i", self.design @ self.inverse, self.design)

    def noise(self) -> np.ndarray:
        """Each row's own variance: residual^2 / (1 - leverage), which is called HC2.

        A row that the line must pass through says nothing of its noise, and gets the average.
        """
        freedom = 1 - self.leverage()
        average = np.full(len(freedom), self.residuals @ self.residuals / freedom.sum())
        return np.divide(self.residuals**2, freedom, out=average, where=freedom > 1e-8)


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


def fit_with(design: np.ndarray, regressor: np.ndarray, y: np.ndarray) -> tuple[Line, np.ndarray]:
    """The fit of `y` on the controls and one more regressor, and the weights of its coefficient.

    The coefficient is the slope of `y` on the part of the regressor that the controls do not
    explain (Frisch, Waugh and Lovell).
    """
    own = partial_out(design, regressor)
    line = fit_line(np.column_stack([design, own / own.std()]), y - y.mean())
    return line, own / (own @ own)
