"""The default learner finds each kind of shape untuned, and is a scikit-learn estimator."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.utils.estimator_checks import parametrize_with_checks

from causalkit.learner import AutoClassifier, AutoRegressor
from causalkit.learner.scaling import find_scaling

SHAPES = {
    "line": lambda x: 2 * x[0] - x[1],
    "curve": lambda x: 2 * np.sin(2 * x[0]) + x[1] ** 2,
    "product": lambda x: 2 * x[0] * x[1],
    "step": lambda x: 3.0 * (x[0] > 0.3),
    "corner": lambda x: 4.0 * (x[0] > 0) * (x[1] < 0.5),
    "hinge of a sum": lambda x: 2 * np.maximum(x[0] + x[1] + x[2], 0),
}


def unexplained(model, shape, rows=2000, columns=5, seed=0):
    """The share of the shape's variance that a fit to noisy rows misses, on new rows."""
    rng = np.random.default_rng(seed)
    x, new = rng.normal(size=(2, columns, rows))
    model.fit(x.T, shape(x) + rng.normal(size=rows))
    return np.mean((model.predict(new.T) - shape(new)) ** 2) / shape(new).var()


@pytest.mark.parametrize("thorough", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_learnt(shape, thorough):
    assert unexplained(AutoRegressor(thorough), SHAPES[shape]) < 0.05


def test_a_hundred_rows_of_one_column():
    assert unexplained(AutoRegressor(), lambda x: 2 * x[0] ** 2, rows=100, columns=1) < 0.1


def test_a_curve_among_five_hundred_columns():
    assert unexplained(AutoRegressor(), SHAPES["curve"], rows=2500, columns=500) < 0.1


def test_many_rows_are_searched_in_a_sample_and_fitted_in_full():
    assert unexplained(AutoRegressor(), SHAPES["product"], rows=60_000, columns=3) < 0.001


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_not_taken_for_a_shape(seed):
    x, y = np.split(np.random.default_rng(seed).normal(size=(1000, 9)), [8], axis=1)
    assert AutoRegressor(thorough=True).fit(x, y.ravel()).predict(x).std() < 0.1


def test_a_faint_constant_is_not_shrunk_towards_zero():
    x, noise = np.split(np.random.default_rng(0).normal(size=(600, 4)), [3], axis=1)
    y = 0.05 + noise.ravel() - noise.mean()  # about one standard error from zero
    assert AutoRegressor(thorough=True).fit(x, y).predict(x).mean() == pytest.approx(0.05)


@pytest.mark.parametrize("thorough", [False, True])
def test_columns_that_do_not_vary_give_the_mean(thorough):
    model = AutoRegressor(thorough).fit(np.ones((10, 2)), np.arange(10))
    assert model.predict([[1, 5]]) == pytest.approx([4.5])


def test_one_wild_row_does_not_bend_the_fit():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 2))
    y = x[:, 0] + rng.normal(size=1000)
    x[0, 0] = 1e6
    predicted = AutoRegressor().fit(x, y).predict([[-1, 0], [1, 0]])
    assert predicted == pytest.approx([-1, 1], abs=0.2)


def test_rows_of_no_weight_are_ignored():
    x = np.linspace(-1, 1, 400)[:, None]
    used = np.arange(400) % 2
    model = AutoRegressor().fit(x, np.where(used, x[:, 0], 100), sample_weight=used)
    assert model.predict([[0.5]]) == pytest.approx([0.5], abs=1e-3)


def test_chances_follow_a_curved_logit():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4000, 4))
    chance = expit(x[:, 0] ** 2 - 1 + x[:, 1] * x[:, 2])
    found = AutoClassifier().fit(x, rng.random(4000) < chance).predict_proba(x)[:, 1]
    assert np.mean(abs(found - chance)) < 0.03


@pytest.mark.parametrize("seed", range(10))
def test_the_flag_of_a_categorys_last_level_has_exactly_two_values(seed):
    """A third, from rounding, would earn it a curve on some processors and not on others."""
    level = np.random.default_rng(seed).integers(5, size=300)
    flags = np.eye(5)[level, 1:]
    z = find_scaling(flags)(flags)
    assert len(np.unique(z[-1])) == 2
    assert z[-1] == pytest.approx(-z[:-1].sum(axis=0))


def known_differences(estimator):
    why = "a weight is a precision, not a count of rows"
    return {"check_sample_weight_equivalence_on_dense_data": why}


@parametrize_with_checks(
    [AutoRegressor(), AutoClassifier()], expected_failed_checks=known_differences
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)
