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

from dataclasses import replace

import numpy as np

from causalkit._errors import InputError, Option
from causalkit._names import listing
from causalkit.effects._propensity import in_one_armed_level, is_rare, propensity_scores, regions
from causalkit.effects._sampling import assigned_separately, sample_of_each, share_within
from causalkit.effects._study import Study, check_arms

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
    keep = e.min(axis=0) >= (trim or 0) - 1e-9  # rounding must not decide a tie
    if keep.all():
        return study, e
    if min(study.arms[:2] @ keep) < study.smallest_arm:
        _check_not_fixed(study, e)
        raise OverlapError(
            f"Trimming leaves an arm of {study.treatment!r} with under {study.smallest_arm} rows, "
            "so no overlap to compare",
            "try a smaller trim.",
        )
    outside = f"with a propensity outside {trim:g} to {1 - (trim or 0):g}"
    study = study.subset(keep, f"trimmed {np.sum(~keep):,} of {study.n:,} rows {outside}")
    check_arms(study)
    return replace(study, trimmed=True), propensity_scores(study)


def has_counterparts(arms: np.ndarray, e: np.ndarray) -> np.ndarray:
    """Which rows have counterparts in both of the arms that are compared."""
    return is_rare(arms[:2], e).sum(axis=0) == 0


def share_without_counterparts(arms: np.ndarray, e: np.ndarray) -> dict[str, float]:
    """For each estimand, the share of its population that an arm has nobody to match.

    `arms` marks the untreated and the treated, and `e` holds the chances of being so.

    >>> t, e = np.array([0, 0, 1, 1]), np.array([0.001, 0.5, 0.5, 0.5])
    >>> share_without_counterparts(np.array([1 - t, t]), np.array([1 - e, e]))
    {'ATE': 0.25, 'ATT': 0.0}
    """
    lacks_untreated, lacks_treated = is_rare(arms[:2], e)
    return {
        "ATE": float(np.mean(lacks_untreated | lacks_treated)),
        "ATT": float(np.mean(lacks_untreated[arms[1] == 1])),
    }


def supported_estimands(arms: np.ndarray, e: np.ndarray) -> tuple[str, ...]:
    """Which of "ATE" and "ATT" the rule allows."""
    if _variance_left(arms, e) < LEAST_VARIANCE:
        return ()
    shares = share_without_counterparts(arms, e)
    return tuple(estimand for estimand, share in shares.items() if share <= TOLERATED)


def check_overlap(study: Study, e: np.ndarray, estimand: str) -> None:
    """Refuse an "ATE" or an "ATT" that the scores `e` cannot support, and name the ways out."""
    supported = supported_estimands(study.arms, e)
    if estimand in supported:
        return
    _check_not_fixed(study, e)
    share = share_without_counterparts(study.arms, e)[estimand]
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
        "a larger trim" if study.trimmed else Option("trim", _workable_trim(study, e)),
        ").",
        supported=supported,
    )


def _workable_trim(study: Study, e: np.ndarray) -> float:
    """The usual 0.05, or less if a rare arm would lose a third of its comparable rows."""
    comparable = study.arms[:2] @ has_counterparts(study.arms, e)
    for trim in (0.05, 0.02, 0.01, 0.005, 0.002):
        if np.all(study.arms[:2] @ (e.min(axis=0) >= trim) >= comparable * 2 / 3):
            return trim
    return 0.001


def check_variation(study: Study, t_left: np.ndarray) -> None:
    """Refuse a slope if the controls all but fix the treatment, by its own model or by the scores.

    `t_left` is what the estimator's own model leaves of the treatment. A label that only one arm
    has gets no weight in a slope, so it does not count against it.
    """
    rows, least = study.compared, LEAST_DOSE_VARIANCE
    if len(study.arms):
        rows, least = rows & ~in_one_armed_level(study, study.arms[1] == 1), LEAST_VARIANCE
    if not rows.any() or t_left[rows].var() <= least * study.t[rows].var():
        raise _no_overlap(study)
    if not len(study.arms):
        return
    # Now for a sharp rule, which a line misses. Categories are left out of this: a state and a year
    # always fix a policy, and a regression with fixed effects for both is meant for just that.
    if any(len(study.columns[name].levels or ()) > 2 for name in study.controls):
        study = study.adjusting_for(
            [c for c in study.controls if len(study.columns[c].levels or ()) <= 2]
        )
    # The scores take longer than a regression, and a small tree shows that few studies come near.
    some = sample_of_each(study.arms[1], QUICK_LOOK, study.compared & assigned_separately(study))
    t, x = study.arms[1, some], np.column_stack([study.x[some], (study.t - t_left)[some]])
    if share_within(t, regions(x, t, np.arange(len(t)))) < 1 / 2:
        _check_not_fixed(study, propensity_scores(study))


def _check_not_fixed(study: Study, e: np.ndarray) -> None:
    if _variance_left(study.arms, e) < LEAST_VARIANCE:
        raise _no_overlap(study)


def _variance_left(arms: np.ndarray, e: np.ndarray) -> float:
    """The share of the treatment's variance, in the two arms, that the scores do not explain."""
    compared = arms[:2].any(axis=0)
    t, chance = arms[1, compared], (e[1] / (e.sum(axis=0) + 1e-12))[compared]
    return float(np.var(t - chance) / np.var(t))


def _no_overlap(study: Study) -> OverlapError:
    return OverlapError(
        f"There is no overlap: the treatment {study.treatment!r} is all but fixed by "
        f"{listing(study.controls)}, so adjusting supports no estimand",
        "leave out any control that is not a confounder, or use an instrument or a discontinuity.",
    )
