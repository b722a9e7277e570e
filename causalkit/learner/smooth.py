"""Propose the simplest terms: lines, splines of one column, and products of two columns.

A term that is one of k alike has the penalty log(k). A spline or a product pays 0.5 more, so that
a line wins where both fit equally well.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from causalkit.learner.model import JITTER, Residuals, Term, top_k
from causalkit.learner.scaling import soft_clip
from causalkit.learner.splines import place_knots, spline_basis

MAX_TERMS = 40  # of each kind, to bound the time; weaker lines and products act in a pooled term
MIN_SPLINES = 10  # are proposed with no sign of a curve, since `binned_gains` can miss one
MIN_SPLINE_GAIN = 8.0  # for any further spline; chance gives a gain of 0, give or take 2
MIN_PRODUCT_GAIN = 1.5  # chance gives 0.5 on average, and a weaker product cannot pay its penalty


def line_terms(residuals: Residuals, min_gain: float = -np.inf) -> list[Term]:
    """Return a term for each of the strongest columns, which suits a few large slopes."""
    gains, penalty = residuals.gains(residuals.z), np.log(len(residuals.z))
    chosen = [j for j in top_k(gains, MAX_TERMS) if gains[j] > min_gain]
    return [Term(partial(_columns, [j]), penalty) for j in chosen]


def pooled_terms(d: int, categories: list[list[int]]) -> list[Term]:
    """Return a term for each category, and one for all d columns together.

    That last term is ridge regression, which suits many small slopes. No search chose it, so its
    penalty is slight.
    """
    terms = [Term(partial(_columns, levels), np.log(2 * len(categories))) for levels in categories]
    return [*terms, Term(partial(_columns, list(range(d))), 0.5)]


def spline_terms(z: np.ndarray, gains: np.ndarray) -> list[Term]:
    """Return a spline for each of the columns with the largest gains, unless it is a dummy."""
    d, n = z.shape
    # More rows can show finer detail. Spare knots cost only time, since the prior smooths them.
    knot_count = int(np.clip(0.65 * n ** (1 / 3), 5, 24))
    terms: list[Term] = []
    for j in top_k(gains, d):
        if len(terms) >= (MAX_TERMS if gains[j] > MIN_SPLINE_GAIN else MIN_SPLINES):
            break
        knots = place_knots(z[j], knot_count)
        if len(knots) > 2:
            terms.append(Term(partial(_spline, j, knots), np.log(d) + 0.5))
    return terms


def product_terms(gains: np.ndarray, columns: np.ndarray) -> list[Term]:
    """Return a term for each of the best products, and one for all products of the `columns`."""
    pairs = np.array(np.triu_indices(len(gains)))
    gain = gains[pairs[0], pairs[1]]
    chosen = [k for k in top_k(gain, MAX_TERMS) if gain[k] > MIN_PRODUCT_GAIN]
    terms = [Term(partial(_product, *pairs[:, k]), np.log(len(gain)) + 0.5) for k in chosen]
    # There are about (d / k)^k ways to pick k columns of d. The 1.5 favours the single products.
    penalty = 1.5 + len(columns) * np.log(len(gains) / len(columns))
    return [*terms, Term(partial(_all_products, columns), penalty)]


def binned_gains(residuals: Residuals) -> np.ndarray:
    """Return each column's gain from a mean for each of ten bins, less what chance would give.

    This is (chi-square - degrees of freedom) / 2: a quick test for a pattern of any shape.
    """
    gains = np.empty(len(residuals.z))
    scores, weight, variance = residuals.scores, residuals.sqrt_weight**2, residuals.variance
    for j, x in enumerate(residuals.z):
        # This squashes x into 0 to 10. The odd constants keep bin edges off round values of x.
        bins = (5.0137 + 4.98 * x / np.sqrt(2 + x * x)).astype(np.intp)
        bin_weight = np.bincount(bins, weight)
        chi2 = np.sum(np.bincount(bins, scores) ** 2 / (bin_weight + JITTER)) / variance
        gains[j] = (chi2 - np.count_nonzero(bin_weight) + 1) / 2
    return gains


def product_gains(residuals: Residuals, features: np.ndarray) -> np.ndarray:
    """Return the rough gain from the product of each two features, as a square matrix.

    It is rough because the products are never built, and so the model is not partialled out.
    """
    squares = features * features * residuals.sqrt_weight
    sums_of_squares = squares @ squares.T + 1e-4 * len(residuals.values)  # never zero
    scores = (features * residuals.scores) @ features.T
    return scores**2 / sums_of_squares / (2 * residuals.variance)


def _columns(columns: Sequence[int], z: np.ndarray) -> np.ndarray:
    return z[columns]


def _spline(column: int, knots: np.ndarray, z: np.ndarray) -> np.ndarray:
    return spline_basis(z[column], knots)


def _product(first: int, second: int, z: np.ndarray) -> np.ndarray:
    return (soft_clip(z[first]) * soft_clip(z[second]))[None]


def _all_products(columns: np.ndarray, z: np.ndarray) -> np.ndarray:
    values = soft_clip(z[columns])
    return np.vstack([values[k] * values[k:] for k in range(len(values))])
