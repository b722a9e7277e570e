"""Cross-fitting: every row is predicted by a model that never saw it.

A flexible model bends towards its own training rows. Predicting each fold from the other folds
keeps that overfitting out of the estimate (Chernozhukov and others 2018).
"""

from collections.abc import Callable, Sequence

import numpy as np

from causalkit._progress import progress
from causalkit.effects.learners import Learner, fit_arms, fit_outcome, fit_treatment
from causalkit.effects.study import Study, has_two_values

SMALLEST_ARM = 20
FOLDS = 5
PLENTY_OF_ROWS = 200_000  # from here on two folds are as good, and much quicker
WORTH_THE_CORES = 100_000  # rows times columns


def cross_fit(
    study: Study, predict: Callable[[np.ndarray, np.ndarray], np.ndarray], seed: int, label: str
) -> np.ndarray:
    """Call `predict(training rows, held-out rows)` for each fold; rows come back in order."""
    from joblib import Parallel, delayed

    from causalkit._threads import one_thread

    fold = assign_folds(study.t, seed)
    held_out = [fold == k for k in range(fold.max() + 1)]
    cores = -1 if study.x.size > WORTH_THE_CORES else 1
    with one_thread(), Parallel(cores, prefer="threads", return_as="generator") as run:
        results = run(delayed(predict)(~rows, rows) for rows in held_out)
        by_fold = np.concatenate(list(progress(results, label, len(held_out))))
    predicted = np.empty_like(by_fold)
    predicted[np.argsort(fold, kind="stable")] = by_fold
    return predicted


def expected_treatment(study: Study, learner: Learner, seed: int) -> np.ndarray:
    """E[t | controls] for every row. For a 0/1 treatment that is the propensity score."""
    x, t = study.x, study.t

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return fit_treatment(learner, x[train], t[train], seed)(x[test])

    expected = cross_fit(study, predict, seed, "Modelling the treatment")
    return expected.clip(t.min(), t.max()) if has_two_values(t) else expected


def expected_outcome(study: Study, learner: Learner, seed: int) -> np.ndarray:
    """E[y | controls] for every row."""
    x, y = study.x, study.y

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return fit_outcome(learner, x[train], y[train], seed)(x[test])

    return cross_fit(study, predict, seed, "Modelling the outcome")


def outcomes_by_arm(study: Study, arms: Sequence[int], learner: Learner, seed: int) -> np.ndarray:
    """E[y | controls, t = arm] for every row: one array for each of the arms."""
    x, t, y = study.x, study.t, study.y

    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        models = fit_arms(learner, x[train], t[train], y[train], arms, seed)
        return np.column_stack([model(x[test]) for model in models])

    return cross_fit(study, predict, seed, "Modelling the outcome").T


def assign_folds(t: np.ndarray, seed: int) -> np.ndarray:
    """Each row's fold. Each arm is shuffled and dealt out in turn, so every fold has both.

    >>> np.bincount(assign_folds(np.repeat([0, 1], [90, 10]), seed=0)[90:])
    array([2, 2, 2, 2, 2])
    """
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise ValueError(f"seed={seed!r} is not a whole number from 0 to 2**32 - 1; try seed=0.")
    order = np.random.default_rng(seed).permutation(len(t))
    if has_two_values(t):
        order = order[np.argsort(t[order] == t[0], kind="stable")]
    fold = np.empty(len(t), dtype=int)
    fold[order] = np.arange(len(t)) % (FOLDS if len(t) < PLENTY_OF_ROWS else 2)
    return fold
