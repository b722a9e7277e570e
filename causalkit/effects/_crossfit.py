"""Cross-fitting: every row is predicted by a model that never saw it.

A flexible model bends towards its own training rows. Predicting each fold from the other folds
keeps that overfitting out of the estimate (Chernozhukov and others 2018).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from causalkit._progress import progress
from causalkit.effects._calibration import halfway_isotonic, platt
from causalkit.effects._fixed_effects import Controls, known_groups
from causalkit.effects._inference import Statistic
from causalkit.effects._inputs import has_two_values
from causalkit.effects._learners import (
    Inputs,
    Learner,
    Predictor,
    as_frame,
    fit,
    fit_by_level,
    picks_by_name,
)
from causalkit.effects._rough import find_controls
from causalkit.effects._sampling import assign_folds, assigned_separately, treated_by_cluster
from causalkit.effects._study import Study

SMALLEST_ARM = 20  # four rows in each fold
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
        """E[t | x] in the arms that are compared. For two arms that is the propensity score."""
        return self._treatment_model(self.study.t, self.study.compared)

    def propensities(self, estimand: str) -> tuple[np.ndarray, np.ndarray]:
        """P(untreated | x) and P(treated | x), recalibrated so that they are safe to divide by."""
        may_lack_treated = estimand == "ATT"
        (e0, e1), (t0, t1), weights = self._chances, self.study.arms[:2], self.study.weights
        return (
            halfway_isotonic(e0, t0, weights, keep_top=may_lack_treated),
            halfway_isotonic(e1, t1, weights, keep_bottom=may_lack_treated),
        )

    @cached_property
    def _chances(self) -> Sequence[np.ndarray]:
        if len(self.study.arms) == 2:
            return [1 - self.treatment, self.treatment]
        everyone = np.ones(self.study.n, dtype=bool)
        return [self._treatment_model(arm, everyone) for arm in self.study.arms[:2]]

    @cached_property
    def outcome(self) -> np.ndarray:
        """E[y | x] in the arms that are compared, whichever of them a row is in."""
        y, rows = self.study.y, self.study.compared
        x = self._inputs(self.learner, y, rows)
        expected = self._expected(self.learner, x, y, rows, "Modelling the outcome")
        return self._finished(expected, y, y - expected, rows)

    @cached_property
    def outcome_by_arm(self) -> np.ndarray:
        """E[y | x, untreated] and E[y | x, treated]."""
        return self._outcome_in([0, 1])

    @cached_property
    def untreated_outcome(self) -> np.ndarray:
        """E[y | x, untreated] alone."""
        return self._outcome_in([0])[0]

    @cached_property
    def controls(self) -> Controls:
        """A caller who names both learners has chosen the shapes that they can follow."""
        own_choice = self.learner is not None and self.treatment_learner is not None
        return known_groups(self.study) if own_choice else find_controls(self.study)

    def allowing_for_levels(self, statistic: Statistic) -> Statistic:
        """The statistic, with its error widened if many small levels each got their own mean.

        That takes some noise out of the residuals. In most studies there is nothing to do.
        """
        study = self.study
        if study.clusters is not None and not treated_by_cluster(study):
            return statistic  # arms are compared within a cluster, where a level's mean cancels
        units = np.arange(study.n) if study.clusters is None else study.clusters
        freedom = 1 - self.controls.leverage(units)
        return replace(statistic, influence=statistic.influence / np.sqrt(freedom))

    def out_of_fold(
        self, predict: Callable[[np.ndarray, np.ndarray], np.ndarray], label: str
    ) -> np.ndarray:
        """Call `predict(training rows, held-out rows)` for each fold; rows come back in order."""
        from joblib import Parallel, delayed

        from causalkit._threads import one_thread

        held_out = [self.folds == k for k in range(self.folds.max() + 1)]
        cores = -1 if self.study.x.size > WORTH_THE_CORES else 1
        with one_thread(), Parallel(cores, prefer="threads", return_as="generator") as run:
            results = run(delayed(predict)(~rows, rows) for rows in held_out)
            by_fold = np.concatenate(list(progress(results, label, len(held_out))))
        predicted = np.empty_like(by_fold)
        predicted[np.argsort(self.folds, kind="stable")] = by_fold
        return predicted

    @cached_property
    def folds(self) -> np.ndarray:
        return assign_folds(self.study, self.seed)

    def _treatment_model(self, t: np.ndarray, rows: np.ndarray) -> np.ndarray:
        x, counted = self._inputs(self.treatment_learner, t, rows), assigned_separately(self.study)
        e = self._expected(self.treatment_learner, x, t, rows & counted, "Modelling the treatment")
        return self._finished(e, t, t - e, rows)

    def _outcome_in(self, arms: list[int]) -> np.ndarray:
        study, y, label = self.study, self.study.y, "Modelling the outcome"
        x = self._inputs(self.learner, y, np.ones(study.n, dtype=bool), also=study.arms[1:].T)
        if self.learner is None:
            mu = self.out_of_fold(lambda *rows: self._borrowing(x, *rows), label).T
        else:
            mu = np.array(
                [self._expected(self.learner, x, y, study.arms[k] == 1, label) for k in arms]
            )
        rows = study.arms[: len(mu)].sum(axis=0) == 1
        return self._finished(mu[arms], y, y - np.sum(study.arms[: len(mu)] * mu, axis=0), rows)

    def _borrowing(self, x: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """The default learner first fits all arms together, and then what that leaves in each.

        So a small arm borrows from a large one, and knows of a group that only the other arm has.
        A true/false outcome gets the first fit alone, which keeps its chances within 0 and 1.
        """
        arms, y = self.study.arms, self.study.y
        x_and_arm = np.column_stack([x, arms[1:].T])
        together = self._fit(None, x_and_arm, y, train)
        left, mu = y - together(x_and_arm), []
        for k in (0, 1):
            in_arm = np.tile(np.arange(1, len(arms)) == k, (test.sum(), 1))
            mu.append(together(np.column_stack([x[test], in_arm])))
            if not has_two_values(y):
                mu[k] += self._fit(None, x, left, train & (arms[k] == 1))(x[test])
        return np.column_stack(mu)

    def _inputs(
        self, learner: Learner, target: np.ndarray, rows: np.ndarray, also: np.ndarray | None = None
    ) -> Inputs:
        if picks_by_name(learner):
            return as_frame([self.study.columns[name] for name in self.study.controls])
        return self.controls.with_effects_on(target, rows * self.study.weights, also)

    def _expected(
        self, learner: Learner, x: Inputs, target: np.ndarray, rows: np.ndarray, label: str
    ) -> np.ndarray:
        """E[target | x] for every row, learnt from the marked `rows`."""
        from sklearn.base import is_classifier

        def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            return self._fit(learner, x, target, train & rows)(x[test])

        expected = self.out_of_fold(predict, label)
        if learner is None or not is_classifier(learner) or not has_two_values(target[rows]):
            return expected
        low, span = target.min(), np.ptp(target)
        return low + span * platt((expected - low) / span, target > low, rows * self.study.weights)

    def _fit(self, learner: Learner, x: Inputs, target: np.ndarray, rows: np.ndarray) -> Predictor:
        weights, clusters = self.study.weights[rows], self.study.clusters
        if learner is None and clusters is not None:
            return fit_by_level(x[rows], target[rows], weights, clusters[rows])
        return fit(learner, x[rows], target[rows], self.seed, weights)

    def _finished(
        self, expected: np.ndarray, target: np.ndarray, residuals: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        """The predictions, moved so that their residuals average zero in each fixed level."""
        expected = expected + self.controls.fixed_effects(residuals, rows * self.study.weights)
        return expected.clip(target.min(), target.max()) if has_two_values(target) else expected
