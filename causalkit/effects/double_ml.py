"""Double machine learning: regress what the controls leave of y on what they leave of t."""

import numpy as np

from causalkit._columns import Frame
from causalkit._names import Names
from causalkit.effects.crossfit import SMALLEST_ARM, expected_outcome, expected_treatment
from causalkit.effects.estimate import Estimate, degrees_of_freedom, estimate_of
from causalkit.effects.gaps import with_gaps
from causalkit.effects.learners import Learner
from causalkit.effects.positivity import check_variation
from causalkit.effects.study import Label, has_two_values, read_study


def double_ml(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    learner: Learner = None,
    treatment_learner: Learner = None,
    treated: Label = None,
    drop_missing: bool = False,
    seed: int = 0,
) -> Estimate:
    """The slope b in y = b t + g(controls) + noise, for any g (Chernozhukov and others 2018).

    The treatment may be any number. Where effects differ, b averages them with more weight on
    rows whose treatment is hard to predict, so it is not the ATE. `learner` predicts the outcome
    and `treatment_learner` the treatment; both may be any scikit-learn learner.

    >>> import polars as pl
    >>> z, u, noise = np.random.default_rng(0).normal(size=(3, 2000))
    >>> data = pl.DataFrame({"z": z, "t": z**2 + u, "y": 2 * (z**2 + u) + 3 * z**2 + noise})
    >>> round(double_ml(data, "t", "y", "z").value, 1)
    2.0
    """
    study = read_study(
        data,
        treatment,
        outcome,
        adjust,
        treated=treated,
        drop_missing=drop_missing,
        binary=False,
        smallest_arm=SMALLEST_ARM,
    )
    expected = expected_treatment(study, treatment_learner, seed)
    check_variation(study, expected)
    if has_two_values(study.t):  # a smooth model can miss a sharp rule
        low, span = study.t.min(), np.ptp(study.t)
        check_variation(study, low + span * with_gaps(study, (expected - low) / span))
    t_left = study.t - expected
    y_left = study.y - expected_outcome(study, learner, seed)

    weights = t_left / (t_left @ t_left)
    slope = weights @ y_left
    std_error = float(np.linalg.norm(weights * (y_left - slope * t_left)))
    df = degrees_of_freedom(weights)
    return estimate_of(study, slope, std_error, "Variance-weighted effect", "double_ml", df)
