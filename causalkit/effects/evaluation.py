"""Judging a model of per-row effects with no truth at hand.

No row shows its own effect, but `aipw` gives the average effect of any group. So rank the rows by a
prediction that never saw them, and see whether the groups' effects agree with the ranking.
"""

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from causalkit.effects._cate_problem import Problem
from causalkit.effects._inference import Statistic, estimate
from causalkit.effects.aipw import arm_means

if TYPE_CHECKING:
    from causalkit.pictures import Picture

GROUPS = 5
STEPS = 10  # points on the gain curve


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """The result of `CateModel.evaluate`. It prints as a short summary, and `plot` draws it.

    Attributes
    ----------
    gain
        For each `share` of the rows, the `gain` in the mean outcome from treating those with the
        highest predicted effects, and the gain from treating as many `at_random`.
    calibration
        For each fifth of the rows, lowest prediction first: the mean `predicted` effect, and the
        `observed` one with its 95% interval (`ci_low`, `ci_high`).
    p_value
        For the claim that the ranking is no better than chance, as when effects do not vary.
    """

    outcome: str
    gain: pl.DataFrame
    calibration: pl.DataFrame
    p_value: float

    @property
    def verdict(self) -> str:
        if self.p_value < 0.05:
            return "Effects vary, and the model ranks them better than chance"
        return "The data do not show that effects vary as the model says"

    def __repr__(self) -> str:
        p = "< 0.001" if self.p_value < 0.001 else f"= {self.p_value:.3f}"
        lines = [f"{self.verdict} (p {p}).", "By fifths of the predicted effect, out of fold:"]
        for predicted, observed, low, high in self.calibration.rows():
            interval = f"95% CI {low:z.3g} to {high:z.3g}"
            lines.append(f"  predicted {predicted:z.3g}, observed {observed:z.3g} ({interval})")
        return "\n".join(lines)

    def plot(self, path: str | PathLike[str] | None = None) -> "Picture":
        """The gain curve beside the calibration, saved to `path` if one is given."""
        from causalkit.effects._plots import draw_evaluation  # matplotlib is slow to import

        return draw_evaluation(self.gain, self.calibration, self.outcome, path, self.verdict)


def evaluate(problem: Problem, held_out: np.ndarray) -> Evaluation:
    """`held_out` is each row's predicted effect, from a model fitted to the other folds."""
    study = problem.study
    # A fold with large effects leaves small ones to the others, and so gets low predictions. Rank
    # within folds, or that would show as a model that is worse than chance.
    rank = np.full(study.n, np.nan)
    luck = np.random.default_rng(0).random(study.n)  # for ties
    for fold in np.unique(problem.predicted.folds):
        rows = np.flatnonzero(problem.comparable & (problem.predicted.folds == fold))
        rank[rows[np.lexsort((luck[rows], held_out[rows]))]] = (np.arange(len(rows)) + 0.5) / len(
            rows
        )

    def effect_among(rows: np.ndarray) -> Statistic:
        mean1, mean0 = arm_means(problem.predicted, "ATE", among=rows)
        return mean1 - mean0

    shares = np.linspace(0, 1, STEPS + 1)
    gains = [0.0] + [share * effect_among(rank > 1 - share).value for share in shares[1:]]
    gain = pl.DataFrame({"share": shares, "gain": gains, "at_random": shares * gains[-1]})

    groups = [np.floor(rank * GROUPS) == k for k in range(GROUPS)]
    effects = [effect_among(rows) for rows in groups]
    found = [estimate(study, effect, "Group ATE", "aipw") for effect in effects]
    calibration = {
        "predicted": [held_out[rows].mean() for rows in groups],
        "observed": [each.value for each in found],
        "ci_low": [each.ci_low for each in found],
        "ci_high": [each.ci_high for each in found],
    }
    return Evaluation(study.outcome, gain, pl.DataFrame(calibration), _p_value(effects))


def _p_value(effects: list[Statistic]) -> float:
    """A one-sided test that the groups' effects rise in order."""
    from scipy.special import stdtr

    steps = np.linspace(-1, 1, len(effects))
    trend, influence = steps @ [e.value for e in effects], steps @ [e.influence for e in effects]
    # Each fold's noise also helps to rank the others, which can double the trend's variance.
    return float(stdtr(len(influence) - 1, -trend / np.sqrt(2 * influence @ influence + 1e-300)))
