"""The plain contrast between the arms."""

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Names, as_names
from causalkit.effects.estimate import Estimate, estimate_of
from causalkit.effects.study import Label, read_study


def difference_in_means(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    treated: Label = None,
    drop_missing: bool = False,
) -> Estimate:
    """E[Y | T = 1] - E[Y | T = 0], with Welch's (1947) interval.

    This is the ATE if the treatment was randomised. Otherwise it is the ATT plus selection bias.

    >>> import polars as pl
    >>> data = pl.DataFrame({"t": [0, 0, 0, 1, 1, 1], "y": [1, 2, 3, 4, 5, 6]})
    >>> difference_in_means(data, "t", "y")
    Unadjusted difference by difference_in_means: 3.000 (95% CI 0.733 to 5.267, SE 0.816, n = 6)
    """
    if as_names(adjust):
        raise ValueError("difference_in_means adjusts for nothing; use g_formula, ipw or aipw.")
    study = read_study(data, treatment, outcome, treated=treated, drop_missing=drop_missing)
    arms = [study.y[study.t == 1], study.y[study.t == 0]]
    difference = arms[0].mean() - arms[1].mean()

    sizes = np.array([len(y) for y in arms])
    variances = np.array([y.var(ddof=1) for y in arms]) / sizes
    total = variances.sum()
    df = 1 / np.sum((variances / total) ** 2 / (sizes - 1)) if total else np.inf
    return estimate_of(
        study, difference, np.sqrt(total), "Unadjusted difference", "difference_in_means", df
    )
