"""The plain contrast between the arms."""

from causalkit._columns import Frame
from causalkit._names import Label, Names, as_names
from causalkit.effects._inference import average, estimate, welch_degrees_of_freedom
from causalkit.effects._parameters import with_parameters
from causalkit.effects._study import read_study
from causalkit.effects.estimate import Estimate


@with_parameters
def difference_in_means(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    treated: Label = None,
    drop_missing: bool = False,
) -> Estimate:
    """The mean outcome of the treated less that of the untreated, with Welch's (1947) interval.

        mean1 = sum(t y) / sum(t)
        mean0 = sum((1 - t) y) / sum(1 - t)

    Their difference is the ATE if the treatment was randomised. Otherwise it is the ATT plus
    selection bias. It adjusts for nothing, so `adjust` must be empty.

    >>> import polars as pl
    >>> data = pl.DataFrame({"t": [0, 0, 0, 1, 1, 1], "y": [1, 2, 3, 4, 5, 6]})
    >>> difference_in_means(data, "t", "y")
    Unadjusted difference by difference_in_means: 3.000 (95% CI 0.733 to 5.267, SE 0.816, n = 6)
    """
    if as_names(adjust):
        raise ValueError("difference_in_means adjusts for nothing; use g_formula, ipw or aipw.")
    study = read_study(data, treatment, outcome, treated=treated, drop_missing=drop_missing)
    t, y = study.t, study.y

    mean1 = average(t * y, among=t, weights=t)
    mean0 = average((1 - t) * y, among=1 - t, weights=1 - t)

    df = welch_degrees_of_freedom(mean1, mean0)
    return estimate(study, mean1 - mean0, "Unadjusted difference", "difference_in_means", df)
