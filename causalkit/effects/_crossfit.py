"""Cross-fitting: every row is predicted by a model that never saw it.

A flexible model bends towards its own training rows. Predicting each fold from the other folds
keeps that overfitting out of the estimate (Chernozhukov and others 2018).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causalkit._errors import InputError, Option
from causalkit._progress import progress
from causalkit.effects._learners import Learner, fit, fit_chance
from causalkit.effects._study import Study, has_two_values

SMALLEST_ARM = 20  # four rows in each fold
FOLDS = 5
PLENTY_OF_ROWS = 200_000  # from here on two folds are as good, and much quicker
WORTH_THE_CORES = 100_000  # rows times columns; below this, threads only get in each other's way


@dataclass(frozen=True, eq=False)
class CrossFit:
    """Each row's out-of-fold predictions from its controls. Each is fitted when first needed."""

    study: Study
    learner: Learner
    treatment_learner: Learner
    seed: int

    @cached_property
    def treatment(self) -> np.ndarray:
        """E[t | x]. For a 0/1 treatment that is the propensity score."""
        x, t = self.study.x, self.study.t

        def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            return fit_chance(self.treatment_learner, x[train], t[train], self.seed)(x[test])

        expected = self._out_of_fold(predict, "Modelling the treatment")
        return expected.clip(t.min(), t.max()) if has_two_values(t) else expected

    @cached_property
    def outcome(self) -> np.ndarray:
        """E[y | x], whatever the treatment."""
        x, y = self.study.x, self.study.y

        def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            return fit(self.learner, x[train], y[train], self.seed)(x[test])

        return self._out_of_fold(predict, "Modelling the outcome")

    @cached_property
    def outcome_by_arm(self) -> np.ndarray:
        """E[y | x, t = 0] and E[y | x, t = 1]."""
        return self._outcome_in([0, 1])

    @cached_property
    def untreated_outcome(self) -> np.ndarray:
        """E[y | x, t = 0] alone."""
        return self._outcome_in([0])[0]

    def _outcome_in(self, arms: Sequence[int]) -> np.ndarray:
        """The default learner first fits both arms together, and then what that leaves in each.

        So a small arm borrows from a large one, and knows of a group that only the other arm has.
        """
        x, t, y = self.study.x, self.study.t, self.study.y

        def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            predicted, left = np.zeros((len(arms), test.sum())), y[train]
            if self.learner is None:
                x_and_t = np.column_stack([x[train], t[train]])
                both = fit(None, x_and_t, left, self.seed)
                predicted += [both(np.insert(x[test], x.shape[1], arm, axis=1)) for arm in arms]
                left = left - both(x_and_t)
            for k, arm in enumerate(arms):
                own = fit(self.learner, x[train & (t == arm)], left[t[train] == arm], self.seed)
                predicted[k] += own(x[test])
            return predicted.T

        return self._out_of_fold(predict, "Modelling the outcome").T

    def _out_of_fold(
        self, predict: Callable[[np.ndarray, np.ndarray], np.ndarray], label: str
    ) -> np.ndarray:
        """Call `predict(training rows, held-out rows)` for each fold; rows come back in order."""
        from joblib import Parallel, delayed

        from causalkit._threads import one_thread

        fold = assign_folds(self.study.t, self.seed)
        held_out = [fold == k for k in range(fold.max() + 1)]
        cores = -1 if self.study.x.size > WORTH_THE_CORES else 1
        with one_thread(), Parallel(cores, prefer="threads", return_as="generator") as run:
            results = run(delayed(predict)(~rows, rows) for rows in held_out)
            by_fold = np.concatenate(list(progress(results, label, len(held_out))))
        predicted = np.empty_like(by_fold)
        predicted[np.argsort(fold, kind="stable")] = by_fold
        return predicted


def assign_folds(t: np.ndarray, seed: int) -> np.ndarray:
    """Each row's fold. Each arm is shuffled and dealt out in turn, so every fold has both.

    >>> np.bincount(assign_folds(np.repeat([0, 1], [90, 10]), seed=0)[90:])
    array([2, 2, 2, 2, 2])
    """
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        cause = f"The seed {seed!r} is not a whole number from 0 to 2**32 - 1"
        raise InputError(cause, "try ", Option("seed", 0), ".")
    order = np.random.default_rng(seed).permutation(len(t))
    if has_two_values(t):
        order = order[np.argsort(t[order] == t[0], kind="stable")]
    fold = np.empty(len(t), dtype=int)
    fold[order] = np.arange(len(t)) % (FOLDS if len(t) < PLENTY_OF_ROWS else 2)
    return fold
