"""Confounding that is too rough for a flexible learner to follow by itself.

A learner shrinks whatever few rows speak for. That is good for prediction, but here the part that
it shrinks away is confounding, and stays in the estimate. It happens with:

- a category of many small levels, such as villages;
- the same when the levels are numbers that only look like amounts;
- a pattern in several flags together, of which no flag or pair shows a trace;
- a sharp step in a weighted sum of controls.

Levels are given *fixed effects*: each has its own mean, fitted to all its rows and never shrunk
(Mundlak 1978; Arkhangelsky and Imbens 2024). A weighted sum is given to the learner as a column.
The last three kinds are found by looking at what a first fit leaves.
"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from causalkit._encoding import independent_columns
from causalkit.effects._learners import fit
from causalkit.effects._regression import Fit, least_squares, with_constant
from causalkit.effects._sampling import (
    assigned_separately,
    sample_of_each,
    share_within,
    terms_between_clusters,
    treated_by_cluster,
)
from causalkit.effects._study import Study

SAMPLE = 15_000  # rows of each arm for the first fit; a pattern too faint for these biases little
FEW_CLUSTERS = 100  # the learner is meant for at least this many rows
FEW_VALUES = 8  # a column with no more than these is crossed with others
MOST_CROSSED = 15  # columns, which make 560 pairs and triples
MOST_FOUND = 3  # groupings; each costs a pass over all the candidates
ROWS_PER_WEIGHT = 50  # in a weighted sum; a row's own noise is then 2% of it at most
MOST_WEIGHTS = 20  # each costs the search for a step another pass over the rows
BANDS = 24  # along a weighted sum: narrow enough to show a step that a curve has rounded off
STEEPNESS = 10  # a first guess at a step: half a standard deviation wide
STANDS_OUT = 4.0  # standard errors; a false alarm costs only a little precision


@dataclass(frozen=True)
class Controls:
    """The controls as a flexible model gets them: columns, and groups with fixed effects."""

    x: np.ndarray
    groups: list[np.ndarray]  # for each grouping, each row's level

    def among(self, rows: np.ndarray) -> "Controls":
        return Controls(self.x[rows], [group[rows] for group in self.groups])

    def fixed_effects(
        self, values: np.ndarray, weights: np.ndarray, beside: np.ndarray | None = None
    ) -> np.ndarray:
        """The part of the values that a regression puts down to the levels, `beside` columns."""
        from scipy import sparse
        from scipy.sparse.linalg import lsqr

        if not self.groups:
            return np.zeros(len(values))
        dummies = sparse.hstack(
            [sparse.eye_array(g.max() + 1, format="csr")[g] for g in self.groups]
        )
        design = dummies if beside is None else sparse.hstack([dummies, beside])
        # Columns of equal length make the iterations few. A level with no weight gets no effect.
        scale = 1 / np.sqrt(weights @ design.multiply(design) + 1e-300)
        root, mean = np.sqrt(weights), np.average(values, weights=weights)
        scaled = sparse.diags_array(root) @ design @ sparse.diags_array(scale)
        coefficients = scale * lsqr(scaled, root * (values - mean), atol=1e-10, btol=1e-10)[0]
        return dummies @ coefficients[: dummies.shape[1]] + mean * (beside is None)

    def with_effects_on(
        self, target: np.ndarray, weights: np.ndarray, also: np.ndarray | None = None
    ) -> np.ndarray:
        """The columns, and the levels' effect on the target as one more in place of dummies."""
        if not self.groups:
            return self.x
        beside = self.x if also is None else np.column_stack([self.x, also])
        effects = self.fixed_effects(target, weights, beside) / target.std()
        return np.column_stack([self.x, effects.round(7)])

    def leverage(self, cluster: np.ndarray) -> np.ndarray:
        """How much of its levels' means each cluster makes up. A half is the most that counts."""
        shares = np.zeros(len(cluster))
        for level in self.groups:
            cell = np.unique(level * len(cluster) + cluster, return_inverse=True)[1]
            shares += np.bincount(cell)[cell] / np.bincount(level)[level]
        return np.minimum(np.bincount(cluster, shares) / np.bincount(cluster), 0.5)


def known_groups(study: Study) -> Controls:
    """Fixed effects for each category with so many levels that shrinking them would show.

    The bias grows as levels / rows and the standard error as 1 / sqrt(rows). From 50 levels on,
    dummies would also make the learner slow.
    """
    units = len(study.by_cluster(study.weights))
    many = np.clip(np.sqrt(units) / 2, 5, 50)
    names = [name for name in study.controls if len(study.columns[name].levels or ()) > many]
    groups: list = [study.columns[name].values for name in names]
    # A fold holds whole clusters, so a few of them cannot teach what their own controls do.
    if terms_between_clusters(study) and not treated_by_cluster(study) and units <= FEW_CLUSTERS:
        groups.append(study.clusters)
    kept = [feature.name not in names for feature in study.encoding.features]
    return Controls(study.x[:, kept] if names else study.x, groups)


def find_controls(study: Study) -> Controls:
    """The known groups, and whatever else stands out in a first fit's residuals."""
    controls = known_groups(study)
    some = sample_of_each(
        np.arange(len(study.arms)) @ study.arms, SAMPLE, assigned_separately(study)
    )
    ones, arms = np.ones(study.n), np.column_stack([study.t, study.arms[2:].T])
    residuals, sums = [], []
    for target, beside in [(study.t, arms[:, :0]), (study.y, arms)]:
        x = np.column_stack([controls.with_effects_on(target, ones, beside), beside])
        residuals.append((target[some] - fit(None, x[some], target[some])(x[some])) / target.std())
        residuals[-1] -= controls.among(some).fixed_effects(residuals[-1], ones[some])
        sums += _weighted_sums(target / target.std(), residuals[-1], x, controls.x.shape[1], some)
    controls = replace(controls, x=np.column_stack([controls.x, *sums]))

    candidates = [g for g in _candidates(study) if share_within(study.t, g) > 1 / 4]
    for _ in range(MOST_FOUND if candidates else 0):
        scores = [max(_roughness(g[some], left) for left in residuals) for g in candidates]
        if max(scores) < STANDS_OUT:
            break
        controls = replace(controls, groups=[*controls.groups, candidates[np.argmax(scores)]])
        residuals = [r - controls.among(some).fixed_effects(r, ones[some]) for r in residuals]
    return controls


def _candidates(study: Study) -> list[np.ndarray]:
    """Groupings that may matter: numbers that repeat, and the cells of few-valued columns."""
    levels = [np.unique(study.columns[n].values, return_inverse=True)[1] for n in study.controls]
    few = [g for g in levels if 0 < g.max() < FEW_VALUES]
    chosen = [few] if len(few) > 3 else []
    for size in (2, 3) if len(few) <= MOST_CROSSED else ():
        chosen += map(list, combinations(few, size))
    cells = [np.unique(_cell(columns), return_inverse=True)[1] for columns in chosen]
    return [g for g in levels + cells if 2 < g.max() < study.n / 3]


def _cell(columns: list[np.ndarray]) -> np.ndarray:
    """One number for each combination of levels."""
    return np.sqrt(np.arange(2, 2 + len(columns)) + np.pi) @ np.array(columns)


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
