"""A look at whether the arms are comparable, before any outcome is."""

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from causalkit._columns import Frame
from causalkit._encoding import expand
from causalkit._names import Label, Names
from causalkit.effects._parameters import with_parameters
from causalkit.effects._positivity import (
    check_estimand,
    share_without_counterparts,
    supported_estimands,
    trimmed,
)
from causalkit.effects._regression import logit
from causalkit.effects._study import NO_OUTCOME, Study, read_study
from causalkit.effects.ipw import inverse_weights

if TYPE_CHECKING:
    from causalkit.pictures import Picture


@dataclass(frozen=True, repr=False, eq=False)
class Overlap:
    """The result of `overlap`. It prints as a short summary, and `plot` draws it."""

    treatment: str
    estimand: str  # what the weights are for
    treated: np.ndarray  # true or false, for each row of the two arms
    propensity: np.ndarray  # for each of those rows
    balance: pl.DataFrame  # covariate, before, after: standardised mean differences
    effective_sample_size: dict[str, float]  # of the "treated" and the "untreated", once weighted
    without_counterparts: dict[str, float]  # for "ATE" and "ATT", a share of the population
    supported: tuple[str, ...]  # the estimands that pass the overlap rule
    notes: tuple[str, ...]

    @property
    def verdict(self) -> str:
        if not self.supported:
            return "The data support neither the ATE nor the ATT"
        others = [name for name in self.without_counterparts if name not in self.supported]
        but = f" but not the {others[0]}" if others else ""
        return f"The data support the {' and the '.join(self.supported)}{but}"

    def __repr__(self) -> str:
        lines = ["; ".join([f"Overlap in {self.treatment!r}. {self.verdict}", *self.notes]) + "."]
        for arm, rows in [("treated", self.treated), ("untreated", ~self.treated)]:
            e = self.propensity[rows]
            lines.append(
                f"{len(e):,} {arm}: propensity {e.min():.3f} to {e.max():.3f}, effective sample "
                f"size {self.effective_sample_size[arm]:,.0f} with {self.estimand} weights"
            )
        shares = self.without_counterparts
        lines.append(
            f"Without counterparts: {shares['ATE']:.1%} of all rows, "
            f"{shares['ATT']:.1%} of the treated"
        )
        if self.balance.is_empty():
            return "\n".join([*lines, "There are no controls to balance."])
        for column in ("before", "after"):
            worst = self.balance.row(int(np.argmax(abs(self.balance[column]))), named=True)
            size = f"{abs(worst[column]):.3f} standard deviations"
            which = f" ({worst['covariate']})" if abs(worst[column]) >= 0.0005 else ""
            lines.append(f"Largest imbalance {column} weighting: {size}{which}")
        return "\n".join(lines)

    def plot(self, path: str | PathLike[str] | None = None, title: str = "") -> "Picture":
        """The scores in each arm beside the balance of the controls.

        It is saved to `path` if one is given. The `title` is by default the verdict.
        """
        from causalkit.effects._plots import draw_overlap  # matplotlib is slow to import

        return draw_overlap(
            self.treated, self.propensity, self.balance, self.estimand, path, title or self.verdict
        )


@with_parameters
def overlap(
    data: Frame,
    treatment: str,
    outcome: str | None = None,
    adjust: Names = (),
    *,
    estimand: str = "ATE",
    trim: float | None = None,
    treated: Label = None,
    untreated: Label = None,
    cluster: str | None = None,
    weights: str | None = None,
    drop_missing: bool = False,
) -> Overlap:
    """Propensity scores (Rosenbaum and Rubin 1983), and what weighting by them achieves.

    It shows what the estimators go by when they refuse, but does not refuse itself. The
    outcome only decides which rows are complete, and may be left out.

    >>> data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 8 + [1] * 10 + [0] * 2})
    >>> overlap(data, "t", adjust="z")
    Overlap in 't'. The data support the ATE and the ATT.
    10 treated: propensity 0.200 to 0.800, effective sample size 6 with ATE weights
    10 untreated: propensity 0.200 to 0.800, effective sample size 6 with ATE weights
    Without counterparts: 0.0% of all rows, 0.0% of the treated
    Largest imbalance before weighting: 1.423 standard deviations (z)
    Largest imbalance after weighting: 0.000 standard deviations
    """
    if isinstance(outcome, list | tuple | set | frozenset) and not adjust:
        outcome, adjust = None, outcome
    outcome = NO_OUTCOME if outcome is None else outcome
    study = read_study(
        data,
        treatment,
        outcome,
        adjust,
        treated=treated,
        untreated=untreated,
        cluster=cluster,
        weights=weights,
        drop_missing=drop_missing,
    )
    study, e = trimmed(study, trim)
    arms = {"treated": study.arms[1] == 1, "untreated": study.arms[0] == 1}
    chances = logit(study.arm, study.x, study.weights)
    w = inverse_weights(study, chances, check_estimand(estimand))
    return Overlap(
        treatment,
        estimand,
        treated=arms["treated"][study.compared],
        propensity=e[1, study.compared],
        balance=_balance(study, w),
        effective_sample_size={k: float(1 / np.sum(w[rows] ** 2)) for k, rows in arms.items()},
        without_counterparts=share_without_counterparts(study.arms, e),
        supported=supported_estimands(study.arms, e),
        notes=study.notes,
    )


def _balance(study: Study, weights: np.ndarray) -> pl.DataFrame:
    """Treated minus untreated mean, in units of the arms' unweighted standard deviation."""
    (t0, t1), rows = study.arms[:2], []
    as_observed = study.weights * (t1 / (study.weights @ t1) - t0 / (study.weights @ t0))
    for name in study.encoding.levels:
        for feature in expand(study.columns[name]):
            x = feature.of(study.columns[name])
            spread = np.sqrt((x[t1 == 1].var(ddof=1) + x[t0 == 1].var(ddof=1)) / 2)
            rows.append((feature.label, as_observed @ x / spread, (t1 - t0) * weights @ x / spread))
    schema = {"covariate": pl.String, "before": pl.Float64, "after": pl.Float64}
    return pl.DataFrame(rows, schema=schema, orient="row")
