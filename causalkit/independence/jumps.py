"""Find the values of a variable at which residuals jump, as they do at a threshold in a rule."""

import numpy as np
from scipy.special import chdtri

from causalkit.independence.variables import Variable

MOST_JUMPS = 12
FALSE_ALARMS = 0.02  # roughly, for each width of window; a needless cut costs little


def cut_at_jumps(z: np.ndarray, residuals: np.ndarray) -> Variable | None:
    """The stretches of `z` between jumps, as a category; `None` if there is no jump.

    A jump is where the orthonormal `residuals` of the rows just below differ from those just above.
    """
    order = z.argsort()
    ordered = z[order]
    starts = np.flatnonzero(ordered[1:] > ordered[:-1]) + 1
    scores, widths = _jump_scores(residuals.take(order, axis=1), starts)
    cuts: list[float] = []
    while len(cuts) < MOST_JUMPS and scores.max(initial=0) > 1:
        best = scores.argmax()
        cuts.append(ordered[starts[best]])
        scores[abs(starts - starts[best]) <= np.maximum(widths, widths[best])] = 0
    return Variable(np.sort(cuts).searchsorted(z, side="right"), len(cuts) + 1) if cuts else None


def _jump_scores(residuals: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each new value starts: the best score (over 1 is beyond chance), and its window."""
    count, n = residuals.shape
    # Rows with one value share their mean, so that their order does not matter.
    runs = np.diff(starts, prepend=0, append=n)
    even = (np.add.reduceat(residuals, np.append(0, starts), axis=1) / runs).repeat(runs, axis=1)
    widest = max(round(n ** (2 / 3)), 8)
    sums = np.pad(even, ((0, 0), (widest + 1, widest))).cumsum(axis=1)
    scores, widths = np.zeros(len(starts)), np.zeros(len(starts))
    width = 8
    while width <= widest:
        low, middle, high = (sums[:, widest + shift :][:, :n] for shift in (-width, 0, width))
        chi_squared = ((high + low - 2 * middle) ** 2).sum(axis=0)[starts] * n / (2 * width)
        score = chi_squared / chdtri(count, FALSE_ALARMS * width / n / 4)
        widths[score > scores] = width
        scores = np.maximum(scores, score)
        width *= 3
    return scores, widths
