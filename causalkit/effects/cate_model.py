"""What the T-, DR- and R-learners return."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from causalkit._columns import Frame, read_columns
from causalkit.effects.aipw import mean_of_scores
from causalkit.effects.estimate import Estimate, degrees_of_freedom, estimate_of
from causalkit.effects.learners import Predictor
from causalkit.effects.study import Study

SMALLEST_GROUP_ARM = 5


@dataclass(frozen=True, repr=False, eq=False)
class CateModel:
    """A fitted model of the conditional average treatment effect (CATE).

    `effects` has one value for each row that was used; `rows` gives their places in the frame.
    """

    method: str
    study: Study
    data: Frame
    effect_at: Predictor
    find_scores: Callable[[], tuple[np.ndarray, np.ndarray]]  # as from `ate_scores`

    @cached_property
    def effects(self) -> np.ndarray:
        return self.effect_at(self.study.x)

    @property
    def rows(self) -> np.ndarray:
        return self.study.rows

    def predict(self, data: Frame) -> np.ndarray:
        """The effect for each row of another frame, which needs only the controls."""
        return self.effect_at(self.study.encoding.matrix(data))

    def average_by(self, column: str) -> dict[Any, Estimate]:
        """The average effect in each group of a column that was fixed before the treatment.

        These are means of cross-fitted doubly robust scores (Semenova and Chernozhukov 2021), not
        of `effects`. So they keep their 95% intervals even where this model is wrong.
        """
        labels, group = self._groups(column)
        return {label: self._average(group == k) for k, label in enumerate(labels)}

    def _average(self, inside: np.ndarray) -> Estimate:
        scores, weights = (values[inside] for values in self._scores)
        value, std_error = mean_of_scores(scores, np.ones(len(scores)))
        df = degrees_of_freedom(weights)
        estimate = estimate_of(self.study, value, std_error, "Group ATE", "aipw", df)
        return replace(estimate, n=len(scores))

    @cached_property
    def _scores(self) -> tuple[np.ndarray, np.ndarray]:
        return self.find_scores()

    def _groups(self, name: str) -> tuple[list[Any], np.ndarray]:
        """The column's labels, and each row's position among them."""
        if not isinstance(name, str | int):
            raise ValueError(f"Give the groups as one column name, not a {type(name).__name__}.")
        if name in (self.study.treatment, self.study.outcome):
            raise ValueError(f"{name!r} was not fixed before the treatment; group by a control.")
        column = self.study.columns.get(name)
        if column is None:
            used = self.data.iloc[self.rows] if hasattr(self.data, "iloc") else self.data[self.rows]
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
