"""Ridges: curves along a combination of columns (projection pursuit; Friedman and Stuetzle 1981)."""

from functools import partial

import numpy as np

from causalkit.learner.model import Leftover, Term
from causalkit.learner.smooth import hinges, tamed

KNOTS = np.linspace(-2.1, 2.1, 7)


def ridges(start: Leftover, columns: np.ndarray, most: int) -> list[Term]:
    """Adds one direction at a time, turning all of them afresh, while that pays."""
    z = tamed(start.z[columns])
    centre = z.mean(axis=1)
    z = z - centre[:, None]
    d = len(start.z)
    directions, rest, terms = np.zeros((0, len(z))), start, []
    for _ in range(most if len(z) > 1 else 0):
        first = _first_guess(rest, z)
        tried = _turned(start, z, np.vstack([directions, first]))
        after = _fit(start, z, tried)[0]
        gain = start.rows_worth / 2 * np.log(rest.noise / after.noise)
        if gain < 6 + _price(tried[-1], d) / 2:
            break
        directions, rest = tried, after
    return [
        Term(partial(_ridge, columns, centre, u), _price(u, d))
        for u in directions
        if np.count_nonzero(u) > 1
    ]


def _first_guess(rest: Leftover, z: np.ndarray) -> np.ndarray:
    """The best of the residual's slope and its axes of greatest curvature (Li 1992)."""
    pull = rest.root * rest.residual
    spread = (z * rest.root**2) @ z.T / len(pull)
    whiten = np.linalg.inv(np.linalg.cholesky(spread + 0.01 * np.eye(len(z))))
    white = whiten @ z
    axes = np.linalg.eigh((white * pull) @ white.T)[1]
    third = white @ (pull * ((white**2).sum(axis=0) - len(z) - 2))
    guesses = _unit(np.array([white @ pull, axes[:, 0], axes[:, -1], third]) @ whiten, z)
    noise = np.array([_fit(rest, z, guess[None])[0].noise for guess in guesses])
    return guesses[noise.astype(np.float32).argmin()]


def _unit(directions: np.ndarray, z: np.ndarray) -> np.ndarray:
    return directions / ((directions @ z).std(axis=1, keepdims=True) + 1e-12)


def _links(z: np.ndarray, directions: np.ndarray) -> np.ndarray:
    return np.vstack([hinges(t, KNOTS) for t in directions @ z])


def _fit(start: Leftover, z: np.ndarray, directions: np.ndarray) -> tuple[Leftover, np.ndarray]:
    return start.after(_links(z, directions))


def _turned(start: Leftover, z: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Gauss-Newton steps on the directions. The later ones drop columns that add nothing."""
    free = np.ones(directions.shape, bool)
    for step in range(6):
        rest, heights = _fit(start, z, directions)
        bends = heights.reshape(len(directions), -1)
        slopes = [
            h @ ((t - KNOTS[:, None]) / hinges(t, KNOTS))
            for h, t in zip(bends, directions @ z, strict=True)
        ]
        tangents = np.vstack([slope * z for slope in slopes])
        gram = rest.unexplained(tangents)[1] / rest.noise
        pull = tangents @ (rest.root * rest.residual) / rest.noise
        # A direction's length is the link's business, so hold it still.
        for k, u in enumerate(directions):
            own = slice(k * len(z), (k + 1) * len(z))
            gram[own, own] += np.trace(gram[own, own]) * np.outer(u, u) / (u @ u + 1e-12)
        gram += 4 * np.eye(len(gram))
        target = pull + gram @ directions.ravel()
        while True:
            kept = np.flatnonzero(free)
            covariance = np.linalg.inv(gram[np.ix_(kept, kept)])
            solution = covariance @ target[kept]
            strength = solution**2 / covariance.diagonal()
            if step < 3 or len(kept) == 1 or strength.min() > 5:
                break
            free.flat[kept[strength.astype(np.float32).argmin()]] = False
        directions = np.zeros(directions.shape)
        directions.flat[kept] = solution
        directions = _unit(directions, z)
    return directions


def _ridge(
    columns: np.ndarray, centre: np.ndarray, direction: np.ndarray, z: np.ndarray
) -> np.ndarray:
    used = direction != 0
    t = direction[used] @ tamed(z[columns[used]]) - direction @ centre
    return hinges(t, np.linspace(-2.5, 2.5, 11))


def _price(direction: np.ndarray, d: int) -> float:
    used = np.count_nonzero(direction)
    return 1 + used * (1.5 + np.log(d / max(used, 1)))
