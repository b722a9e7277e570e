"""From each row's influence on a number to that number's 95% interval.

An estimate misses its target by about the sum of one small term for each row: that row's
*influence* (Hampel 1974). Independent terms have variances that add up, so

    standard error = sqrt(sum of influence^2)

Rows of one cluster are not independent, so there the terms are each cluster's total. An estimator
only has to give its value and the influence values. The rest is here.
"""

from dataclasses import dataclass, replace
from math import exp, inf, log, sqrt

import numpy as np

from causalkit._errors import InputError, Option
from causalkit.effects._inputs import is_binary
from causalkit.effects._sampling import terms_between_clusters, treated_by_cluster
from causalkit.effects._study import Study
from causalkit.effects.estimate import Estimate

FEW_EVENTS = 15  # in an arm; with fewer, the usual interval is known to be too short
LIKENESS = 0.1  # a usual correlation within clusters; it only decides the degrees of freedom


@dataclass(frozen=True)
class Statistic:
    """A number computed from the rows, with what it takes to say how far off it may be.

    Statistics can be subtracted and divided, and their influence values follow.
    """

    value: float
    influence: np.ndarray  # one for each cluster, or for each row if there are no clusters
    outcome_weights: np.ndarray  # how much the value would rise, were a row's outcome 1 higher

    def __sub__(self, other: "Statistic") -> "Statistic":
        weights = self.outcome_weights - other.outcome_weights
        return Statistic(self.value - other.value, self.influence - other.influence, weights)

    def __truediv__(self, other: "Statistic") -> "Statistic":
        """By the quotient rule, which statisticians call the delta method."""
        ratio = self.value / other.value
        influence = (self.influence - ratio * other.influence) / other.value
        return Statistic(ratio, influence, self.outcome_weights / other.value)


def average(
    study: Study, values: np.ndarray, among: np.ndarray, outcome_weights: np.ndarray
) -> Statistic:
    """sum(values) / sum(among), with each row counted by its sampling weight.

    If `among` marks some rows with 1, and the other rows' values are 0, this is the mean of the
    marked rows. `among` may also hold weights. `outcome_weights` says how much each row's outcome
    counts in its own value, and serves only the interval.
    """
    share = study.weights / (study.weights @ among)
    value = float(share @ values)
    influence = study.by_cluster(share * (values - value * among))
    # A row draws the mean towards itself by its share in it, its leverage, and so looks nearer to
    # the mean than it is. With equal rows, making up for that is the n - 1 of a sample variance.
    leverage = study.by_cluster(share * among)
    return Statistic(value, influence / np.sqrt(1.0 - leverage + 1e-12), share * outcome_weights)


def covariance(a: Statistic, b: Statistic) -> float:
    """How two statistics of the same rows would vary together from sample to sample."""
    return float(a.influence @ b.influence)


def standard_error(statistic: Statistic) -> float:
    return sqrt(covariance(statistic, statistic))


def estimate(
    study: Study, statistic: Statistic, estimand: str, method: str, df: float | None = None
) -> Estimate:
    """The statistic, give or take about two standard errors.

    The exact multiple is Student's t. Unless `df` gives its degrees of freedom, they are the rows
    or clusters that carry the statistic.
    """
    value, std_error, weights = (
        statistic.value,
        standard_error(statistic),
        statistic.outcome_weights,
    )
    critical = critical_value(df or degrees_of_freedom(study, weights))
    low, high = value - critical * std_error, value + critical * std_error

    (up, variance_up), (down, variance_down) = (
        _made_up_event(study, w) for w in (weights, -weights)
    )
    if variance_up or variance_down:
        margin = critical * sqrt(std_error**2 + variance_up + variance_down)
        low, high = min(low, value + up - down - margin), max(high, value + up - down + margin)
    if study.binary and is_binary(study.y):  # a difference of two chances
        low, high = min(max(low, -1.0), value), max(min(high, 1.0), value)
    estimand += " in the trimmed population" if study.trimmed else ""
    return Estimate(value, std_error, low, high, estimand, method, study.n, study.notes)


def compare(
    study: Study,
    mean1: Statistic,
    mean0: Statistic,
    scale: str,
    estimand: str,
    method: str,
    df: float | None = None,
) -> Estimate:
    """The difference or the ratio of the arms' means, with its interval."""
    if is_binary(study.y):  # with few events, a correction can carry a chance just past 0 or 1
        mean1, mean0 = (replace(m, value=min(max(m.value, 0.0), 1.0)) for m in (mean1, mean0))
    df = df or degrees_of_freedom(study, (mean1 - mean0).outcome_weights)
    found = estimate(study, mean1 - mean0, estimand, method, df)
    found = replace(found, means={"treated": mean1.value, "untreated": mean0.value})
    if check_scale(scale) == "difference":
        return found
    value, std_error, low, high = _ratio(study, mean1, mean0, critical_value(df))
    found = replace(found, value=value, std_error=std_error, ci_low=low, ci_high=high)
    return replace(found, estimand=f"{found.estimand}, as a ratio")


def check_scale(scale: str) -> str:
    if scale not in ("difference", "ratio"):
        raise ValueError(f"There is no scale {scale!r}; choose 'difference' or 'ratio'.")
    return scale


def _ratio(study: Study, mean1: Statistic, mean0: Statistic, critical: float) -> tuple[float, ...]:
    """mean1 / mean0, its standard error, and an interval that is symmetric in its logarithm."""
    if min(mean1.value, mean0.value) < 0 or mean1.value == mean0.value == 0:
        raise InputError(
            f"A ratio needs positive means, and those of {study.outcome!r} are {mean1.value:.3g} "
            f"and {mean0.value:.3g}",
            "use ",
            Option("scale", "difference"),
            ".",
        )
    (up, variance1), (down, variance0) = (
        _made_up_event(study, mean.outcome_weights) for mean in (mean1, mean0)
    )
    top, bottom = mean1.value + up, mean0.value + down
    of_log = mean1.influence / top - mean0.influence / bottom
    error = sqrt(of_log @ of_log + variance1 / top**2 + variance0 / bottom**2)
    value = mean1.value / mean0.value if mean0.value else inf
    low, high = (exp(min(log(top / bottom) + side * critical * error, 700)) for side in (-1, 1))
    return value, error * top / bottom if mean0.value else inf, min(low, value), max(high, value)


def _made_up_event(study: Study, outcome_weights: np.ndarray) -> tuple[float, float]:
    """What one more event would add to the value and its variance, in an arm that has few.

    The arm is the rows with a positive weight. An event is the rarer of true and false, or an
    amount in a column of mostly zeros. An arm with no events shows no noise at all, though its
    risk is far from known. Making one up is Agresti and Caffo's (2000) remedy.
    """
    y, w = study.y, outcome_weights.clip(min=0)
    usual = float(is_binary(y) and w @ y > w.sum() / 2)
    is_event = y != usual
    if not w.any() or (w @ is_event > w.sum() / 2):
        return 0.0, 0.0
    rows = w.sum() ** 2 / (w @ w)  # as many equal rows would weigh the same
    if rows * (w @ is_event) / w.sum() >= FEW_EVENTS:
        return 0.0, 0.0
    sizes, weight = y[is_event] - usual, w.sum() / (rows + 2)
    return float(weight * sizes.mean()), float(weight**2 * np.mean(sizes**2))


def critical_value(df: float, alpha: float = 0.05) -> float:
    """How many standard errors a two-sided interval reaches: 1.96 in a large sample."""
    from scipy.special import stdtrit  # not at the top, to keep `import causalkit.effects` quick

    return float(stdtrit(df, 1 - alpha / 2))


def degrees_of_freedom(study: Study, outcome_weights: np.ndarray) -> float:
    """How many rows or clusters, in effect, stand behind the error of sum(weights * outcome).

    This is Satterthwaite's approximation, from each one's expected share of the variance (Imbens
    and Kolesar 2016). With ten treated rows among thousands, or with ten clusters, it is about
    ten, and the interval widens to match.
    """
    w = abs(outcome_weights) / abs(outcome_weights).max()
    variances = (1 - LIKENESS) * study.by_cluster(w**2) + LIKENESS * study.by_cluster(w) ** 2
    if not treated_by_cluster(study):
        return effective_count(variances)
    # Clusters are then the rows of the comparison, and each control of theirs uses one up.
    return min(
        effective_count(variances), max(len(variances) - 2 - terms_between_clusters(study), 1)
    )


def effective_count(variances: np.ndarray) -> float:
    """The degrees of freedom of a sum of such variances.

    >>> effective_count(np.ones(10))
    9.0
    """
    if not variances.any():
        return inf
    shares = variances / variances.max()
    count = float(shares.sum() ** 2 / (shares @ shares))
    # Where one term swamps the rest, its leverage has widened the error already.
    return max(count - 1, 2.0 if np.count_nonzero(shares) > 2 else 1.0)


def welch_degrees_of_freedom(study: Study, *means: Statistic) -> float | None:
    """Those of a contrast between plain means, going by each arm's own noise (Welch 1947).

    It needs arms that share no cluster. Otherwise this is None, for the usual rule to apply.
    """
    variances = np.array([covariance(mean, mean) for mean in means])
    if not variances.any() or np.all([mean.influence for mean in means], axis=0).any():
        return None
    counts = [degrees_of_freedom(study, mean.outcome_weights) for mean in means]
    return float(1 / np.sum((variances / variances.sum()) ** 2 / counts))
