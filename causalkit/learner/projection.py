"""Propose splines of a weighted sum of columns, f(u'z), by projection pursuit.

The weights u are a "direction", scaled so that the projection u'z has standard deviation 1. The
method is that of Friedman and Stuetzle (1981).
"""

from functools import partial

import numpy as np

from causalkit.learner.model import Residuals, Term, argmax, whitening_matrix
from causalkit.learner.scaling import soft_clip
from causalkit.learner.splines import spline_basis

MAX_DIRECTIONS = 3  # all are tuned afresh whenever one is added, so each costs more than the last
# The knots span nearly all of a standard normal. The search uses fewer, as it refits many times.
SEARCH_KNOTS = np.linspace(-2.1, 2.1, 7)
FINAL_KNOTS = np.linspace(-2.5, 2.5, 11)
MIN_GAIN = 6.0  # a spline on seven knots gains about half of this by chance
MIN_CHI2 = 5.0  # for a column to stay in a direction; chance exceeds it one time in forty


def projection_terms(start: Residuals, columns: np.ndarray) -> list[Term]:
    """Add one direction at a time, and tune all of them afresh, for as long as the gain is real."""
    d, z = len(start.z), soft_clip(start.z[columns])
    centre = z.mean(axis=1)
    z = z - centre[:, None]
    directions, residuals = np.zeros((0, len(z))), start
    for _ in range(MAX_DIRECTIONS if len(z) > 1 else 0):
        guesses = _starting_directions(residuals, z)
        gains = [residuals.gain_to(_fit_splines(residuals, z, u[None])[0]) for u in guesses]
        if max(gains) < MIN_GAIN:
            break
        tuned = _gauss_newton(start, z, np.vstack([directions, guesses[argmax(gains)]]))
        after = _fit_splines(start, z, tuned)[0]
        # Half the penalty is enough for a proposal: the evidence will charge all of it.
        if residuals.gain_to(after) < MIN_GAIN + _penalty(tuned[-1], d) / 2:
            break
        directions, residuals = tuned, after
    return [
        Term(partial(_features, columns[u != 0], u[u != 0], u @ centre), _penalty(u, d))
        for u in directions
        if np.count_nonzero(u) > 1  # one column alone has its spline already
    ]


def _starting_directions(residuals: Residuals, z: np.ndarray) -> np.ndarray:
    """Return the directions in which the residuals are most linear, quadratic and cubic.

    The two quadratic ones, curving down and up, are the principal Hessian directions (Li 1992).
    """
    covariance = (z * residuals.sqrt_weight**2) @ z.T / z.shape[1]
    whiten = whitening_matrix(covariance + 0.01 * np.eye(len(z)))  # columns may be collinear
    white, scores = whiten @ z, residuals.scores
    axes = np.linalg.eigh((white * scores) @ white.T)[1]
    cubic = white @ (scores * ((white**2).sum(axis=0) - len(z) - 2))  # a Hermite polynomial
    return _normalised(np.array([white @ scores, axes[:, 0], axes[:, -1], cubic]) @ whiten, z)


def _normalised(directions: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Scale each projection to a standard deviation of 1, unless it is constant."""
    return directions / np.hypot((directions @ z).std(axis=1, keepdims=True), 1e-3)


def _fit_splines(
    start: Residuals, z: np.ndarray, directions: np.ndarray
) -> tuple[Residuals, np.ndarray]:
    return start.regress_on(np.vstack([spline_basis(t, SEARCH_KNOTS) for t in directions @ z]))


def _gauss_newton(start: Residuals, z: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Tune the directions in six Gauss-Newton steps.

    The first three get near enough to judge the columns. The last three also drop the columns
    that add nothing, by backward elimination.
    """
    kept = np.arange(directions.size)
    for min_chi2 in np.repeat([0, MIN_CHI2], 3):
        precision, target = _linearised(start, z, directions)
        while True:
            covariance = np.linalg.inv(precision[np.ix_(kept, kept)])
            solution = covariance @ target[kept]
            chi2 = solution**2 / covariance.diagonal()
            if len(kept) == 1 or chi2.min() >= min_chi2:
                break
            kept = np.delete(kept, argmax(-chi2))
        directions = np.zeros(directions.shape)
        directions.flat[kept] = solution
        directions = _normalised(directions, z)
    return directions


def _linearised(
    start: Residuals, z: np.ndarray, directions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return A and b, such that A u = b gives the next directions, with the splines refitted."""
    residuals, coefficients = _fit_splines(start, z, directions)
    jacobian = np.vstack(  # the derivative of f(u'z) in u is f'(u'z) z
        [
            own @ ((t - SEARCH_KNOTS[:, None]) / spline_basis(t, SEARCH_KNOTS)) * z
            for own, t in zip(
                coefficients.reshape(len(directions), -1), directions @ z, strict=True
            )
        ]
    )
    precision = residuals.partial_out(jacobian)[1] / residuals.variance
    for k, u in enumerate(directions):
        # A spline can make up for any change in the length of u, so the first part holds that
        # still. The second damps the step, as if each weight had a standard deviation of 0.5.
        own = precision[k * len(z) : (k + 1) * len(z), k * len(z) : (k + 1) * len(z)]
        own += np.trace(own) * np.outer(u, u) / (u @ u + 1e-12) + 4 * np.eye(len(z))
    gradient = jacobian @ residuals.scores / residuals.variance
    return precision, gradient + precision @ directions.ravel()


def _features(columns: np.ndarray, u: np.ndarray, centre: float, z: np.ndarray) -> np.ndarray:
    return spline_basis(u @ soft_clip(z[columns]) - centre, FINAL_KNOTS)


def _penalty(u: np.ndarray, d: int) -> float:
    """Charge for picking k columns of d and tuning their weights, plus 1 to favour plain terms."""
    k = int(np.count_nonzero(u))
    return 1 + k * (1.5 + np.log(d / max(k, 1)))
