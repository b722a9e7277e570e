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
ONE_SIDED = 1 / 5  # a region matters if an arm has this little of its usual share there
SAMPLE = 4_000  # rows of each arm: plenty to see a gap that holds 3% of them
MOST_CURVED_COLUMNS = 20
SHORTLIST = 3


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
    if study.n > 4 * SAMPLE:  # most studies have no gap, and a sample is enough to show it
        rows = sample_of_arms(t, SAMPLE)
        tilt = (
            t[rows].mean() / (~t[rows]).mean() * (~t).mean() / t.mean()
        )  # sampling moves the odds
        e_in_sample = tilt * e[rows] / (tilt * e[rows] + 1 - e[rows])
        if not any(_gaps(study.x[rows], t[rows], e_in_sample)):
            return e
    return mark_gaps(study.x, t, e)


def mark_gaps(x: np.ndarray, t: np.ndarray, e: np.ndarray, again: bool = True) -> np.ndarray:
    """`with_gaps` on bare arrays, searching every row. `t` is boolean."""
    marked, rest = e.copy(), np.ones(len(t), dtype=bool)
    for rows, share in _gaps(x, t, e):
        marked[rows] = np.where(abs(share - 0.5) > abs(e[rows] - 0.5), share, e[rows])
        rest[rows] = False
    # Bins blur a gap's edges. What is left gets finer bins, and a second look.
    if again and not rest.all() and 0 < t[rest].sum() < rest.sum():
        marked[rest] = mark_gaps(x[rest], t[rest], e[rest], again=False)
    return marked


def sample_of_arms(t: np.ndarray, size: int) -> np.ndarray:
    """The positions of up to `size` rows from each arm, the same every time."""
    rng = np.random.default_rng(0)
    arms = [np.flatnonzero(t == arm) for arm in (False, True)]
    chosen = [rng.choice(rows, size, replace=False) if len(rows) > size else rows for rows in arms]
    return np.sort(np.concatenate(chosen))


def _gaps(x: np.ndarray, t: np.ndarray, e: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """The rows and the share treated of each one-sided region that `e` gets plainly wrong."""
    scores = [e, _curved_score(x, t)]  # these find regions that lie across several columns
    arms = [np.flatnonzero(t), np.flatnonzero(~t)]
    bins = np.array([_bins(v, arms) for v in [*x.T, *np.round(scores, 9)]])
    needed, overall = EVIDENCE + np.log(len(bins)), t.mean()
    for rows in _regions(bins, t, np.arange(len(t)), needed, DEPTH):
        treated, size, claimed = t[rows].sum(), len(rows), np.clip(e[rows].mean(), 1e-12, 1 - 1e-12)
        likelihood = treated * np.log(claimed) + (size - treated) * np.log(1 - claimed)
        # One made-up, average row keeps a lucky streak from passing for a certainty.
        share = (treated + overall) / (size + 1)
        one_sided = min(share / overall, (1 - share) / (1 - overall)) < ONE_SIDED
        if one_sided and _best_likelihood(treated, size) - likelihood > needed:
            yield rows, share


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
    running = np.zeros((2, len(bins), BINS + 1))
    running[:, :, 1:] = counts.reshape(-1, BINS, 2).cumsum(axis=1).transpose(2, 0, 1)
    columns = _shortlist(running[1], running[0] + running[1])
    running = running[:, columns]
    untreated, treated = running.take(STOP, axis=2) - running.take(START, axis=2)
    size = treated + untreated
    treated_outside, size_outside = t.sum() - treated, len(t) - size
    gain = _best_likelihood(treated, size) + _best_likelihood(treated_outside, size_outside)
    gain -= _best_likelihood(t.sum(), len(t))
    if gain.max() < needed:
        return None
    # A side with one arm only is what we are after, so it wins even if another cut is a bit better.
    one_arm = (treated == 0) | (treated == size)
    one_arm |= (treated_outside == 0) | (treated_outside == size_outside)
    merit = np.where(one_arm & (gain > needed), 1.5 * gain, gain)
    which, best = np.unravel_index(merit.argmax(), merit.shape)
    return (START[best] <= bins[columns[which]]) & (bins[columns[which]] < STOP[best])


def _shortlist(treated: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The most promising columns, by chi-squared on every other bin, from running counts."""
    n = size[0, -1]
    excess, size = (treated - size * treated[0, -1] / n)[:, ::2], size[:, ::2]
    excess, size = (v[:, None] - v[:, :, None] for v in (excess, size))
    chi_squared = excess**2 / (abs(size) * (n - abs(size)) + 1)
    return np.argsort(-chi_squared.max(axis=(1, 2)), kind="stable")[:SHORTLIST]


def _best_likelihood(treated: np.ndarray, size: np.ndarray | int) -> np.ndarray:
    """The log likelihood of a region's arms under its own share of treated."""
    terms = [count * np.log(np.maximum(count, 1)) for count in (treated, size - treated, size)]
    return terms[0] + terms[1] - terms[2]


def _bins(values: np.ndarray, arms: list[np.ndarray]) -> np.ndarray:
    """Each value's bin. Each arm's quantiles give half of the edges, so a small arm shows too."""
    shares = np.arange(1, BINS) / BINS
    quantiles = [
        np.sort(values[rows])[(shares[k::2] * len(rows)).astype(int)] for k, rows in enumerate(arms)
    ]
    edges = np.concatenate(quantiles)[:, None]
    return (np.ascontiguousarray(values) > edges).sum(axis=0, dtype=np.uint8)


def _curved_score(x: np.ndarray, t: np.ndarray) -> np.ndarray:
    """A fit of `t` on squares and products of the controls: as many as the rows can carry."""
    rows = sample_of_arms(t, SAMPLE)
    width = min(MOST_CURVED_COLUMNS, int(np.sqrt(min(t.sum(), (~t).sum()) / 10)))
    chosen = _most_telling(x[rows], t[rows], width) if x.shape[1] > width else slice(None)
    terms = np.vstack([np.ones(len(t)), x.T[chosen].clip(-4, 4)])
    left, right = np.triu_indices(len(terms))
    some = terms.take(rows, axis=1)
    form = np.zeros((len(terms), len(terms)))
    form[left, right] = fit_line((some[left] * some[right]).T, 1.0 * t[rows]).coefficients
    return np.einsum("ij,ij->j", form @ terms, terms)


def _most_telling(x: np.ndarray, t: np.ndarray, width: int) -> np.ndarray:
    """The columns whose means, squares or products differ most between the arms."""
    treated, untreated = (x[t == arm].clip(-4, 4) for arm in (True, False))
    products = treated.T @ treated / len(treated) - untreated.T @ untreated / len(untreated)
    means = treated.mean(axis=0) - untreated.mean(axis=0)
    return np.argsort(-np.maximum(abs(products).max(axis=0), abs(means)).round(9))[:width]
