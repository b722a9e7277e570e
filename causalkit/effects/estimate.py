"""What every estimator of an average returns."""

from dataclasses import dataclass
from math import floor, inf, isfinite, log10

import numpy as np

from causalkit.effects.study import Study


@dataclass(frozen=True, repr=False)
class Estimate:
    """A number, its 95% interval, and what it is an estimate of. It prints as one line.

    `notes` says which rows were left out, if the caller asked for that.

    >>> Estimate(3.4405, 0.487, 2.486, 4.395, "ATE", "ipw", 1566)
    ATE by ipw: 3.441 (95% CI 2.486 to 4.395, SE 0.487, n = 1,566)
    """

    value: float
    std_error: float
    ci_low: float
    ci_high: float
    estimand: str
    method: str
    n: int
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        numbers = (self.value, self.ci_low, self.ci_high, self.std_error)
        value, low, high, error = (self.rounded(number) for number in numbers)
        details = f"95% CI {low} to {high}, SE {error}, n = {self.n:,}"
        return "; ".join([f"{self.estimand} by {self.method}: {value} ({details})", *self.notes])

    def rounded(self, number: float) -> str:
        """A number on this estimate's scale: three decimals, unless that is too few or too many."""
        exact_fit = self.std_error <= 1e-9 * abs(self.value)
        size = abs(self.value) if exact_fit else self.std_error
        digits = floor(log10(size)) if size > 0 and isfinite(size) else 0
        if not -9 < digits < 15:
            return f"{number:z.3g}"
        return f"{number:z,.{0 if digits >= 2 else max(3, 1 - digits)}f}"


def estimate_of(
    study: Study, value: float, std_error: float, estimand: str, method: str, df: float = inf
) -> Estimate:
    """The study's result, with an interval from Student's t on `df` degrees of freedom."""
    value, std_error = float(value), float(std_error)
    margin = critical_value(df) * std_error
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
