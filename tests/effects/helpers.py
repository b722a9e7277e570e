"""Small studies, and the estimators in groups."""

import numpy as np
import polars as pl

from causalkit import effects

SIMPLE = [effects.ols, effects.g_formula, effects.ipw]
CATE = [effects.t_learner, effects.dr_learner, effects.r_learner]
CROSS_FITTED = [effects.aipw, effects.double_ml, *CATE]
ADJUSTING = SIMPLE + CROSS_FITTED
NEED_OVERLAP = [effects.g_formula, effects.ipw, effects.aipw, *CATE]

CONTROLS = ["a", "b", "flag", "region"]


def sample(seed=0, n=300):
    """Confounded data with a constant effect of 2, and an instrument `offer`."""
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, n))
    flag, offer = rng.random((2, n)) < 0.4
    region = rng.choice(["east", "north", "west"], n)
    t = (rng.random(n) < 1 / (1 + np.exp(0.8 - 0.5 * a - 0.4 * flag - 1.5 * offer))).astype(int)
    y = 2 * t + a + 0.5 * b + flag + (region == "north") + noise
    columns = {"a": a, "b": b, "flag": flag, "region": region, "offer": offer}
    return pl.DataFrame(columns | {"t": t, "y": y})


def assigned_by(chance, n=1000, seed=0):
    """Data in which `chance(a, b)` is the propensity score and the effect is 2."""
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, n))
    t = (rng.random(n) < chance(a, b)).astype(int)
    return pl.DataFrame({"a": a, "b": b, "t": t, "y": 2 * t + a + noise})


def numbers(result):
    """Everything numeric in a result, as one array."""
    if isinstance(result, effects.CateModel):
        return result.effects
    if isinstance(result, effects.Overlap):
        return np.append(result.propensity, list(result.effective_sample_size.values()))
    if isinstance(result, effects.Sensitivity):
        return np.append(numbers(result.estimate), result.robustness_value)
    return np.array([result.value, result.std_error, result.ci_low, result.ci_high])
