"""From each row's influence on a number to that number's 95% interval.

An estimate misses its target by about the sum of one small term for each row: that row's
*influence* (Hampel 1974). The rows are independent, so their variances add up:

    standard error = sqrt(sum of influence^2)

So an estimator only has to give its value and the influence values. The rest is here.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from causalkit.effects._study import Study
from causalkit.effects.estimate import Estimate


@dataclass(frozen=True)
class Statistic:
    """A number computed from the rows, with what it takes to say how far off it may be.

    Statistics can be added, subtracted and divided, and their influence values follow.
    """

    value: float
    influence: np.ndarray  # one for each row
    weights: np.ndarray  # how much each row's outcome counts in the value

    def __add__(self, other: "Statistic") -> "Statistic":
        return Statistic(
            self.value + other.value, self.influence + other.influence, self.weights + other.weights
        )

    def __sub__(self, other: "Statistic") -> "Statistic":
        return Statistic(
            self.value - other.value, self.influence - other.influence, self.weights - other.weights
        )

    def __truediv__(self, other: "Statistic") -> "Statistic":
        """By the quotient rule, which statisticians call the delta method."""
        ratio = self.value / other.value
        influence = (self.influence - ratio * other.influence) / other.value
        return Statistic(ratio, influence, self.weights / other.value)


def average(values: np.ndarray, among: np.ndarray, weights: np.ndarray | float) -> Statistic:
    """The total of `values` for each row `among` those that are marked.

    That is their mean over the marked rows, if the values of the others are zero. `weights` says
    how much each row's outcome counts in its own value.

    >>> mean = average(np.array([1.0, 2, 6, 0]), among=np.array([1, 1, 1, 0]), weights=1)
    >>> mean.value, round(standard_error(mean), 3)
    (3.0, 1.528)
    """
    n = among.sum()
    value = float(values.sum() / n)
    influence = (values - value * among) / np.sqrt(n * (n - 1))  # n - 1, as in a sample variance
    return Statistic(value, influence, np.broadcast_to(weights / n, values.shape))


def covariance(a: Statistic, b: Statistic) -> float:
    """How two statistics of the same rows would vary together from sample to sample."""
    return float(a.influence @ b.influence)


def standard_error(statistic: Statistic) -> float:
    return covariance(statistic, statistic) ** 0.5


def estimate(
    study: Study, statistic: Statistic, estimand: str, method: str, df: float | None = None
) -> Estimate:
    """The statistic with its interval, from Student's t on `df` degrees of freedom.

    By default those come from how many rows carry the statistic.
    """
    value, std_error = statistic.value, standard_error(statistic)
    margin = critical_value(df or degrees_of_freedom(statistic.weights)) * std_error
    estimand += " in the trimmed population" if study.trimmed else ""
    return Estimate(
        value, std_error, value - margin, value + margin, estimand, method, study.n, study.notes
    )


def critical_value(df: float, alpha: float = 0.05) -> float:
    """How many standard errors a two-sided interval reaches: 1.96 in a large sample."""
    from scipy.special import stdtrit  # not at the top, to keep `import causalkit.effects` quick

    return float(stdtrit(df, 1 - alpha / 2))


def degrees_of_freedom(weights: np.ndarray) -> float:
    """How many rows, in effect, stand behind the standard error of sum(weights * outcome).

    This is Satterthwaite's approximation. With ten treated rows among thousands it is about ten,
    and the interval widens to match.

    >>> degrees_of_freedom(np.ones(10))
    9.0
    """
    if not weights.any():
        return inf
    shares = (weights / np.abs(weights).max()) ** 2
    return max(float(shares.sum() ** 2 / (shares @ shares)) - 1, 1.0)


def welch_degrees_of_freedom(*means: Statistic) -> float:
    """The same for a contrast of separate arms' means, going by each arm's own noise."""
    variances = np.array([covariance(mean, mean) for mean in means])
    if not variances.any():
        return inf
    shares = variances / variances.sum()
    return float(1 / np.sum(shares**2 / [degrees_of_freedom(mean.weights) for mean in means]))
