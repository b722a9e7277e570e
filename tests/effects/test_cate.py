"""`cate`, narrower questions for per-row effects, and judging a model with no truth at hand."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression, LogisticRegression

from causalkit.effects import cate, r_learner, t_learner
from tests.effects.helpers import assigned_by

BOTH = ["a", "b"]
t, a, b = pl.col("t"), pl.col("a"), pl.col("b")


def test_cate_leans_on_the_learner_that_suits_the_data():
    data = assigned_by(lambda a, b: 0.5)
    constant = data.with_columns(y=pl.col("y") + 3 * (2 * a).sin() * b)
    unrelated_arms = data.with_columns(y=t * 3 * a**2 + (1 - t) * 3 * b + pl.col("y") / 100)
    assert cate(constant, "t", "y", BOTH).weights["t_learner"] < 0.3
    model = cate(unrelated_arms, "t", "y", BOTH)
    assert sum(model.weights.values()) == approx(1) and "weighs t_learner" in str(model)
    truth = data.select(3 * a**2 - 3 * b + 0.02).to_numpy().ravel()
    alone = r_learner(unrelated_arms, "t", "y", BOTH)
    assert np.std(model.effects - truth) < np.std(alone.effects - truth) / 2


@pytest.mark.parametrize("narrower", [{"estimand": "ATT"}, {"trim": 0.05}], ids=str)
def test_a_row_without_counterparts_gets_no_effect(narrower):
    data = assigned_by(lambda a, b: np.where(a > 0.85, 0, 0.5), n=2000)
    model = r_learner(data.to_pandas(), "t", "y", BOTH, **narrower)
    inside, outside = model.predict(pl.DataFrame({"a": [0, 2], "b": [0, 0]}))
    assert inside == approx(2, abs=0.2) and np.isnan(outside)
    assert not np.isnan(model.predict(data.filter(t=1))).any()


def test_evaluate_finds_variation_that_is_there(tmp_path):
    data = assigned_by(lambda a, b: 0.5, n=2000).with_columns(y=pl.col("y") + t * b)
    found = t_learner(data, "t", "y", BOTH).evaluate()
    assert found.p_value < 0.001 and str(found).startswith("Effects vary")
    fifths = [0.6, 1.47, 2, 2.53, 3.4]  # 2 plus a normal's mean in each fifth
    assert found.calibration["observed"].to_list() == approx(fifths, abs=0.35)
    assert found.calibration["predicted"].to_list() == approx(fifths, abs=0.2)
    _, gain, at_random = found.gain.row(5)
    assert (gain, at_random) == approx((1.4, 1), abs=0.1)  # half of 2 + E[b | b > 0], and of 2
    found.plot(tmp_path / "gain.png")
    assert (tmp_path / "gain.png").stat().st_size > 1000


def test_evaluate_is_not_fooled_by_a_model_that_invents_variation():
    plain = {"learner": LinearRegression(), "treatment_learner": LinearRegression()}
    samples = (assigned_by(lambda a, b: 0.5, n=300, seed=seed) for seed in range(30))
    p_values = [t_learner(data, "t", "y", BOTH, **plain).evaluate().p_value for data in samples]
    assert np.sum(np.array(p_values) < 0.05) <= 4


def test_class_weights_do_not_shift_a_t_learners_chances():
    data = assigned_by(lambda a, b: 0.5, n=3000).with_columns(y=pl.col("y") > 2.5)
    balanced = LogisticRegression(class_weight="balanced")
    found = t_learner(data, "t", "y", "a", learner=balanced).effects.mean()
    assert found == approx(0.362 - 0.039, abs=0.04)  # P(N(2, 2) > 2.5) - P(N(0, 2) > 2.5)


def test_groups_need_two_clusters_and_for_the_att_some_treated_rows():
    data = assigned_by(lambda a, b: np.where(a > 0.85, 0, 0.5), n=2000)
    data = data.with_columns(high=a > 0.85, site=pl.int_range(2000) % 8)
    model = t_learner(data, "t", "y", BOTH, estimand="ATT", cluster="site")
    assert list(model.average_by("high")) == [False]
    with pytest.raises(ValueError, match="only one cluster"):
        model.average_by("site")
    with pytest.raises(ValueError, match="take those rows out"):
        model.predict(data.with_columns(a=None))
