"""Ridges: curves along a blend of columns (projection pursuit; Friedman and Stuetzle 1981)."""

from functools import partial

import numpy as np

from causalkit.learner.model import Leftover, Term, best, whitener
from causalkit.learner.smooth import tamed
from causalkit.learner.splines import spline_basis

MOST_RIDGES = 3
SEARCH_KNOTS = np.linspace(-2.1, 2.1, 7)  # a blend has standard deviation 1
FINAL_KNOTS = np.linspace(-2.5, 2.5, 11)
LEAST_GAIN = 6.0  # a curve on seven knots gains about half of this by chance
LEAST_CHI2 = 5.0  # for a column to stay in a blend


def ridges(start: Leftover, columns: np.ndarray) -> list[Term]:
    """Adds one blend at a time, and tunes all of them afresh, for as long as that pays."""
    d, z = len(start.z), tamed(start.z[columns])
    centre = z.mean(axis=1)
    z = z - centre[:, None]
    blends, rest = np.zeros((0, len(z))), start
    for _ in range(MOST_RIDGES if len(z) > 1 else 0):
        guesses = _guesses(rest, z)
        gains = [rest.behind(_fit(rest, z, guess[None])[0]) for guess in guesses]
        if max(gains) < LEAST_GAIN:
            break
        tried = _tuned(start, z, np.vstack([blends, guesses[best(gains)]]))
        after = _fit(start, z, tried)[0]
        if rest.behind(after) < LEAST_GAIN + _price(tried[-1], d) / 2:
            break
        blends, rest = tried, after
    return [
        Term(partial(_features, columns[u != 0], u[u != 0], u @ centre), _price(u, d))
        for u in blends
        if np.count_nonzero(u) > 1  # one column alone has its curve already
    ]


def _guesses(rest: Leftover, z: np.ndarray) -> np.ndarray:
    """Where the residual slopes, where it bends most (Li 1992), and where it wiggles."""
    whiten = whitener((z * rest.root**2) @ z.T / z.shape[1] + 0.01 * np.eye(len(z)))
    white, pull = whiten @ z, rest.pull
    axes = np.linalg.eigh((white * pull) @ white.T)[1]
    wiggle = white @ (pull * ((white**2).sum(axis=0) - len(z) - 2))
    return _unit(np.array([white @ pull, axes[:, 0], axes[:, -1], wiggle]) @ whiten, z)


def _unit(blends: np.ndarray, z: np.ndarray) -> np.ndarray:
    return blends / np.hypot((blends @ z).std(axis=1, keepdims=True), 1e-3)


def _fit(start: Leftover, z: np.ndarray, blends: np.ndarray) -> tuple[Leftover, np.ndarray]:
    return start.after(np.vstack([spline_basis(t, SEARCH_KNOTS) for t in blends @ z]))


def _tuned(start: Leftover, z: np.ndarray, blends: np.ndarray) -> np.ndarray:
    """Six Gauss-Newton steps on the blends. The last three drop columns that add nothing."""
    kept = np.arange(blends.size)
    for least_chi2 in np.repeat([0, LEAST_CHI2], 3):
        precision, target = _newton_equations(start, z, blends)
        while True:
            covariance = np.linalg.inv(precision[np.ix_(kept, kept)])
            solution = covariance @ target[kept]
            chi2 = solution**2 / covariance.diagonal()
            if len(kept) == 1 or chi2.min() >= least_chi2:
                break
            kept = np.delete(kept, best(-chi2))
        blends = np.zeros(blends.shape)
        blends.flat[kept] = solution
        blends = _unit(blends, z)
    return blends


def _newton_equations(
    start: Leftover, z: np.ndarray, blends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The linear equations for the next blends, with the curves free to follow."""
    rest, heights = _fit(start, z, blends)
    tangents = np.vstack(
        [
            own @ ((t - SEARCH_KNOTS[:, None]) / spline_basis(t, SEARCH_KNOTS)) * z
            for own, t in zip(heights.reshape(len(blends), -1), blends @ z, strict=True)
        ]
    )
    precision = rest.unexplained(tangents)[1] / rest.noise
    for k, u in enumerate(blends):  # a curve can make up for its blend's length, so hold that still
        own = precision[k * len(z) : (k + 1) * len(z), k * len(z) : (k + 1) * len(z)]
        own += np.trace(own) * np.outer(u, u) / (u @ u + 1e-12) + 4 * np.eye(len(z))
    return precision, tangents @ rest.pull / rest.noise + precision @ blends.ravel()


def _features(columns: np.ndarray, blend: np.ndarray, centre: float, z: np.ndarray) -> np.ndarray:
    return spline_basis(blend @ tamed(z[columns]) - centre, FINAL_KNOTS)


def _price(blend: np.ndarray, d: int) -> float:
    used = int(np.count_nonzero(blend))
    return 1 + used * (1.5 + np.log(d / max(used, 1)))
