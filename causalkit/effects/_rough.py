"""Finding confounding that is too rough for a flexible learner to follow by itself.

It is found in what a first fit leaves, and is of three kinds:

- numbers that only look like amounts, and are codes for many small levels;
- a pattern in several flags together, of which no flag or pair shows a trace;
- a sharp step in a weighted sum of controls.

The first two get fixed effects, and the sum and its step are given to the learner as columns.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from causalkit._encoding import independent_columns
from causalkit.effects._fixed_effects import Controls, known_groups
from causalkit.effects._inputs import numbered
from causalkit.effects._learners import fit
from causalkit.effects._regression import Fit, least_squares, with_constant
from causalkit.effects._sampling import (
    assigned_separately,
    sample_of_each,
    share_within,
)
from causalkit.effects._study import Study

SAMPLE = 15_000  # rows of each arm for the first fit; a pattern too faint for these biases little
FEW_VALUES = 8  # a column with no more than these is crossed with others
MOST_CROSSED = 15  # columns, which make 560 pairs and triples
MOST_FOUND = 3  # groupings; each costs a pass over all the candidates
ROWS_PER_WEIGHT = 50  # in a weighted sum; a row's own noise is then 2% of it at most
MOST_WEIGHTS = 20  # each costs the search for a step another pass over the rows
BANDS = 24  # along a weighted sum: narrow enough to show a step that a curve has rounded off
STEEPNESS = 10  # a first guess at a step: half a standard deviation wide
STANDS_OUT = 4.0  # standard errors; a false alarm costs only a little precision


def find_controls(study: Study) -> Controls:
    """The known groups, and whatever else stands out in a first fit's residuals."""
    controls = known_groups(study)
    some = sample_of_each(study.arm, SAMPLE, assigned_separately(study))
    ones, arms = np.ones(study.n), np.column_stack([study.t, study.arms[2:].T])
    residuals, sums = [], []
    for target, beside in [(study.t, arms[:, :0]), (study.y, arms)]:
        x = np.column_stack([controls.with_effects_on(target, ones, beside), beside])
        residuals.append((target[some] - fit(None, x[some], target[some])(x[some])) / target.std())
        residuals[-1] -= controls.among(some).fixed_effects(residuals[-1], ones[some])
        sums += _weighted_sums(target / target.std(), residuals[-1], x, controls.x.shape[1], some)
    controls = replace(controls, x=np.column_stack([controls.x, *sums]))

    candidates = _candidates(study, some)
    for _ in range(MOST_FOUND if candidates else 0):
        cells = (_cells([level[some] for level in columns]) for columns in candidates)
        scores = [max(_roughness(cell, left) for left in residuals) for cell in cells]
        if max(scores) < STANDS_OUT:
            break
        found = numbered(_cells(candidates[np.argmax(scores)]))
        controls = replace(controls, groups=[*controls.groups, found])
        residuals = [r - controls.among(some).fixed_effects(r, ones[some]) for r in residuals]
    return controls


def _candidates(study: Study, some: np.ndarray) -> list[list[np.ndarray]]:
    """Columns whose levels may matter: each one by itself, and few-valued ones together."""
    levels = [np.unique(study.columns[n].values, return_inverse=True)[1] for n in study.controls]
    few = [level for level in levels if 0 < level.max() < FEW_VALUES]
    candidates = [[level] for level in levels] + ([few] if len(few) > 3 else [])
    for size in (2, 3) if len(few) <= MOST_CROSSED else ():
        candidates += map(list, combinations(few, size))

    def leaves_a_comparison(columns: list[np.ndarray]) -> bool:
        cell = _cells([level[some] for level in columns])
        count = int(np.count_nonzero(np.bincount(cell)))
        return 3 < count <= len(some) / 3 and share_within(study.t[some], cell) > 1 / 4

    return list(filter(leaves_a_comparison, candidates))


def _cells(columns: list[np.ndarray]) -> np.ndarray:
    """One whole number for each combination of the columns' levels."""
    cell = np.zeros_like(columns[0])
    for level in columns:
        cell = cell * (level.max() + 1) + level
        cell = numbered(cell) if cell.max() > len(cell) else cell
    return cell


def _weighted_sums(
    target: np.ndarray, residuals: np.ndarray, x: np.ndarray, controls: int, some: np.ndarray
) -> list[np.ndarray]:
    """A weighted sum of controls and a step in it, if the residuals rise and fall along that sum.

    The controls are the first columns of x. The residuals and the weights come from `some` rows,
    in no folds. So the weights must be few, or each row's own noise would get into its sum.
    """
    most = min(len(some) // ROWS_PER_WEIGHT, MOST_WEIGHTS)
    if min(controls, most) < 2:
        return []
    x = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-300)
    strongest = np.argsort(-abs(target @ x[:, :controls]).round(6), kind="stable")[:most]
    z = with_constant(x[:, strongest])
    terms = np.column_stack([z[some, 1:], x[some, controls:]])
    if not independent_columns(terms - terms.mean(axis=0)).all():
        return []  # the levels' effects span these controls, so there is nothing more to find
    line = least_squares(target[some], terms)
    weights = line.params[: z.shape[1]] * (np.arange(z.shape[1]) > 0)
    index = (z @ weights).round(9)
    seen = index[some] - index[some].mean()
    bends = residuals - seen * (seen @ residuals) / (seen @ seen + 1e-300)
    bands = np.searchsorted(np.quantile(seen, np.linspace(0, 1, BANDS + 1)[1:-1]), seen)
    if _roughness(bands, bends) < STANDS_OUT or not index.any():
        return []
    return [index, _step(z, weights / index.std(), line, some)]


def _step(z: np.ndarray, direction: np.ndarray, line: Fit, some: np.ndarray) -> np.ndarray:
    """expit(z @ weights) in the fit  target = the line + height expit(z @ weights).

    The line's own `direction` comes only near that of a sharp step, so it is just the start.
    """
    from scipy.optimize import least_squares as curve_fit
    from scipy.special import expit

    def misfit(weights: np.ndarray) -> np.ndarray:
        step = expit(z[some] @ weights)
        step -= line.model.exog @ (line.model.pinv_wexog @ step)  # what the line cannot do itself
        return line.resid - step * (step @ line.resid) / (step @ step + 1e-12)

    cuts = np.quantile(z @ direction, np.linspace(0, 1, BANDS + 1)[1:-1])
    starts = [STEEPNESS * np.append(-cut, direction[1:]) for cut in cuts]
    start = min(starts, key=lambda weights: np.linalg.norm(misfit(weights)))
    return expit(z @ curve_fit(misfit, start, max_nfev=15).x).round(6)


def _roughness(group: np.ndarray, residuals: np.ndarray) -> float:
    """How far residuals of one level agree with each other, in standard errors.

    This is the sum of their products over all pairs of rows that share a level. Its variance
    comes from the same pairs, so unequal noise does not pass for agreement.
    """
    r1, r2, r4 = (np.bincount(group, residuals**power) for power in (1, 2, 4))
    return float(np.sum(r1**2 - r2) / np.sqrt(2 * np.sum(abs(r2**2 - r4)) + 1e-12))
