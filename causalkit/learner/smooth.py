"""Smooth terms: lines, curves in one column, products of pairs, and radial bumps."""

from collections.abc import Callable
from functools import partial

import numpy as np

from causalkit.learner.model import Leftover, Term, best

MOST_SINGLE = 40  # of each kind; weaker lines act only through the term that pools them all
MOST_CURVES = 12
BUSY = 10  # columns in which boxes, ridges and bumps are looked for


def lines(rest: Leftover) -> list[Term]:
    """The strongest columns one by one, for a few large slopes, and all as one, for many small."""
    d = len(rest.z)
    strongest = best(rest.gains(rest.z), MOST_SINGLE)
    return [Term(partial(_columns, [j]), np.log(d)) for j in strongest]


def all_lines(d: int) -> Term:
    return Term(partial(_columns, list(range(d))), 0.5)


def _columns(columns: list[int], z: np.ndarray) -> np.ndarray:
    return z[columns]


def curves(rest: Leftover, columns: np.ndarray, n_knots: int) -> list[Term]:
    """A spline in each of the columns that has more than two values."""
    knots = {j: find_knots(rest.z[j], n_knots) for j in columns}
    price = np.log(len(rest.z)) + 0.5
    return [Term(partial(_curve, j, at), price) for j, at in knots.items() if len(at) > 1]


def find_knots(x: np.ndarray, count: int) -> np.ndarray:
    """Knots at quantiles, closer than even in the tails. Empty for a column with two values."""
    x = np.sort(x)
    if not np.any((x > x[0]) & (x < x[-1])):
        return x[:0]
    even = (np.arange(count) + 0.5) / count
    shares = (even + np.sin(np.pi / 2 * even) ** 2) / 2
    knots = np.unique(x[(shares * len(x) + 0.318).astype(int).clip(max=len(x) - 1)])
    return knots if len(knots) > 2 else np.unique(x)[[0, 1, -1]]


def hinges(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """|x - knot|, rounded off. Independent coefficients on these give a smoothing spline."""
    out = x - knots[:, None]
    out *= out
    out += (0.7 * np.gradient(knots))[:, None] ** 2
    return np.sqrt(out, out=out)


def _curve(column: int, knots: np.ndarray, z: np.ndarray) -> np.ndarray:
    return hinges(z[column], knots)


def tamed(z: np.ndarray) -> np.ndarray:
    """The same up to 4 standard deviations and slow to grow beyond, so no outlier takes over."""
    size = np.abs(z)
    far = size > 4
    out = z.copy()
    out[far] = np.sign(z[far]) * (4 + np.log(size[far] - 3))
    return out


def pair_gains(rest: Leftover) -> np.ndarray:
    """Roughly, what the product of each pair of columns would add to the log likelihood."""
    z = tamed(rest.z)
    squares = z * z * rest.root
    pull = (z * (rest.root * rest.residual)) @ z.T
    return pull**2 / (squares @ squares.T + 1e-6 * len(rest.root)) / (2 * rest.noise)


def products(rest: Leftover, gains: np.ndarray, busy: np.ndarray) -> list[Term]:
    """The most promising products one by one, and those of the busy columns as one."""
    d = len(rest.z)
    first, second = np.triu_indices(d)
    gain = gains[first, second]
    chosen = [k for k in best(gain, MOST_SINGLE) if gain[k] > 1.5]
    singles = [
        Term(partial(_products, first[[k]], second[[k]]), np.log(len(gain)) + 0.5) for k in chosen
    ]
    first, second = np.triu_indices(len(busy))
    return [
        *singles,
        Term(partial(_products, busy[first], busy[second]), 1.5 + selection_price(d, len(busy))),
    ]


def selection_price(d: int, chosen: int) -> float:
    return chosen * np.log(d / chosen)


def _products(first: np.ndarray, second: np.ndarray, z: np.ndarray) -> np.ndarray:
    columns, where = np.unique([first, second], return_inverse=True)
    values = tamed(z[columns])
    return values[where[0]] * values[where[1]]


def column_gains(rest: Leftover) -> np.ndarray:
    """How far the residual's mean moves across bins of each column, in units of its noise."""
    gains = np.empty(len(rest.z))
    pull, weight = rest.root * rest.residual, rest.root**2
    for j, x in enumerate(rest.z):
        bins = (np.tanh(0.7 * x) * 4.999 + 5.0137).astype(np.intp)
        mass = np.bincount(bins, weight)
        chi2 = np.sum(np.bincount(bins, pull) ** 2 / (mass + 1e-9)) / rest.noise
        gains[j] = (chi2 - np.count_nonzero(mass) + 1) / 2
    return gains


def slopes(
    function: Callable[[np.ndarray], np.ndarray], z: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """The function's slope along each of the columns, at a few hundred rows."""
    z = z[:, :: max(1, z.shape[1] // 256)]
    nudges = 0.3 * np.eye(len(z))[columns, :, None]
    moved = function(np.hstack([*(z + nudges), *(z - nudges)])).reshape(2, len(columns), -1)
    return (moved[0] - moved[1]) / 0.6


def bumps(
    z: np.ndarray, columns: np.ndarray, slope: np.ndarray, count: int, reach: float
) -> list[Term]:
    """A Gaussian process on a few centres, which varies fastest where the slopes are steepest.

    The distance comes from the slopes' outer product (Radhakrishnan and others 2024).
    """
    energy, axes = np.linalg.eigh(slope @ slope.T / slope.shape[1])
    if energy[-1] < 1e-10:
        return []
    stretch = (axes * (np.maximum(energy, 0) / energy[-1] + 1e-6) ** 0.4).T
    points = stretch @ tamed(z[columns, :: max(1, z.shape[1] // 1000)])
    size = reach * np.sqrt(points.var(axis=1).sum()) + 1e-6
    centres, whiten = _centres(points / size, count)
    return [Term(partial(_bumps, columns, stretch / size, centres, whiten), 3.0)]


def _centres(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Centres picked one by one where those before say least: a pivoted Cholesky factorisation."""
    factor, doubt, chosen = np.zeros((count, points.shape[1])), np.ones(points.shape[1]), []
    density = _kernel(points[:, :100], points).mean(axis=0) + 1e-3
    for k in range(count):
        pick = int((doubt * density).astype(np.float32).argmax())
        if doubt[pick] < 1e-4:
            break
        factor[k] = _kernel(points[:, [pick]], points)[0] - factor[:k, pick] @ factor[:k]
        factor[k] /= np.sqrt(doubt[pick])
        doubt = doubt - factor[k] ** 2
        chosen.append(pick)
    return points[:, chosen], np.linalg.inv(factor[: len(chosen), chosen].T)


def _kernel(centres: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A rational quadratic kernel: like a Gaussian, with a mixture of widths."""
    out = centres.T @ (-0.25 * 2 * points)
    out += 0.25 * (points**2).sum(axis=0)
    out += 1 + 0.25 * (centres**2).sum(axis=0)[:, None]
    out *= out
    return np.reciprocal(out, out=out)


def _bumps(
    columns: np.ndarray, stretch: np.ndarray, centres: np.ndarray, whiten: np.ndarray, z: np.ndarray
) -> np.ndarray:
    return whiten @ _kernel(centres, stretch @ tamed(z[columns]))
