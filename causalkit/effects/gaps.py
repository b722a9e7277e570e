"""Gaps in overlap that a smooth propensity model blurs.

If exactly the rows with |z| > 1 are treated, a logit in z gives everyone the same score and all
looks well. So we also grow a small tree that cuts the rows into regions with different shares of
treated, and believe a region's own share wherever it plainly contradicts the model.
"""

from collections.abc import Iterator

import numpy as np

from causalkit.effects.linear import fit_line
from causalkit.effects.study import Study

BINS = 64
START, STOP = np.triu_indices(BINS + 1, 1)  # every stretch of bins
DEPTH = 6
EVIDENCE = 10  # a log likelihood ratio; chance seldom reaches this plus log(columns searched)
MOST_CURVED_COLUMNS = 20
MOST_CURVED_ROWS = 20_000


def with_gaps(study: Study, e: np.ndarray) -> np.ndarray:
    """The scores `e`, moved towards 0 or 1 in regions that are far more one-sided than they say.

    >>> import polars as pl
    >>> from causalkit.effects.study import read_study
    >>> z = np.linspace(-2, 2, 128)
    >>> study = read_study(pl.DataFrame({"z": z, "t": abs(z) > 1, "y": z**2}), "t", "y", "z")
    >>> np.unique(with_gaps(study, np.full(128, 0.5))).round(2).tolist()
    [0.01, 0.99]
    """
    t = study.t == study.t.max()
    scores = [e, _curved_score(study.x, t)]  # these find regions that lie across several columns
    bins = np.array([_bins(v) for v in [*study.x.T, *np.round(scores, 9)]])
    needed = EVIDENCE + np.log(len(bins))
    e, overall = e.copy(), t.mean()
    for rows in _regions(bins, t, np.arange(study.n), needed, DEPTH):
        share, claimed = t[rows].mean(), np.clip(e[rows].mean(), 1e-12, 1 - 1e-12)
        likelihood = len(rows) * (share * np.log(claimed) + (1 - share) * np.log(1 - claimed))
        if _best_likelihood(t[rows].sum(), len(rows)) - likelihood > needed:
            # One made-up, average row keeps a lucky streak from passing for a certainty.
            share = (t[rows].sum() + overall) / (len(rows) + 1)
            e[rows] = np.where(abs(share - 0.5) > abs(e[rows] - 0.5), share, e[rows])
    return e


def _regions(
    bins: np.ndarray, t: np.ndarray, rows: np.ndarray, needed: float, depth: int
) -> Iterator[np.ndarray]:
    """The tree's leaves. Each cut parts one stretch of one column from the rest."""
    inside = _best_stretch(bins, t, needed) if depth else None
    if inside is None:
        yield rows
        return
    for side in (inside, ~inside):
        yield from _regions(bins.compress(side, axis=1), t[side], rows[side], needed, depth - 1)


def _best_stretch(bins: np.ndarray, t: np.ndarray, needed: float) -> np.ndarray | None:
    """The rows of the stretch whose share of treated differs most from the rest, if any does."""
    counts = np.array([np.bincount(2 * column + t, minlength=2 * BINS) for column in bins])
    running = np.pad(counts.reshape(-1, BINS, 2).cumsum(axis=1), [(0, 0), (1, 0), (0, 0)])
    sums = (running[..., 1].astype(float), running.sum(axis=2, dtype=float))
    treated, size = (v.take(STOP, axis=1) - v.take(START, axis=1) for v in sums)
    treated_outside, size_outside = t.sum() - treated, len(t) - size
    gain = _best_likelihood(treated, size) + _best_likelihood(treated_outside, size_outside)
    gain -= _best_likelihood(t.sum(), len(t))
    if gain.max() < needed:
        return None
    # A side with one arm only is what we are after, so it wins even if another cut is a bit better.
    one_arm = (treated == 0) | (treated == size)
    one_arm |= (treated_outside == 0) | (treated_outside == size_outside)
    merit = np.where(one_arm & (gain > needed), 1.5 * gain, gain)
    column, best = np.unravel_index(merit.argmax(), merit.shape)
    return (START[best] <= bins[column]) & (bins[column] < STOP[best])


def _best_likelihood(treated: np.ndarray, size: np.ndarray | int) -> np.ndarray:
    """The log likelihood of a region's arms under its own share of treated."""
    terms = [count * np.log(np.maximum(count, 1)) for count in (treated, size - treated, size)]
    return terms[0] + terms[1] - terms[2]


def _bins(values: np.ndarray) -> np.ndarray:
    edges = np.sort(values)[(np.arange(1, BINS) * len(values) - 1) // BINS]
    return np.searchsorted(edges, values).astype(np.uint8)


def _curved_score(x: np.ndarray, t: np.ndarray) -> np.ndarray:
    """A fit of `t` on squares and products of the controls: as many as the rows can carry."""
    n = len(t)
    sample = np.random.default_rng(0).permutation(n)[:MOST_CURVED_ROWS]
    some_t = t[sample]
    width = min(MOST_CURVED_COLUMNS, int(np.sqrt(min(some_t.sum(), (~some_t).sum()) / 10)))
    terms = np.column_stack([np.ones(n), np.clip(x[:, _most_telling(x, t, width)], -4, 4)])
    left, right = np.triu_indices(terms.shape[1])
    some = terms[sample]
    form = np.zeros((terms.shape[1],) * 2)
    form[left, right] = fit_line(some[:, left] * some[:, right], some_t).coefficients
    return np.einsum("ij,ij->i", terms @ form, terms)


def _most_telling(x: np.ndarray, t: np.ndarray, width: int) -> np.ndarray:
    """The columns whose means, squares or products differ most between the arms."""
    if x.shape[1] <= width:
        return np.arange(x.shape[1])
    treated, untreated = (np.clip(x[t == arm][:MOST_CURVED_ROWS], -4, 4) for arm in (True, False))
    products = treated.T @ treated / len(treated) - untreated.T @ untreated / len(untreated)
    means = treated.mean(axis=0) - untreated.mean(axis=0)
    return np.argsort(-np.maximum(abs(products).max(axis=0), abs(means)).round(9))[:width]
