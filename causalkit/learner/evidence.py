"""Which terms to keep, and how far to shrink them, by marginal likelihood ("evidence").

A term's coefficients are normal with mean zero and one variance, taken from a ladder whose lowest
rung is zero. Given the other terms, the evidence for every rung comes from one small eigenvalue
problem (after Tipping and Faul 2003). Climbing takes the best rung term by term; sampling draws it,
which averages over models (George and McCulloch 1993).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from causalkit.learner.model import LEAST_NOISE, Model, Rows, Term, chunks

# A rung is the variance that a term is expected to explain, in units of (noise variance / rows).
LADDER = np.array([0.0, *(4.0 ** np.arange(1, 16))])
_SHARES = LADDER[1:] ** -0.15
LOG_PRIOR = np.log([1.0, *(_SHARES / _SHARES.sum())])

Rungs = Mapping[Term, int]  # the terms that are in a model, and the rung of each


@dataclass(frozen=True)
class Equations:
    """The normal equations of all the terms, centred, with each term scaled to unit length."""

    slots: dict[Term, np.ndarray]  # where each term's features stand
    gram: np.ndarray
    moments: np.ndarray
    total: float  # the target's sum of squares
    rows_worth: float
    means: np.ndarray  # of the features, then of the target
    lengths: np.ndarray


@dataclass(frozen=True)
class Posterior:
    """The coefficients' distribution under one choice of rungs."""

    equations: Equations
    rungs: Rungs
    active: np.ndarray
    whiten: np.ndarray  # the covariance is whiten.T @ whiten, times the noise variance
    mean: np.ndarray  # zero for the terms left out
    misfit: float
    score: float  # log of evidence times prior


def equations(terms: Sequence[Term], rows: Rows, residual: np.ndarray) -> Equations:
    """One pass over the rows. The residual of an earlier fit tells how much they are worth."""
    sums = np.zeros(())
    for part in chunks(len(rows.y)):
        blocks = [term.features(rows.z[:, part]) for term in terms]
        table = np.vstack([np.ones_like(rows.y[part]), *blocks, rows.y[part]])
        table *= np.sqrt(rows.weight[part])
        sums = sums + table @ table.T
    means = sums[0, 1:] / sums[0, 0]
    centred = sums[1:, 1:] - np.outer(means, sums[0, 1:])
    ends = np.cumsum([len(block) for block in blocks], dtype=int)
    slots = {t: np.arange(end - len(b), end) for t, b, end in zip(terms, blocks, ends, strict=True)}
    lengths = np.empty(len(means) - 1)
    for slot in slots.values():
        lengths[slot] = np.sqrt(centred[slot, slot].sum() + 1e-6 * sums[0, 0])
    return Equations(
        slots,
        gram=centred[:-1, :-1] / np.outer(lengths, lengths),
        moments=centred[-1, :-1] / lengths,
        total=centred[-1, -1] + LEAST_NOISE * len(rows.y),
        rows_worth=_rows_worth(rows.weight, residual),
        means=means,
        lengths=lengths,
    )


def _rows_worth(weight: np.ndarray, residual: np.ndarray) -> float:
    """The number of rows; fewer if the heavy ones are noisier than their weights say."""
    squares = weight * residual**2 + LEAST_NOISE
    return min(max(len(weight) - 1, 1), squares.sum() * weight.sum() / (squares @ weight))


def posterior(eq: Equations, rungs: Rungs) -> Posterior:
    slots = [eq.slots[term] for term in rungs]
    active = np.concatenate([np.zeros(0, int), *slots])
    variances = np.repeat(LADDER[list(rungs.values())], [len(slot) for slot in slots])
    precision = eq.gram.take(active, 0).take(active, 1) + np.diag(1 / variances)
    whiten = np.linalg.cholesky(precision)
    if rungs:
        whiten = lapack.dtrtri(whiten, lower=True)[0]
    fitted = whiten @ eq.moments[active]
    mean = np.zeros(len(eq.moments))
    mean[active] = fitted @ whiten
    misfit = eq.total - fitted @ fitted
    complexity = np.log(np.sqrt(variances) / whiten.diagonal()).sum()
    prior = sum(LOG_PRIOR[rung] - term.price for term, rung in rungs.items())
    score = prior - complexity - eq.rows_worth / 2 * np.log(misfit)
    return Posterior(eq, rungs, active, whiten, mean, misfit, score)


def rung_scores(fit: Posterior, term: Term) -> np.ndarray:
    """The log posterior odds of each rung against leaving the term out, given the other terms."""
    eq, slot = fit.equations, fit.equations.slots[term]
    if term in fit.rungs:
        own = fit.whiten[:, np.flatnonzero(fit.active == slot[0])[0] :][:, : len(slot)]
        spread, axes = _eigen(own.T @ own)
        variance = LADDER[fit.rungs[term]]
        novelty, pull = 1 / spread - 1 / variance, fit.mean[slot] @ axes / spread
        misfit = fit.misfit + pull**2 @ spread
    else:
        rows = eq.gram[slot[0] : slot[-1] + 1]
        known = rows.take(fit.active, 1) @ fit.whiten.T
        novelty, axes = _eigen(rows.take(slot, 1) - known @ known.T)
        pull, misfit = (eq.moments[slot] - rows @ fit.mean) @ axes, fit.misfit
    growth = 1 + LADDER[:, None] * np.maximum(novelty, 0)
    left = np.maximum(1 - LADDER * (pull**2 / growth).sum(1) / misfit, 1e-12)
    scores = LOG_PRIOR - (np.log(growth).sum(1) + eq.rows_worth * np.log(left)) / 2
    scores[1:] -= term.price
    return scores


def level_log_odds(rows: Rows, level: float) -> float:
    """The log odds that the target's mean is not `level`, with the same ladder as any term."""
    mean = np.average(rows.y, weights=rows.weight)
    variance = np.sum((rows.weight * (rows.y - mean)) ** 2) / rows.weight.sum() ** 2
    chi2 = (mean - level) ** 2 / (variance + LEAST_NOISE)
    scores = LOG_PRIOR + (chi2 * LADDER / (1 + LADDER) - np.log1p(LADDER)) / 2
    return np.logaddexp.reduce(scores[1:])


def _eigen(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, axes = (matrix[0], np.ones((1, 1))) if len(matrix) == 1 else np.linalg.eigh(matrix)
    return values, axes


def _moved(fit: Posterior, term: Term, rung: int) -> Posterior:
    if rung == fit.rungs.get(term, 0):
        return fit
    return posterior(fit.equations, {t: r for t, r in {**fit.rungs, term: rung}.items() if r})


def climb(fit: Posterior, terms: Sequence[Term], sweeps: int = 3) -> Posterior:
    """Gives each term in turn its best rung, and keeps it if all its rungs together beat zero."""
    for _ in range(sweeps):
        before = fit
        for term in terms:
            scores = rung_scores(fit, term)[1:]
            fit = _moved(
                fit, term, 1 + int(scores.argmax()) if np.logaddexp.reduce(scores) > 0 else 0
            )
        if fit.rungs.keys() == before.rungs.keys():
            break
    return fit


def sample(fit: Posterior, sweeps: int, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """The mean coefficients and the mean score along a Gibbs chain that starts at the fit."""
    terms = list(fit.equations.slots)
    mean, score = np.zeros_like(fit.mean), 0.0
    for luck in rng.gumbel(size=(sweeps, len(terms), len(LADDER))):
        for term, noise in zip(terms, luck, strict=True):
            fit = _moved(fit, term, int((rung_scores(fit, term) + noise).argmax()))
            mean += fit.mean
            score += fit.score
    return mean / (sweeps * len(terms)), score / (sweeps * len(terms))


def as_model(eq: Equations, mean: np.ndarray) -> Model:
    """The model with these coefficients, in the features' own units."""
    slopes = mean / eq.lengths
    used = {term: slopes[slot] for term, slot in eq.slots.items() if slopes[slot].any()}
    return Model(list(used), np.hstack([eq.means[-1] - slopes @ eq.means[:-1], *used.values()]))
