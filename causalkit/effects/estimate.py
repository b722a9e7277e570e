"""What every estimator of an average returns."""

from dataclasses import dataclass, field
from math import floor, isfinite, log10


@dataclass(frozen=True, repr=False)
class Estimate:
    """A number, its 95% interval, and what it is an estimate of. It prints as one line.

    >>> Estimate(3.4405, 0.487, 2.486, 4.395, "ATE", "ipw", 1566)
    ATE by ipw: 3.441 (95% CI 2.486 to 4.395, SE 0.487, n = 1,566)

    Attributes
    ----------
    value, std_error
        The estimate and its standard error.
    ci_low, ci_high
        The ends of the 95% confidence interval.
    estimand, method
        What was estimated, and by which function.
    n, notes
        How many rows were used, and which were left out if the caller asked for that.
    means
        The adjusted mean outcome of the "treated" and of the "untreated". A slope has none.
    """

    value: float
    std_error: float
    ci_low: float
    ci_high: float
    estimand: str
    method: str
    n: int
    notes: tuple[str, ...] = ()
    means: dict[str, float] | None = field(default=None, hash=False)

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
