"""The plain smooth terms: lines, curves in one column, and products of pairs."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from causalkit.learner.model import JITTER, Leftover, Term, leaders
from causalkit.learner.splines import place_knots, spline_basis

MOST_SINGLES = 40  # of each kind; the weaker lines and products act only through a pooled term
FIRST_CURVES = 10  # columns that are offered a curve even if they show no sign of one
CLEAR_GAIN = 8.0


def lines(rest: Leftover, least_gain: float = -np.inf) -> list[Term]:
    """The strongest columns one by one, which suits a few large slopes."""
    gains, price = rest.gains(rest.z), np.log(len(rest.z))
    chosen = [j for j in leaders(gains, MOST_SINGLES) if gains[j] > least_gain]
    return [Term(partial(_columns, [j]), price) for j in chosen]


def pooled_lines(d: int, categories: list[list[int]]) -> list[Term]:
    """All the columns as one term, which suits many small slopes; and each category as one."""
    pools = [Term(partial(_columns, flags), np.log(2 * len(categories))) for flags in categories]
    return [*pools, Term(partial(_columns, list(range(d))), 0.5)]


def _columns(columns: Sequence[int], z: np.ndarray) -> np.ndarray:
    return z[columns]


def curves(z: np.ndarray, promise: np.ndarray) -> list[Term]:
    """A spline in each promising column that has more than two values."""
    d, n = z.shape
    terms: list[Term] = []
    for j in leaders(promise, d):
        if len(terms) >= (MOST_SINGLES if promise[j] > CLEAR_GAIN else FIRST_CURVES):
            break
        knots = place_knots(z[j], int(np.clip(0.65 * n ** (1 / 3), 5, 24)))
        if len(knots) > 2:
            terms.append(Term(partial(_curve, j, knots), np.log(d) + 0.5))
    return terms


def _curve(column: int, knots: np.ndarray, z: np.ndarray) -> np.ndarray:
    return spline_basis(z[column], knots)


def column_gains(rest: Leftover) -> np.ndarray:
    """Roughly, the gain from a level for each of ten bins of each column, less that of chance."""
    gains = np.empty(len(rest.z))
    pull, weight, noise = rest.pull, rest.root**2, rest.noise
    for j, x in enumerate(rest.z):
        bins = (5.0137 + 4.98 * x / np.sqrt(2 + x * x)).astype(np.intp)  # no edge on a round number
        mass = np.bincount(bins, weight)
        chi2 = np.sum(np.bincount(bins, pull) ** 2 / (mass + JITTER)) / noise
        gains[j] = (chi2 - np.count_nonzero(mass) + 1) / 2
    return gains


def product_gains(rest: Leftover, features: np.ndarray) -> np.ndarray:
    """Roughly, the gain from the product of each pair of the features."""
    squares = features * features * rest.root
    sizes = squares @ squares.T + 1e-4 * len(rest.root)
    return ((features * rest.pull) @ features.T) ** 2 / sizes / (2 * rest.noise)


def products(gains: np.ndarray, busy: np.ndarray) -> list[Term]:
    """The most promising products one by one, and all those of the busy columns as one."""
    pairs = np.array(np.triu_indices(len(gains)))
    gain = gains[pairs[0], pairs[1]]
    chosen = [k for k in leaders(gain, MOST_SINGLES) if gain[k] > 1.5]
    singles = [Term(partial(_product, *pairs[:, k]), np.log(len(gain)) + 0.5) for k in chosen]
    price = 1.5 + len(busy) * np.log(len(gains) / len(busy))
    return [*singles, Term(partial(_all_products, busy), price)]


def _product(first: int, second: int, z: np.ndarray) -> np.ndarray:
    return (tamed(z[first]) * tamed(z[second]))[None]


def _all_products(columns: np.ndarray, z: np.ndarray) -> np.ndarray:
    values = tamed(z[columns])
    return np.vstack([values[k] * values[k:] for k in range(len(values))])


def tamed(z: np.ndarray) -> np.ndarray:
    """The same up to 4 standard deviations and slow to grow beyond, so no outlier takes over."""
    far = np.abs(z) > 4
    if far.any():
        z = z.copy()
        z[far] = np.sign(z[far]) * (4 + np.log(np.abs(z[far]) - 3))
    return z
