"""One stage of a fit: weigh some new terms beside those already kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from causalkit.learner.evidence import Posterior, Rungs, as_model, climb, equations, posterior
from causalkit.learner.model import Leftover, Model, Rows, Term, design


@dataclass(frozen=True)
class Stage:
    """The best model among the terms offered so far. For a `binary` target it gives log odds."""

    data: Rows
    binary: bool
    rows: Rows  # the least-squares problem that was solved: the data, unless binary
    fit: Posterior
    offered: list[Term]

    @cached_property
    def model(self) -> Model:
        return as_model(self.fit.equations, self.fit.mean)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.model(self.data.z)

    @cached_property
    def rest(self) -> Leftover:
        fit, eq, root = self.fit, self.fit.equations, np.sqrt(self.rows.weight)
        features = design(list(fit.rungs), self.rows.z)[1:]
        features -= eq.means[fit.active, None]
        features *= root
        basis = np.empty((1 + len(features), len(root)))
        basis[0] = root / np.linalg.norm(root)
        np.matmul(fit.whiten / eq.lengths[fit.active], features, out=basis[1:])
        residual = root * (self.rows.y - self.predicted)
        return Leftover(self.rows.z, root, residual, basis, eq.rows_worth)

    def offer(self, new: Sequence[Term], sweeps: int = 2) -> "Stage":
        """The next stage, in which the new terms compete with those in the model."""
        terms = list(dict.fromkeys([*new, *self.fit.rungs]))
        rows, start = weigh(self.data, self.binary, self.predicted, terms, self.fit.rungs)
        offered = list(dict.fromkeys([*self.offered, *new]))
        return Stage(self.data, self.binary, rows, climb(start, terms, sweeps), offered)

    def offer_any(self, new: Sequence[Term]) -> "Stage":
        return self.offer(new) if new else self


def constant(data: Rows, binary: bool) -> Stage:
    """The first stage, which has no terms."""
    level = np.average(data.y, weights=data.weight)
    predicted = np.full(len(data.y), logit(level) if binary else level)
    return Stage(data, binary, *weigh(data, binary, predicted, [], {}), offered=[])


def weigh(
    data: Rows, binary: bool, predicted: np.ndarray, terms: Sequence[Term], rungs: Rungs
) -> tuple[Rows, Posterior]:
    """Set up the least-squares problem near an earlier prediction, and solve it for these rungs."""
    rows = _newton_step(data, predicted) if binary else data
    return rows, posterior(equations(terms, rows, rows.y - predicted), rungs)


def _newton_step(data: Rows, log_odds: np.ndarray) -> Rows:
    """A logit's working response, held within 4 of the log odds so that no step overshoots."""
    chance = expit(log_odds)
    curvature = np.maximum(chance * (1 - chance), np.abs(data.y - chance) / 4) + 1e-9
    return Rows(data.z, log_odds + (data.y - chance) / curvature, data.weight * curvature)
