"""Decide which terms to keep, and how far to shrink them, by marginal likelihood ("evidence").

The model is y = X b + noise, and the noise has variance sigma^2. Each term's coefficients have the
prior N(0, v sigma^2), where the term's v is a point on a grid and v = 0 leaves the term out. With
the v of every coefficient on the diagonal of V, and n rows:

    precision      A = X'X + V^-1
    mean           b = A^-1 X'y
    rss            y'y - b'A b
    log evidence   -log det(V A) / 2 - n log(rss) / 2

`maximise` gives each term in turn its best v (Tipping and Faul 2003). `gibbs_sample` draws v
instead, which averages over models (George and McCulloch 1993).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from causalkit.learner.model import MIN_VARIANCE, Data, Model, Term, chunks, whitening_matrix

# Terms are scaled to unit length, so v is the variance that a term is expected to explain, in units
# of sigma^2 / n. The grid runs from a term that can barely be detected to one that fits exactly.
VARIANCE_GRID = np.array([0.0, *(4.0 ** np.arange(1, 16))])
# The prior on v falls slowly: weak terms are the commoner, but a strong one must not be held back.
_PRIOR = VARIANCE_GRID[1:] ** -0.15
LOG_PRIOR = np.log([1.0, *(_PRIOR / _PRIOR.sum())])

Selection = Mapping[Term, int]  # the terms in a model, each with the index of its v in the grid


@dataclass(frozen=True)
class NormalEquations:
    """The sums of squares of all the candidate terms, centred, each term scaled to unit length."""

    positions: dict[Term, np.ndarray]  # where each term's features stand in X
    xtx: np.ndarray
    xty: np.ndarray
    yty: float
    effective_n: float
    means: np.ndarray  # of the features, and last of the target
    lengths: np.ndarray  # by which the features were divided


@dataclass(frozen=True)
class Posterior:
    """The distribution of the coefficients, given one selection of terms and prior variances."""

    equations: NormalEquations
    selection: Selection
    active: np.ndarray  # the positions of the selected terms' features
    whiten: np.ndarray  # A^-1 = whiten' whiten
    mean: np.ndarray  # b, with zeros for the terms left out
    rss: float
    log_probability: float  # of the selection, up to a constant: log evidence plus log prior


def normal_equations(terms: Sequence[Term], data: Data, residual: np.ndarray) -> NormalEquations:
    """Sum the squares and products in one pass. `residual` comes from an earlier fit."""
    sums = np.zeros(())
    for part in chunks(len(data.y)):
        blocks = [term.features(data.z[:, part]) for term in terms]
        table = np.vstack([np.ones_like(data.y[part]), *blocks, data.y[part]])
        table *= np.sqrt(data.weight[part])
        sums = sums + table @ table.T
    means = sums[0, 1:] / sums[0, 0]
    centred = sums[1:, 1:] - np.outer(means, sums[0, 1:])
    ends = np.cumsum([len(block) for block in blocks], dtype=int)
    positions = {
        term: np.arange(end - len(block), end)
        for term, block, end in zip(terms, blocks, ends, strict=True)
    }
    lengths = np.empty(len(means) - 1)
    for own in positions.values():
        lengths[own] = np.sqrt(centred[own, own].sum() + 1e-6 * sums[0, 0])  # never zero
    return NormalEquations(
        positions,
        xtx=centred[:-1, :-1] / np.outer(lengths, lengths),
        xty=centred[-1, :-1] / lengths,
        yty=centred[-1, -1] + MIN_VARIANCE * len(data.y),
        effective_n=_effective_sample_size(data.weight, residual),
        means=means,
        lengths=lengths,
    )


def _effective_sample_size(weight: np.ndarray, residual: np.ndarray) -> float:
    """Return n - 1, or less if the heavy rows are noisier than their weights say."""
    squares = weight * residual**2 + MIN_VARIANCE
    return min(max(len(weight) - 1, 1), squares.sum() * weight.sum() / (squares @ weight))


def posterior(eq: NormalEquations, selection: Selection) -> Posterior:
    """Solve the equations at the top of this file for the selected terms."""
    positions = [eq.positions[term] for term in selection]
    active = np.concatenate([np.zeros(0, int), *positions])
    v = np.repeat(VARIANCE_GRID[list(selection.values())], [len(own) for own in positions])
    whiten = whitening_matrix(eq.xtx.take(active, 0).take(active, 1) + np.diag(1 / v))
    explained = whiten @ eq.xty[active]
    mean = np.zeros(len(eq.xty))
    mean[active] = explained @ whiten
    rss = eq.yty - explained @ explained
    half_log_det = np.log(np.sqrt(v) / whiten.diagonal()).sum()
    log_prior = sum(LOG_PRIOR[index] - term.penalty for term, index in selection.items())
    log_probability = log_prior - half_log_det - eq.effective_n / 2 * np.log(rss)
    return Posterior(eq, selection, active, whiten, mean, rss, log_probability)


def _log_odds_on_grid(fit: Posterior, term: Term) -> np.ndarray:
    """Return the log posterior odds of each v against leaving the term out, given the other terms.

    Rotate the term's features so that they are uncorrelated given the other terms. Each then has
    a sum of squares s and a product with the residuals q (Tipping and Faul's "sparsity" and
    "quality"). With the rss of the model without the term, the log evidence rises by

        -sum(log(1 + v s)) / 2 - n log(1 - sum(v q^2 / (1 + v s)) / rss) / 2
    """
    eq, own = fit.equations, fit.equations.positions[term]
    if term in fit.selection:  # s and q follow from the term's own posterior, with no refit
        first = np.flatnonzero(fit.active == own[0])[0]
        block = fit.whiten[:, first : first + len(own)]
        variances, axes = np.linalg.eigh(block.T @ block)
        s = 1 / variances - 1 / VARIANCE_GRID[fit.selection[term]]
        q = fit.mean[own] @ axes / variances
        rss = fit.rss + q**2 @ variances
    else:
        products = eq.xtx[own[0] : own[-1] + 1]
        known = products.take(fit.active, 1) @ fit.whiten.T
        s, axes = np.linalg.eigh(products.take(own, 1) - known @ known.T)
        q = (eq.xty[own] - products @ fit.mean) @ axes
        rss = fit.rss
    # Both floors guard against rounding, which could leave a negative number in a logarithm.
    one_plus_vs = 1 + VARIANCE_GRID[:, None] * np.maximum(s, 0)
    rss_ratio = np.maximum(1 - VARIANCE_GRID * (q**2 / one_plus_vs).sum(1) / rss, 1e-12)
    log_odds = LOG_PRIOR - (np.log(one_plus_vs).sum(1) + eq.effective_n * np.log(rss_ratio)) / 2
    log_odds[1:] -= term.penalty
    return log_odds


def _with_variance(fit: Posterior, term: Term, index: int) -> Posterior:
    """Return the fit in which the term has the v at this index of the grid."""
    if index == fit.selection.get(term, 0):
        return fit
    return posterior(fit.equations, {t: i for t, i in {**fit.selection, term: index}.items() if i})


def maximise(fit: Posterior, terms: Sequence[Term], sweeps: int = 3) -> Posterior:
    """Run coordinate ascent over the terms, until a sweep adds and drops none.

    A term is kept, with its likeliest v, if all its v > 0 together are likelier than v = 0.
    """
    for _ in range(sweeps):
        before = fit
        for term in terms:
            log_odds = _log_odds_on_grid(fit, term)[1:]
            keep = np.logaddexp.reduce(log_odds) > 0
            fit = _with_variance(fit, term, 1 + int(log_odds.argmax()) if keep else 0)
        if fit.selection.keys() == before.selection.keys():
            break
    return fit


def gibbs_sample(fit: Posterior, sweeps: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """Return the mean coefficients and mean log probability of a chain that starts at the fit."""
    terms = list(fit.equations.positions)
    mean, log_probability = np.zeros_like(fit.mean), 0.0
    # The largest of log odds plus Gumbel noise is a draw with those odds (the Gumbel-max trick).
    for sweep in rng.gumbel(size=(sweeps, len(terms), len(VARIANCE_GRID))):
        for term, noise in zip(terms, sweep, strict=True):
            fit = _with_variance(fit, term, int((_log_odds_on_grid(fit, term) + noise).argmax()))
            mean += fit.mean
            log_probability += fit.log_probability
    draws = sweeps * len(terms)
    return mean / draws, log_probability / draws


def as_model(eq: NormalEquations, mean: np.ndarray) -> Model:
    """Return the model with these coefficients, undoing the centring and scaling of features."""
    slopes = mean / eq.lengths
    used = {term: slopes[own] for term, own in eq.positions.items() if slopes[own].any()}
    intercept = eq.means[-1] - slopes @ eq.means[:-1]
    return Model(list(used), np.hstack([intercept, *used.values()]))
