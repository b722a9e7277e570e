"""Radial bumps: a Gaussian process, cut down to a few dozen centres (the Nystrom method)."""

from functools import partial

import numpy as np

from causalkit.learner.model import Leftover, Model, Term, best, leaders, whitener
from causalkit.learner.smooth import product_gains, tamed

MOST_SURFACES = 3
NUDGE = 0.3  # wide enough that a step has a slope too


def bumps(model: Model, z: np.ndarray, columns: np.ndarray) -> list[Term]:
    """Bumps that are narrow in the directions where the model is steep, and wide in the others.

    The distance comes from the outer product of its slopes (Radhakrishnan and others 2024).
    """
    some = _some(z, 256)
    nudges = NUDGE * np.eye(len(z))[columns, :, None]
    up, down = model(np.hstack([*(some + nudges), *(some - nudges)])).reshape(2, len(columns), -1)
    energy, axes = np.linalg.eigh((up - down) @ (up - down).T)
    if energy[-1] < 1e-8:
        return []
    stretch = (axes * (np.abs(energy) / energy[-1] + 1e-6) ** 0.4).T
    count = int(np.clip(0.62 * np.sqrt(z.shape[1]), 12, 120))
    return [_term(z, columns, stretch, reach=1.3, count=count, price=3.0)]


def surfaces(rest: Leftover, columns: np.ndarray, least_gain: float) -> list[Term]:
    """Bumps in two columns at a time, for the pairs whose joint pattern shows in the residual."""
    d, n = rest.z.shape
    u = rest.z[columns] / np.sqrt(2 + rest.z[columns] ** 2)
    powers = np.stack([u, u * u, u * u * u], axis=1)
    powers -= powers.mean(axis=2, keepdims=True)
    powers = whitener(powers @ powers.mT / n + 1e-6 * np.eye(3)) @ powers
    gains = product_gains(rest, powers.reshape(-1, n)).reshape(len(u), 3, len(u), 3)
    pairs = np.array(np.triu_indices(len(u), 1))
    gain = gains.sum(axis=(1, 3))[pairs[0], pairs[1]]
    count = int(np.clip(0.38 * np.sqrt(n), 12, 50))
    return [
        _term(rest.z, columns[pairs[:, k]], np.eye(2), reach=1.1, count=count, price=2 * np.log(d))
        for k in leaders(gain, MOST_SURFACES)
        if gain[k] > least_gain
    ]


def _term(
    z: np.ndarray, columns: np.ndarray, stretch: np.ndarray, reach: float, count: int, price: float
) -> Term:
    """`reach` is a bump's width, as a share of the spread of the stretched columns."""
    points = stretch @ tamed(_some(z, 1000)[columns])
    width = reach * np.sqrt(points.var(axis=1).sum()) + 1e-3
    centres = _centres(points / width, count)
    whiten = whitener(_kernel(centres, centres))
    return Term(partial(_features, columns, stretch / width, centres, whiten), price)


def _centres(points: np.ndarray, count: int) -> np.ndarray:
    """Picked in turn where rows are many and earlier centres say least (a pivoted Cholesky)."""
    crowding = _kernel(_some(points, 100), points).mean(axis=0) + 1e-3
    factor, doubt, chosen = np.zeros((count, len(crowding))), np.ones(len(crowding)), []
    for k in range(count):
        pick = best(1e4 * doubt * crowding)
        if doubt[pick] < 1e-4:
            break
        factor[k] = _kernel(points[:, [pick]], points)[0] - factor[:k, pick] @ factor[:k]
        factor[k] /= np.sqrt(doubt[pick])
        doubt -= factor[k] ** 2
        chosen.append(pick)
    return points[:, chosen]


def _kernel(centres: np.ndarray, points: np.ndarray) -> np.ndarray:
    """1 / (1 + distance^2 / 4)^2: like a Gaussian, but with a mixture of widths."""
    out = (-0.5 * centres.T) @ points
    out += 0.25 * (points**2).sum(axis=0)
    out += 1 + 0.25 * (centres**2).sum(axis=0)[:, None]
    out *= out
    return np.reciprocal(out, out=out)


def _features(
    columns: np.ndarray, stretch: np.ndarray, centres: np.ndarray, whiten: np.ndarray, z: np.ndarray
) -> np.ndarray:
    return whiten @ _kernel(centres, stretch @ tamed(z[columns]))


def _some(z: np.ndarray, count: int) -> np.ndarray:
    """A fixed random sample of the rows; every k-th row could fall in step with their order."""
    n = z.shape[1]
    return z[:, np.random.default_rng(0).choice(n, min(n, count), replace=False)]
