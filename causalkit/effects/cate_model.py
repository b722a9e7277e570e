"""What the T-, DR- and R-learners share: where they start, and the model that they return."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from causalkit._columns import Frame, read_columns
from causalkit._names import Label, Names
from causalkit.effects._crossfit import SMALLEST_ARM, CrossFit
from causalkit.effects._inference import estimate
from causalkit.effects._learners import Predictor
from causalkit.effects._positivity import check_estimand, check_overlap, trimmed
from causalkit.effects._propensity import lacks_counterparts
from causalkit.effects._study import Study, read_study
from causalkit.effects.aipw import arm_means
from causalkit.effects.estimate import Estimate

SMALLEST_GROUP_ARM = 5  # with fewer, an arm's noise is a guess


def comparable_study(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names,
    estimand: str,
    trim: float | None,
    treated: Label,
    drop_missing: bool,
) -> tuple[Study, np.ndarray]:
    """The checked study, and which of its rows have counterparts in the other arm.

    The overlap rule lets some others through. A model of per-row effects must not learn from
    those, or whatever is unusual about them would pass for their effect.
    """
    study = read_study(
        copy(data),  # `average_by` comes back to the frame, which its owner may sort meanwhile
        treatment,
        outcome,
        adjust,
        treated=treated,
        drop_missing=drop_missing,
        smallest_arm=SMALLEST_ARM,
    )
    study, e = trimmed(study, trim)
    check_overlap(study, e, check_estimand(estimand))
    return study, ~np.logical_or(*lacks_counterparts(study.t, e))


@dataclass(frozen=True, repr=False, eq=False)
class CateModel:
    """A fitted model of the conditional average treatment effect (CATE).

    `effects` has one value for each row that was used; `rows` gives their places in the frame.
    """

    method: str
    estimand: str
    predicted: CrossFit
    effect_at: Predictor

    @property
    def study(self) -> Study:
        return self.predicted.study

    @cached_property
    def effects(self) -> np.ndarray:
        return self.effect_at(self.study.x)

    @property
    def rows(self) -> np.ndarray:
        return self.study.rows

    def predict(self, data: Frame) -> np.ndarray:
        """The effect for each row of the frame `data`, which needs only the controls."""
        return self.effect_at(self.study.encoding.matrix(data))

    def average_by(self, column: str) -> dict[Any, Estimate]:
        """The average effect in each group of a `column` that was fixed before the treatment.

        These are `aipw`'s means within each group (Semenova and Chernozhukov 2021), and not means
        of `effects`. So they keep their 95% intervals even where this model is wrong.
        """
        labels, group = self._groups(column)
        return {label: self._average(group == k) for k, label in enumerate(labels)}

    def _average(self, inside: np.ndarray) -> Estimate:
        mean1, mean0 = arm_means(self.predicted, self.estimand, among=inside)
        found = estimate(self.study, mean1 - mean0, f"Group {self.estimand}", "aipw")
        return replace(found, n=int(inside.sum()))

    def _groups(self, name: str) -> tuple[list[Any], np.ndarray]:
        """The column's labels, and each row's position among them."""
        if not isinstance(name, str | int):
            raise ValueError(f"Give the groups as one column name, not a {type(name).__name__}.")
        if name in (self.study.treatment, self.study.outcome):
            raise ValueError(f"{name!r} was not fixed before the treatment; group by a control.")
        data = self.study.data
        used = data.iloc[self.rows] if hasattr(data, "iloc") else data[self.rows]
        column = read_columns(used, name)[name]
        values, group = np.unique(column.values, return_inverse=True)
        labels = [
            column.levels[v] if column.levels else int(v) if v.is_integer() else v
            for v in values.tolist()
        ]
        smaller_arm = np.minimum(
            np.bincount(group, self.study.t), np.bincount(group, 1 - self.study.t)
        )
        if smaller_arm.min() < SMALLEST_GROUP_ARM:
            raise ValueError(
                f"The group {labels[smaller_arm.argmin()]!r} of {name!r} has under "
                f"{SMALLEST_GROUP_ARM} rows in one arm; merge small groups, or cut a number into "
                "bands."
            )
        return labels, group

    def __repr__(self) -> str:
        low, high = np.quantile(self.effects, [0.05, 0.95])
        summary = f"mean {self.effects.mean():z.3g}, middle 90% from {low:z.3g} to {high:z.3g}"
        return "; ".join(
            [f"CATE by {self.method}: {summary} (n = {self.study.n:,})", *self.study.notes]
        )
