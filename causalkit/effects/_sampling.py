"""Choosing rows: samples, folds, and those that count as separate assignments of the treatment."""

import numpy as np

from causalkit._errors import InputError, Option
from causalkit.effects._inputs import numbered
from causalkit.effects._study import Study

FOLDS = 5
PLENTY_OF_ROWS = 200_000  # from here on two folds are as good, and much quicker


def sample_of_each(group: np.ndarray, size: int, among: np.ndarray) -> np.ndarray:
    """The positions of up to `size` of the marked rows from each group, the same every time.

    >>> len(sample_of_each(np.repeat([0, 1], [90, 10]), 20, among=np.ones(100, dtype=bool)))
    30
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(among))
    rows = rows[np.argsort(group[rows], kind="stable")]
    place_in_group = np.arange(len(rows)) - np.searchsorted(group[rows], group[rows])
    return np.sort(rows[place_in_group < size])


def assigned_separately(study: Study) -> np.ndarray:
    """Which rows a model of the treatment should count: all, unless whole clusters got it.

    Then it counts one row of each. A school of 500 pupils is one toss of the coin, and counted 500
    times it would pass for a rule that pupils like these are always treated.
    """
    everyone = np.ones(study.n, dtype=bool)
    if study.clusters is None or not treated_by_cluster(study):
        return everyone
    return np.isin(np.arange(study.n), sample_of_each(study.clusters, 1, everyone))


def treated_by_cluster(study: Study) -> bool:
    """Whether whole clusters got the treatment, but for a few rows."""
    return study.clusters is not None and share_within(study.t, study.clusters) < 0.1


def terms_between_clusters(study: Study) -> int:
    """How many columns of the controls are the same throughout each cluster."""
    if study.clusters is None:
        return 0
    terms = int(same_in_clusters(study.x, study.clusters).sum())
    if study.absorbed is not None:
        level = study.columns[study.absorbed].values
        terms += int(level.max()) * bool(same_in_clusters(level, study.clusters))
    return terms


def same_in_clusters(x: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """For each column of x, whether it is the same throughout each cluster."""
    _, first, cluster = np.unique(cluster, return_index=True, return_inverse=True)
    return np.asarray(np.all(x == x[first][cluster], axis=0))


def share_within(values: np.ndarray, group: np.ndarray) -> float:
    """The share of the values' variance that lies within groups, and not between them."""
    means = np.bincount(group, values)[group] / np.bincount(group)[group]
    return float(np.var(values - means) / np.var(values))


def assign_folds(study: Study, seed: int) -> np.ndarray:
    """Each row's fold. Each arm is shuffled and dealt out in turn, so every fold has both.

    A cluster is dealt out whole.
    """
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        cause = f"The seed {seed!r} is not a whole number from 0 to 2**32 - 1"
        raise InputError(cause, "try ", Option("seed", 0), ".")
    arm = numbered(study.arm)
    arm_of_cluster = study.by_cluster(arm) / study.by_cluster(np.ones(study.n))
    order = np.random.default_rng(seed).permutation(len(arm_of_cluster))
    order = order[np.argsort(-arm_of_cluster[order], kind="stable")]
    fold = np.empty(len(order), dtype=int)
    fold[order] = np.arange(len(order)) % (FOLDS if study.n < PLENTY_OF_ROWS else 2)
    return fold if study.clusters is None else fold[study.clusters]
