"""What the models of per-row effects return."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from causalkit._columns import Frame, read_columns, take_rows
from causalkit.effects._cate_problem import Method, Problem, Tau
from causalkit.effects._inference import compare
from causalkit.effects._inputs import is_binary
from causalkit.effects._study import Study
from causalkit.effects.aipw import arm_means
from causalkit.effects.estimate import Estimate
from causalkit.effects.evaluation import Evaluation, evaluate

SMALLEST_GROUP_ARM = 5  # with fewer, an arm's noise is a guess


@dataclass(frozen=True, eq=False)
class Learnt:
    """One learner's model of the effect."""

    problem: Problem
    method: Method

    @cached_property
    def tau(self) -> Tau:
        return self.method(self.problem, np.ones(self.problem.study.n, dtype=bool))

    @cached_property
    def held_out(self) -> np.ndarray:
        """Each row's effect, from a model that was fitted to the other folds."""
        self.tau  # noqa: B018 - this fits what the folds share, so that their threads need not
        problem = self.problem
        return problem.predicted.out_of_fold(
            lambda train, test: self.method(problem, train)(problem.frame(test)),
            "Modelling the effect",
        )


@dataclass(frozen=True, repr=False, eq=False)
class CateModel:
    """A fitted model of the conditional average treatment effect (CATE).

    Attributes
    ----------
    effects
        The effect for each row that was used. It is NaN where `predict` would give that.
    rows
        The positions of those rows in the frame.
    weights
        How much each learner counts, by name. Only `cate` has more than one.
    """

    method: str
    problem: Problem
    parts: dict[str, Learnt]
    weights: dict[str, float]

    def __post_init__(self) -> None:
        self.effects  # noqa: B018 - fit now, so that any error comes from the call that caused it

    @property
    def study(self) -> Study:
        return self.problem.study

    @cached_property
    def effects(self) -> np.ndarray:
        return self.predict(take_rows(self.study.data, self.rows))

    @property
    def rows(self) -> np.ndarray:
        return self.study.rows

    def predict(self, data: Frame) -> np.ndarray:
        """The effect for each row of the frame `data`, which needs only the controls.

        If the model was fitted for the ATT or with a trim, a row that has no counterparts gets NaN.
        """
        covered, effects = self.problem.covers(data), np.full(len(data), np.nan)
        if covered.any() or not len(data):
            used = take_rows(data, np.flatnonzero(covered))
            effects[covered] = sum(
                w * self.parts[k].tau(used) for k, w in self.weights.items() if w
            )
        return effects.clip(-1, 1) if is_binary(self.study.y) else effects

    def evaluate(self) -> Evaluation:
        """How well the model ranks and sizes effects, judged on rows that it did not see.

        It goes by all rows that have counterparts, whichever arm they are in.
        """
        held_out = [
            weight * self.parts[name].held_out for name, weight in self.weights.items() if weight
        ]
        return evaluate(self.problem, np.sum(held_out, axis=0))

    def average_by(self, column: str) -> dict[Any, Estimate]:
        """The average effect in each group of a `column` that was fixed before the treatment.

        These are `aipw`'s means within each group (Semenova and Chernozhukov 2021), and not means
        of `effects`. So they keep their 95% intervals even where this model is wrong.
        """
        labels, group = self._groups(column)
        wanted = self.study.t == 1 if self.problem.estimand == "ATT" else slice(None)
        return {
            labels[k]: self._average(group == k, labels[k], column)
            for k in np.unique(group[wanted])
        }

    def _average(self, inside: np.ndarray, label: Any, column: str) -> Estimate:
        arms = self.study.arms[:2] * inside
        clusters = min(np.count_nonzero(self.study.by_cluster(arm)) for arm in arms)
        if arms.sum(axis=1).min() < SMALLEST_GROUP_ARM or clusters < 2:
            raise ValueError(
                f"The group {label!r} of {column!r} has under {SMALLEST_GROUP_ARM} rows in one "
                "arm, or only one cluster; merge small groups, or cut a number into bands."
            )
        estimand = self.problem.estimand
        mean1, mean0 = arm_means(self.problem.predicted, estimand, among=inside)
        found = compare(self.study, mean1, mean0, "difference", f"Group {estimand}", "aipw")
        return replace(found, n=int(inside.sum()))

    def _groups(self, name: str) -> tuple[list[Any], np.ndarray]:
        """The column's labels, and each row's position among them."""
        if not isinstance(name, str | int):
            raise ValueError(f"Give the groups as one column name, not a {type(name).__name__}.")
        if name in (self.study.treatment, self.study.outcome):
            raise ValueError(f"{name!r} was not fixed before the treatment; group by a control.")
        column = read_columns(take_rows(self.study.data, self.rows), name, drop_missing=None)[name]
        values, group = np.unique(column.values, return_inverse=True)
        labels = [
            column.levels[v] if column.levels else int(v) if v.is_integer() else v
            for v in values.tolist()
        ]
        return labels, group

    def __repr__(self) -> str:
        low, high = np.nanquantile(self.effects, [0.05, 0.95])
        summary = f"mean {np.nanmean(self.effects):z.3g}, middle 90% from {low:z.3g} to {high:z.3g}"
        lines = [f"CATE by {self.method}: {summary} (n = {self.study.n:,})", *self.study.notes]
        if np.isnan(self.effects).any():
            lines.append(f"that is of the {np.isfinite(self.effects).sum():,} with counterparts")
        if len(self.weights) > 1:
            shares = ", ".join(f"{name} {weight:.0%}" for name, weight in self.weights.items())
            lines.append(f"weighs {shares}, by their errors out of fold")
        return "; ".join(lines)


def fitted_by(name: str, method: Method, problem: Problem) -> CateModel:
    """The model of a single learner."""
    return CateModel(name, problem, {name: Learnt(problem, method)}, {name: 1.0})
