"""The overlap rule: when the data hold too few comparable rows to answer the question.

It works with propensity scores e = P(treated | controls) from any model.

- A row *lacks counterparts* in an arm if its chance of being in that arm is under 1/50 of the
  arm's share of all rows.
- The ATE is refused if over 3% of all rows lack counterparts in either arm, and the ATT if over
  3% of the treated rows lack untreated ones.
- Everything is refused if the controls leave under a tenth of the treatment's variance.
"""

import numpy as np

from causalkit._names import listing
from causalkit.effects.study import Study, has_two_values

RARE = 1 / 50
TOLERATED = 0.03
LEAST_VARIANCE = 0.1
LEAST_DOSE_VARIANCE = 0.001  # for a treatment with more than two values


class OverlapError(ValueError):
    """The data cannot support the estimand. `supported` lists those that they can."""

    def __init__(self, message: str, supported: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.supported = supported


def check_estimand(estimand: str) -> str:
    if estimand not in ("ATE", "ATT"):
        raise ValueError(f"There is no estimand {estimand!r}; choose 'ATE' or 'ATT'.")
    return estimand


def target_rows(study: Study, estimand: str) -> np.ndarray:
    """Whose effects the estimand averages: everyone's for the ATE, the treated's for the ATT."""
    return study.t == 1 if check_estimand(estimand) == "ATT" else np.ones(study.n, dtype=bool)


def lacks_counterparts(t: np.ndarray, e: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which rows lack treated counterparts, and which lack untreated ones."""
    return e < RARE * t.mean(), 1 - e < RARE * (1 - t.mean())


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
    if _all_but_fixed(t, e):
        return ()
    shares = share_without_counterparts(t, e)
    return tuple(estimand for estimand, share in shares.items() if share <= TOLERATED)


def check_overlap(study: Study, e: np.ndarray, estimand: str) -> None:
    """Refuse an "ATE", an "ATT" or per-row effects ("CATE") that the scores `e` cannot support."""
    check_variation(study, e)
    needed = "ATE" if estimand == "CATE" else estimand
    supported = supported_estimands(study.t, e)
    if needed in supported:
        return
    share = share_without_counterparts(study.t, e)[needed]
    who = "treated rows" if needed == "ATT" else "rows"
    narrower = (
        f"the effect where the arms overlap ({'a larger trim' if study.trimmed else 'trim=0.05'})"
    )
    options = [f"the {other} (estimand={other!r})" for other in supported]
    wanted = f"the {estimand}"
    if estimand == "CATE":
        wanted, options = "per-row effects", [*options, f"{narrower} by aipw"]
    else:
        options.append(narrower)
    raise OverlapError(
        f"There is too little overlap in {study.treatment!r} for {wanted}: {share:.1%} of the "
        f"{who} have next to no counterparts in the other arm; the data can support "
        f"{' or '.join(options)}.",
        supported,
    )


def comparable_rows(study: Study, e: np.ndarray) -> np.ndarray:
    """The rows that say something about an effect: they have counterparts, at each level too.

    The rule lets a few others through. A model of per-row effects must not learn from those, or
    whatever is unusual about them would pass for their effect.
    """
    t = study.t
    rows = ~np.logical_or(*lacks_counterparts(t, e))
    for name in study.encoding.levels:
        if study.columns[name].levels or has_two_values(study.columns[name].values):
            level = np.unique(study.columns[name].values, return_inverse=True)[1]
            rows &= (np.bincount(level, t) * np.bincount(level, 1 - t) > 0)[level]
    if not 0 < t[rows].sum() < rows.sum():
        raise _no_overlap(study)
    return rows


def check_variation(study: Study, expected: np.ndarray) -> None:
    """Refuse where the controls all but fix the treatment. `expected` is E[t | controls]."""
    if _all_but_fixed(study.t, expected):
        raise _no_overlap(study)


def trim_study(study: Study, e: np.ndarray, trim: float, smallest_arm: int = 2) -> Study:
    """Only the rows with a score from `trim` to 1 - `trim` (Crump et al. 2009).

    Fit the scores again on what is left, and check those.
    """
    if not (isinstance(trim, int | float | np.floating) and 0 <= trim < 0.5):
        raise ValueError(f"trim={trim!r} is not a number from 0 to under 0.5; try trim=0.05.")
    keep = np.minimum(e, 1 - e) >= trim - 1e-9  # rounding must not decide a score of exactly `trim`
    if keep.all():
        return study
    if min(np.sum(study.t[keep] == arm) for arm in (0, 1)) < smallest_arm:
        check_variation(study, e)
        raise OverlapError(
            f"trim={trim:g} leaves an arm of {study.treatment!r} with under {smallest_arm} rows, "
            "so no overlap to compare; try a smaller trim."
        )
    outside = f"with a propensity outside {trim:g} to {1 - trim:g}"
    return study.subset(keep, f"trimmed {np.sum(~keep):,} of {study.n:,} rows {outside}")


def _no_overlap(study: Study) -> OverlapError:
    return OverlapError(
        f"There is no overlap: the treatment {study.treatment!r} is all but fixed by "
        f"{listing(study.encoding.levels)}, so adjusting supports no estimand; leave out "
        "any control that is not a confounder, or use an instrument or a discontinuity."
    )


def _all_but_fixed(t: np.ndarray, expected: np.ndarray) -> bool:
    least = LEAST_VARIANCE if has_two_values(t) else LEAST_DOSE_VARIANCE
    return bool(np.var(t - expected) < least * np.var(t))
