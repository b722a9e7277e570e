"""Fixed effects: a mean for each level, fitted to all its rows and never shrunk.

A learner shrinks whatever few rows speak for, such as the effect of one village among hundreds.
That is good for prediction, but the part that it shrinks away is confounding, and would stay in the
estimate (Mundlak 1978; Arkhangelsky and Imbens 2024).
"""

from dataclasses import dataclass

import numpy as np

from causalkit.effects._sampling import (
    terms_between_clusters,
    treated_by_cluster,
)
from causalkit.effects._study import Study

FEW_CLUSTERS = 100  # the learner is meant for at least this many rows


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
