"""The overlap rule: when the data hold too few comparable rows to answer the question.

Every estimator goes by the same propensity scores, e = P(treated | controls), so they all refuse
alike, and trimming leaves them all the same rows.

- A row *lacks counterparts* in an arm if its chance of being in that arm is under 1/50 of the
  arm's share of all rows.
- The ATE is refused if over 3% of all rows lack counterparts in either arm, and the ATT if over
  3% of the treated rows lack untreated ones.
- Everything is refused if the controls leave under a tenth of the treatment's variance. That is
  all that a slope needs, since it gives no weight to rows without counterparts.
"""

import numpy as np

from causalkit._errors import InputError, Option
from causalkit._names import listing
from causalkit.effects._propensity import (
    lacks_counterparts,
    propensity_scores,
    regions,
    sample_of_each,
)
from causalkit.effects._study import Study, has_two_values

TOLERATED = 0.03  # a normal control's far tails hold about this many, in a study that is sound
LEAST_VARIANCE = 0.1  # a sharp rule still leaves a little, since no model finds its edge exactly
LEAST_DOSE_VARIANCE = 0.001  # a dose can vary enough to learn from, however well it is predicted
QUICK_LOOK = 250  # rows of each arm: enough to tell half of the variance from a tenth


class OverlapError(InputError):
    """The data cannot support the estimand. `supported` lists those that they can."""

    def __init__(self, cause: str, *advice: str | Option, supported: tuple[str, ...] = ()) -> None:
        super().__init__(cause, *advice)
        self.supported = supported


def overlapping(study: Study, estimand: str, trim: float | None) -> Study:
    """The study, trimmed if the caller asked for that. Too little overlap in it is an error."""
    check_estimand(estimand)
    study, e = trimmed(study, trim)
    check_overlap(study, e, estimand)
    return study


def check_estimand(estimand: str) -> str:
    if estimand not in ("ATE", "ATT"):
        raise ValueError(f"There is no estimand {estimand!r}; choose 'ATE' or 'ATT'.")
    return estimand


def trimmed(study: Study, trim: float | None) -> tuple[Study, np.ndarray]:
    """The rows with a score from `trim` to 1 - `trim` (Crump and others 2009), and new scores."""
    if trim is not None and not (isinstance(trim, int | float | np.floating) and 0 <= trim < 0.5):
        cause = f"A trim of {trim!r} is not a number from 0 to under 0.5"
        raise InputError(cause, "try ", Option("trim", 0.05), ".")
    e = propensity_scores(study)
    keep = np.minimum(e, 1 - e) >= (trim or 0) - 1e-9  # rounding must not decide a tie
    if keep.all():
        return study, e
    if min(np.sum(study.t[keep] == arm) for arm in (0, 1)) < study.smallest_arm:
        if _all_but_fixed(study.t, study.t - e):
            raise _no_overlap(study)
        raise OverlapError(
            f"Trimming leaves an arm of {study.treatment!r} with under {study.smallest_arm} rows, "
            "so no overlap to compare",
            "try a smaller trim.",
        )
    outside = f"with a propensity outside {trim:g} to {1 - (trim or 0):g}"
    study = study.subset(keep, f"trimmed {np.sum(~keep):,} of {study.n:,} rows {outside}")
    return study, propensity_scores(study)


def share_without_counterparts(t: np.ndarray, e: np.ndarray) -> dict[str, float]:
    """For each estimand, the share of its population that the other arm has nobody to match.

    >>> share_without_counterparts(np.array([0, 0, 1, 1]), np.array([0.001, 0.5, 0.5, 0.5]))
    {'ATE': 0.25, 'ATT': 0.0}
    """
    never_treated, always_treated = lacks_counterparts(t, e)
    return {
        "ATE": float(np.mean(never_treated | always_treated)),
        "ATT": float(np.mean(always_treated[t == 1])),
    }


def supported_estimands(t: np.ndarray, e: np.ndarray) -> tuple[str, ...]:
    """Which of "ATE" and "ATT" the rule allows."""
    if _all_but_fixed(t, t - e):
        return ()
    shares = share_without_counterparts(t, e)
    return tuple(estimand for estimand, share in shares.items() if share <= TOLERATED)


def check_overlap(study: Study, e: np.ndarray, estimand: str) -> None:
    """Refuse an "ATE" or an "ATT" that the scores `e` cannot support, and name the ways out."""
    supported = supported_estimands(study.t, e)
    if estimand in supported:
        return
    if _all_but_fixed(study.t, study.t - e):
        raise _no_overlap(study)
    share = share_without_counterparts(study.t, e)[estimand]
    ways_out: list[str | Option] = []
    for other in supported:
        ways_out += [f"the {other} (", Option("estimand", other), ") or "]
    raise OverlapError(
        f"There is too little overlap in {study.treatment!r} for the {estimand}: {share:.1%} of "
        f"the {'treated rows' if estimand == 'ATT' else 'rows'} have next to no counterparts in "
        "the other arm",
        "the data can support ",
        *ways_out,
        "the effect where the arms overlap (",
        "a larger trim" if study.trimmed else Option("trim", 0.05),
        ").",
        supported=supported,
    )


def check_variation(study: Study, t_left: np.ndarray) -> None:
    """Refuse a slope if the controls all but fix the treatment, by its own model or by the scores.

    `t_left` is what the estimator's own model leaves of the treatment.
    """
    if _all_but_fixed(study.t, t_left):
        raise _no_overlap(study)
    if not has_two_values(study.t):
        return
    t = study.t == study.t.max()
    # The scores take longer than a regression, and a small tree shows that few studies come near.
    some = sample_of_each(t, QUICK_LOOK)
    x = np.column_stack([study.x[some], (study.t - t_left)[some]])
    leaf = regions(x, t[some], np.arange(len(some)))
    unexplained = t[some] - (np.bincount(leaf, t[some]) / np.bincount(leaf))[leaf]
    if unexplained.var() < t[some].var() / 2 and _all_but_fixed(t, t - propensity_scores(study)):
        raise _no_overlap(study)


def _all_but_fixed(t: np.ndarray, t_left: np.ndarray) -> bool:
    least = LEAST_VARIANCE if has_two_values(t) else LEAST_DOSE_VARIANCE
    return bool(np.var(t_left) < least * np.var(t))


def _no_overlap(study: Study) -> OverlapError:
    return OverlapError(
        f"There is no overlap: the treatment {study.treatment!r} is all but fixed by "
        f"{listing(study.controls)}, so adjusting supports no estimand",
        "leave out any control that is not a confounder, or use an instrument or a discontinuity.",
    )
