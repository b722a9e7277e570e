"""Regression of the outcome on the treatment and the controls."""

from causalkit._columns import Frame
from causalkit._names import Label, Names
from causalkit.effects._inference import estimate
from causalkit.effects._parameters import with_parameters
from causalkit.effects._positivity import check_variation
from causalkit.effects._regression import slope
from causalkit.effects._study import read_study
from causalkit.effects.estimate import Estimate


@with_parameters
def ols(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    treated: Label = None,
    untreated: Label = None,
    cluster: str | None = None,
    weights: str | None = None,
    drop_missing: bool = False,
) -> Estimate:
    """The coefficient b of the treatment t in a linear regression that also holds the controls x.

        y = a + b t + c x + noise

    It is statsmodels' `ols("y ~ t + x").fit(cov_type="HC2")`, as the lessons run it by hand. The
    treatment may be any number. Where effects vary, b is not the ATE: it counts most the rows
    whose treatment is hardest to predict (Angrist 1998).

    >>> import polars as pl
    >>> data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 5 + [1] * 14 + [0]})
    >>> data = data.with_columns(y=3 * pl.col("z") + pl.col("t") * (1 + 4 * pl.col("z")))
    >>> round(ols(data, "t", "y", "z").value, 3)  # the effects are 1 and 5, so the ATE is 3
    2.059
    """
    study = read_study(
        data,
        treatment,
        outcome,
        adjust,
        treated=treated,
        untreated=untreated,
        cluster=cluster,
        weights=weights,
        drop_missing=drop_missing,
        dose_allowed=True,
    )
    y, t = study.y, study.t
    b = slope(study, y, regressor=t)  # the study brings x, and statsmodels fits a, b and c
    check_variation(study, b.regressor_left)
    return estimate(study, b, "Regression coefficient", "ols", b.df)
