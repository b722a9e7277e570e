"""The adjustment formula: predict each row's outcome in both arms, and average the difference."""

import numpy as np

from causalkit._columns import Frame
from causalkit._encoding import independent_columns
from causalkit._errors import InputError
from causalkit._names import Label, Names
from causalkit.effects._inference import Statistic, average, compare
from causalkit.effects._inputs import is_binary
from causalkit.effects._parameters import with_parameters
from causalkit.effects._positivity import overlapping
from causalkit.effects._regression import combination, least_squares, logit, with_constant
from causalkit.effects._study import Study, read_study
from causalkit.effects.estimate import Estimate

EVENTS_PER_TERM = 5  # with fewer, a logit can split an arm's outcomes by luck


@with_parameters
def g_formula(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    estimand: str = "ATE",
    trim: float | None = None,
    scale: str = "difference",
    treated: Label = None,
    untreated: Label = None,
    cluster: str | None = None,
    weights: str | None = None,
    drop_missing: bool = False,
) -> Estimate:
    """The ATE or ATT from a linear regression in each arm (Robins 1986).

        mu1(x) = E[y | t = 1, x]        a line, fitted to the treated
        mu0(x) = E[y | t = 0, x]        a line, fitted to the untreated

        ATE = mean of mu1(x) - mean of mu0(x), over all rows
        ATT = mean of y      - mean of mu0(x), over the treated

    For a true/false outcome each line is a logit, unless the arm has too few events for one.

    >>> import polars as pl
    >>> data = pl.DataFrame({"z": [0] * 10 + [1] * 10, "t": [0] * 5 + [1] * 14 + [0]})
    >>> data = data.with_columns(y=3 * pl.col("z") + pl.col("t") * (1 + 4 * pl.col("z")))
    >>> [round(g_formula(data, "t", "y", "z", estimand=e).value, 3) for e in ("ATE", "ATT")]
    [3.0, 3.571]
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
    )
    study = overlapping(study, estimand, trim).with_all_dummies()
    (t0, t1), y = study.arms[:2], study.y

    if estimand == "ATE":
        everyone = np.ones(study.n)
        mean1 = _mean_of_mu(study, fitted_to=t1, among=everyone)
        mean0 = _mean_of_mu(study, fitted_to=t0, among=everyone)
    else:
        mean1 = average(study, t1 * y, among=t1, outcome_weights=t1)
        mean0 = _mean_of_mu(study, fitted_to=t0, among=t1)
    return compare(study, mean1, mean0, scale, estimand, "g_formula")


def _mean_of_mu(study: Study, fitted_to: np.ndarray, among: np.ndarray) -> Statistic:
    """Fit mu to the rows of one arm, predict every row, and average `among` the marked ones."""
    y, in_arm = study.y, study.weights * fitted_to  # the other rows get a weight of zero
    x, offset = _what_the_arm_can_learn(study, fitted_to == 1)

    events = min(fitted_to @ y, fitted_to @ (1 - y))
    if is_binary(y) and events >= EVENTS_PER_TERM * (1 + x.shape[1]):
        mu = logit(y == 1, x, in_arm)[1]
        steepness = mu * (1 - mu) + 1e-12  # how fast mu rises with the line under it
        line = least_squares((y - mu) / steepness, x, in_arm * steepness)  # a logit's last step
    else:
        line = least_squares(y - offset, x, in_arm)
        mu, steepness = line.fittedvalues + offset, np.ones(study.n)
    mean = average(study, mu * among, among, outcome_weights=np.zeros(study.n))

    # Chance enters twice: through which rows are averaged, and through the fitted line.
    shares = study.weights * among / (study.weights @ among)
    of_line = combination(study, line, point=(shares * steepness) @ with_constant(x))
    influence = mean.influence + of_line.influence
    return Statistic(mean.value, influence, of_line.outcome_weights / steepness)


def _what_the_arm_can_learn(study: Study, in_arm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The controls that vary within the arm, and an offset for the rest. Usually that is x and 0.

    An arm cannot learn about a rare label that it lacks. Such a column keeps its coefficient from
    a regression on both arms, which gives those few rows the common effect.
    """
    x, size = study.x, in_arm.sum()
    if size <= x.shape[1] + 1:
        raise InputError(
            f"The {'treated' if study.t[in_arm][0] else 'untreated'} arm of {study.treatment!r} "
            f"has only {size:,} rows for a line with {x.shape[1] + 1:,} terms",
            "use fewer controls, or ols.",
        )
    varies = independent_columns(x[in_arm] - x[in_arm].mean(axis=0))
    if varies.all():
        return x, np.zeros(study.n)
    on_both_arms = least_squares(study.y, np.column_stack([x, study.arms[1:].T]), study.weights)
    return x[:, varies], x[:, ~varies] @ on_both_arms.params[1 : 1 + len(varies)][~varies]
