"""A quick run of `benchmarks.coverage`, with limits that allow for the fewer runs."""

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.linear_model import LinearRegression, LogisticRegression

from causalkit import effects
from tests.effects.helpers import CATE
from tests.effects.worlds import CLASSIC, CONTROLS, GROUPS, World, coverage, draw, truths

PLAIN = {"learner": LinearRegression(), "treatment_learner": LogisticRegression()}


@pytest.mark.parametrize("case", CLASSIC, ids=lambda case: case.name)
def test_intervals_cover_with_unequal_variances(case):
    covered, refused = coverage(case, runs=50, unequal=True, population=100_000)
    assert refused <= 3
    assert min(covered.values()) >= binom.ppf(0.001, 50, 0.95) / 50


def test_cross_fitted_errors_are_the_size_that_their_intervals_claim():
    """Plain learners keep this quick; the benchmark runs the default one."""
    world = World(unequal=True)
    truth, errors = truths(world, 100_000), []
    for seed in range(30):
        question = (draw(world, seed), "t", "y", CONTROLS)
        results = {
            "ATE": effects.aipw(*question, **PLAIN),
            "ATT": effects.aipw(*question, estimand="ATT", **PLAIN),
            "weighted": effects.double_ml(*question, **PLAIN),
            **effects.t_learner(*question, **PLAIN).average_by("group"),
        }
        errors.append([(r.value - truth[name]) / r.std_error for name, r in results.items()])
    size = np.sqrt(np.mean(np.square(errors), axis=0))
    assert np.all((size > 0.6) & (size < 1.45))  # chi's 0.1% and 99.9% points for 30 runs


def test_the_cate_models_share_their_group_averages():
    data = draw(World(), seed=0)
    first, *others = (m(data, "t", "y", CONTROLS, **PLAIN).average_by("group") for m in CATE)
    assert list(first) == GROUPS and others == [first, first]
