"""What every model of per-row effects starts from: the study, and the rows to learn from."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from causalkit._columns import Frame, read_columns, take_rows
from causalkit._encoding import Encoding
from causalkit.effects._crossfit import SMALLEST_ARM, CrossFit
from causalkit.effects._learners import Inputs, Learner, Predictor, as_frame, fit, picks_by_name
from causalkit.effects._positivity import check_estimand, check_overlap, has_counterparts, trimmed
from causalkit.effects._study import Study, read_study

Tau = Callable[[Frame], np.ndarray]  # from a frame of controls to a number for each row


@dataclass(frozen=True, eq=False)
class Problem:
    """A study, its out-of-fold predictions, and where in it an effect can be learnt."""

    predicted: CrossFit
    estimand: str
    effect_learner: Learner
    # The overlap rule lets through some rows without counterparts. A model must not learn from
    # those, or whatever is unusual about them would pass for their effect.
    comparable: np.ndarray
    # Where the caller narrowed the question: a tree that tells which rows it still covers.
    region: tuple[Encoding, Any] | None

    @property
    def study(self) -> Study:
        return self.predicted.study

    def covers(self, data: Frame) -> np.ndarray:
        """Which rows of a frame the question is about."""
        if self.region is None:
            return np.ones(len(data), dtype=bool)
        encoding, tree = self.region
        return tree.predict(encoding.matrix(data))

    def fit(
        self, learner: Learner, target: np.ndarray, rows: np.ndarray, weights: np.ndarray
    ) -> Tau:
        """E[target | controls], learnt from those of the marked rows that have counterparts."""
        study, rows = self.study, rows & self.comparable
        inputs = study.encoding.matrix
        if picks_by_name(learner):
            inputs = partial(_by_name, study.controls)
        x = inputs(self.frame(rows))
        return partial(
            _composed, fit(learner, x, target[rows], self.predicted.seed, weights[rows]), inputs
        )

    def fit_effect(self, target: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> Tau:
        """The signal is faint here, so the default learner averages over many models."""
        from causalkit.learner import AutoRegressor

        default = self.effect_learner is None
        learner = AutoRegressor(thorough=True) if default else self.effect_learner
        return self.fit(learner, target, rows, weights)

    def frame(self, rows: np.ndarray) -> Frame:
        """The marked rows of the study, as the caller gave them."""
        return take_rows(self.study.data, self.study.rows[rows])


Method = Callable[[Problem, np.ndarray], Tau]  # learns the effect from the marked rows


def _by_name(controls: list[str], data: Frame) -> Inputs:
    return as_frame(list(read_columns(data, controls, drop_missing=None).values()))


def _composed(predict: Predictor, inputs: Callable[[Frame], Inputs], data: Frame) -> np.ndarray:
    """Not a lambda, so that a fitted model can be pickled."""
    return predict(inputs(data))


def read_problem(
    *question: Any,
    estimand: str,
    learner: Learner,
    treatment_learner: Learner,
    effect_learner: Learner = None,
    trim: float | None,
    seed: int,
    **reading: Any,
) -> Problem:
    """Check the study and its overlap. The arguments are those that the caller gave."""
    from sklearn.tree import DecisionTreeClassifier

    # `average_by` comes back to the frame, which its owner may have changed by then.
    whole = read_study(copy(question[0]), *question[1:], smallest_arm=SMALLEST_ARM, **reading)
    study, e = trimmed(whole, trim)
    check_overlap(study, e, check_estimand(estimand))
    comparable = has_counterparts(study.arms, e)

    covered = comparable | (study.t == 1) if estimand == "ATT" else np.ones(study.n, dtype=bool)
    covered = np.isin(whole.rows, study.rows[covered])
    region = None
    if not covered.all() and whole.x.size:
        region = whole.encoding, DecisionTreeClassifier(random_state=0).fit(whole.x, covered)
    predicted = CrossFit(study, learner, treatment_learner, seed)
    return Problem(predicted, estimand, effect_learner, comparable, region)
