"""Regression of the outcome on the treatment and the controls."""

from causalkit._columns import Frame
from causalkit._names import Names
from causalkit.effects.estimate import Estimate, degrees_of_freedom, estimate_of
from causalkit.effects.linear import fit_slope, robust_error
from causalkit.effects.propensity import check_not_fixed
from causalkit.effects.study import Label, read_study


def ols(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    treated: Label = None,
    drop_missing: bool = False,
) -> Estimate:
    """The coefficient b in Y = a + b T + c Z, with HC2 errors (MacKinnon and White 1985).

    The treatment may be any number. Where effects vary, b is not the ATE: it counts most the rows
    whose treatment is hardest to predict (Angrist 1998).

    >>> import polars as pl
    >>> data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 5 + [1] * 14 + [0]})
    >>> data = data.with_columns(y=3 * pl.col("z") + pl.col("t") * (1 + 4 * pl.col("z")))
    >>> round(ols(data, "t", "y", "z").value, 3)  # the effects are 1 and 5, so the ATE is 3
    2.059
    """
    study = read_study(
        data, treatment, outcome, adjust, treated=treated, drop_missing=drop_missing, binary=False
    )
    check_not_fixed(study)
    slope = fit_slope(study.design, study.t, study.y)
    std_error = robust_error(slope.weights, slope.residuals, slope.leverage())
    df = min(degrees_of_freedom(slope.weights), slope.df)
    return estimate_of(study, slope.value, std_error, "Regression coefficient", "ols", df)
