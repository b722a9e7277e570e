"""The plain contrast between the arms."""

from causalkit._columns import Frame
from causalkit._names import Label, Names, as_names
from causalkit.effects._inference import average, compare, welch_degrees_of_freedom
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
    scale: str = "difference",
    treated: Label = None,
    untreated: Label = None,
    cluster: str | None = None,
    weights: str | None = None,
    drop_missing: bool = False,
) -> Estimate:
    """The mean outcome of the treated less that of the untreated, with Welch's (1947) interval.

        mean1 = sum(t1 y) / sum(t1)        t1 is 1 for the treated and 0 for the others
        mean0 = sum(t0 y) / sum(t0)        t0 is the same for the untreated

    Their difference is the ATE if the treatment was randomised. Otherwise it is the ATT plus
    selection bias. It adjusts for nothing, so `adjust` must be empty.

    >>> import polars as pl
    >>> data = pl.DataFrame({"t": [0, 0, 0, 1, 1, 1], "y": [1, 2, 3, 4, 5, 6]})
    >>> difference_in_means(data, "t", "y")
    Unadjusted difference by difference_in_means: 3.000 (95% CI 0.733 to 5.267, SE 0.816, n = 6)
    """
    if as_names(adjust):
        raise ValueError("difference_in_means adjusts for nothing; use g_formula, ipw or aipw.")
    study = read_study(
        data,
        treatment,
        outcome,
        treated=treated,
        untreated=untreated,
        cluster=cluster,
        weights=weights,
        drop_missing=drop_missing,
    )
    (t0, t1), y = study.arms[:2], study.y

    mean1 = average(study, t1 * y, among=t1, outcome_weights=t1)
    mean0 = average(study, t0 * y, among=t0, outcome_weights=t0)

    name = "Unadjusted difference" if scale == "difference" else "Unadjusted contrast"
    df = welch_degrees_of_freedom(study, mean1, mean0)
    return compare(study, mean1, mean0, scale, name, "difference_in_means", df)
