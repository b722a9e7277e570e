"""Find the values of a variable at which residuals jump, as they do at a threshold in a rule."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from causalkit._independence.variables import Variable, squash

MOST_JUMPS = 12
MOST_SLOPES = 3  # with more other numbers than this, only levels are searched
FALSE_ALARMS = 0.005  # expected in one signal at one width; a needless cut costs little


def cuts_at_jumps(given: list[Variable], left: list[np.ndarray]) -> list[Variable]:
    """For each number at whose values a level or a slope jumps, the stretches between the jumps.

    `left` holds what a regression leaves of each side's features, its height first.
    """
    numbers = [z.values for z in given if not z.levels]
    levels, heights = np.concatenate(left), np.array([rows[0] for rows in left])
    cuts = []
    for z in numbers:
        others = [other for other in numbers if other is not z]
        slopes = [squash(other) * heights for other in others] if len(others) <= MOST_SLOPES else []
        cuts.append(_cut(z, [levels, *slopes]))
    return [cut for cut in cuts if cut.levels > 1]


def _cut(z: np.ndarray, signals: list[np.ndarray]) -> Variable:
    """Cut `z` where some signal, in the rows just below, differs most from the rows just above."""
    order = z.argsort()
    ordered = z[order]
    starts = np.flatnonzero(ordered[1:] > ordered[:-1]) + 1
    scores, widths = np.zeros((2, len(starts)))
    for signal in signals:
        for width, score in _jump_scores(signal.take(order, axis=1), starts):
            widths[score > scores] = width
            np.maximum(scores, score, out=scores)
    cuts: list[float] = []
    while len(cuts) < MOST_JUMPS and scores.max(initial=0) > 1:
        best = scores.argmax()
        cuts.append(ordered[starts[best]])
        scores[abs(starts - starts[best]) <= np.maximum(widths, widths[best])] = 0
    return Variable(np.sort(cuts).searchsorted(z, side="right"), len(cuts) + 1)


def _jump_scores(signal: np.ndarray, starts: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """For windows of several widths, a score where each new value starts. Over 1 is a jump."""
    count, n = signal.shape
    signal = signal / signal.std(axis=1, keepdims=True).clip(min=1e-12)
    if len(starts) < n - 1:  # rows with one value share their mean, so their order cannot matter
        runs = np.diff(starts, prepend=0, append=n)
        signal = (np.add.reduceat(signal, np.append(0, starts), axis=1) / runs).repeat(runs, axis=1)
    widest = max(round(n ** (2 / 3)), 8)
    sums = np.zeros((count, n + 2 * widest + 1))
    sums[:, widest + 1 : -widest] = signal
    sums.cumsum(axis=1, out=sums)
    width = 8
    while width <= widest:
        low, middle, high = (sums[:, widest + shift :][:, :n] for shift in (-width, 0, width))
        chi_squared = ((high + low - 2 * middle) ** 2).sum(axis=0)[starts] / (2 * width)
        yield width, chi_squared / chdtri(count, FALSE_ALARMS * width / n)
        width *= 3
