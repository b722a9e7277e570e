"""Propose radial basis functions: smooth terms in several columns at once.

Each term is a Gaussian process, cut down to a few dozen centres by the Nystrom method. The number
of centres grows as sqrt(n), since more rows can show finer detail, and is capped to bound the time.
"""

from functools import partial

import numpy as np

from causalkit.learner.model import Model, Residuals, Term, argmax, top_k, whitening_matrix
from causalkit.learner.scaling import soft_clip
from causalkit.learner.smooth import product_gains

MAX_PAIRS = 3  # at a time, since each adds dozens of features; a later round can add more
DIFFERENCE_STEP = 0.3  # for numerical gradients: wide enough that a jump has a slope too
# Bandwidths are a little over the spread of the data, since splines and rules fit the fine detail.
BANDWIDTH, PAIR_BANDWIDTH = 1.3, 1.1
# Gradients, centres and densities need only be rough, so they come from samples of these sizes.
GRADIENT_ROWS, CENTRE_ROWS, DENSITY_ROWS = 256, 1000, 100


def radial_terms(model: Model, z: np.ndarray, columns: np.ndarray) -> list[Term]:
    """Return a term whose kernel is narrow in the directions where the model is steep.

    Distances come from the average outer product of the model's gradients (Radhakrishnan and others
    2024). A flat model gives no term.
    """
    sample = _sample(z, GRADIENT_ROWS)
    steps = DIFFERENCE_STEP * np.eye(len(z))[columns, :, None]
    shifted = np.hstack([*(sample + steps), *(sample - steps)])
    up, down = model(shifted).reshape(2, len(columns), -1)
    eigenvalues, axes = np.linalg.eigh((up - down) @ (up - down).T)
    if eigenvalues[-1] < 1e-8:
        return []
    # A power of 0.5 would trust the model's gradients fully. Less leaves room for what it missed.
    transform = (axes * (np.abs(eigenvalues) / eigenvalues[-1] + 1e-6) ** 0.4).T
    count = int(np.clip(0.62 * np.sqrt(z.shape[1]), 12, 120))
    # There is only one such term, but it has a penalty, since its distances were fitted to y.
    return [Term(_basis(z, columns, transform, BANDWIDTH, count), penalty=3.0)]


def pair_terms(residuals: Residuals, columns: np.ndarray, min_gain: float) -> list[Term]:
    """Return a term for each pair of columns whose joint pattern shows in the residuals.

    A pair is screened by the nine products of its columns' orthogonal polynomials up to degree 3.
    """
    z, (d, n) = residuals.z, residuals.z.shape
    u = z[columns] / np.sqrt(2 + z[columns] ** 2)  # within -1 and 1, so that no cube is huge
    powers = np.stack([u, u * u, u * u * u], axis=1)
    powers -= powers.mean(axis=2, keepdims=True)
    powers = np.stack([whitening_matrix(p @ p.T / n + 1e-6 * np.eye(3)) @ p for p in powers])
    gains = product_gains(residuals, powers.reshape(-1, n)).reshape(len(u), 3, len(u), 3)
    pairs = np.array(np.triu_indices(len(u), 1))
    gain = gains.sum(axis=(1, 3))[pairs[0], pairs[1]]
    count = int(np.clip(0.38 * np.sqrt(n), 12, 50))
    return [
        Term(_basis(z, columns[pairs[:, k]], np.eye(2), PAIR_BANDWIDTH, count), 2 * np.log(d))
        for k in top_k(gain, MAX_PAIRS)
        if gain[k] > min_gain
    ]


def _basis(
    z: np.ndarray, columns: np.ndarray, transform: np.ndarray, bandwidth: float, count: int
) -> partial[np.ndarray]:
    """Return the map from z to `count` features. `bandwidth` is relative to the data's spread."""
    points = transform @ soft_clip(_sample(z, CENTRE_ROWS)[columns])
    width = bandwidth * np.sqrt(points.var(axis=1).sum()) + 1e-3  # never zero
    centres = _choose_centres(points / width, count)
    whiten = whitening_matrix(_kernel(centres, centres))
    return partial(_features, columns, transform / width, centres, whiten)


def _choose_centres(points: np.ndarray, count: int) -> np.ndarray:
    """Pick centres one at a time, where rows are dense and the earlier centres explain least.

    This is a pivoted Cholesky factorisation. LAPACK's would need the whole kernel matrix, and would
    leave ties between pivots to the last digit.
    """
    density = _kernel(_sample(points, DENSITY_ROWS), points).mean(axis=0) + 1e-3
    factor, unexplained, chosen = np.zeros((count, len(density))), np.ones(len(density)), []
    for k in range(count):
        pick = argmax(1e4 * unexplained * density)  # scaled up, as `argmax` rounds small values
        if unexplained[pick] < 1e-4:  # another centre would make the kernel matrix nearly singular
            break
        factor[k] = _kernel(points[:, [pick]], points)[0] - factor[:k, pick] @ factor[:k]
        factor[k] /= np.sqrt(unexplained[pick])
        unexplained -= factor[k] ** 2
        chosen.append(pick)
    return points[:, chosen]


def _kernel(centres: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return the rational quadratic kernel 1 / (1 + distance^2 / 4)^2.

    It is a mixture of Gaussian kernels of many widths, so the exact bandwidth matters less.
    """
    kernel = (-0.5 * centres.T) @ points
    kernel += 0.25 * (points**2).sum(axis=0)
    kernel += 1 + 0.25 * (centres**2).sum(axis=0)[:, None]
    kernel *= kernel
    return np.reciprocal(kernel, out=kernel)


def _features(
    columns: np.ndarray,
    transform: np.ndarray,
    centres: np.ndarray,
    whiten: np.ndarray,
    z: np.ndarray,
) -> np.ndarray:
    return whiten @ _kernel(centres, transform @ soft_clip(z[columns]))


def _sample(z: np.ndarray, count: int) -> np.ndarray:
    """Return a fixed random sample of rows. Every k-th row could fall in step with their order."""
    n = z.shape[1]
    return z[:, np.random.default_rng(0).choice(n, min(n, count), replace=False)]
