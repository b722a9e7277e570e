"""What the cross-fitted estimators share: folds, learners of one's own, cores and progress."""

import io
import pickle

import joblib
import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor, StackingRegressor
from sklearn.linear_model import (
    GammaRegressor,
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    Ridge,
)
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from causalkit import _progress as progress
from causalkit import effects
from causalkit.effects import _crossfit as crossfit
from causalkit.effects._study import read_study
from tests.effects.helpers import CATE, CONTROLS, CROSS_FITTED, assigned_by, numbers, sample


def test_no_row_is_predicted_by_a_model_that_saw_it():
    study = read_study(sample(), "t", "y", CONTROLS)
    by_heart = crossfit.CrossFit(study, KNeighborsRegressor(1), None, seed=0).outcome
    assert not np.isclose(by_heart, study.y).any()


@pytest.mark.parametrize("method", [effects.aipw, effects.r_learner])
def test_one_core_or_several_give_the_same_bits(method, monkeypatch):
    monkeypatch.setattr(crossfit, "WORTH_THE_CORES", 0)
    together = numbers(method(sample(), "t", "y", CONTROLS))
    with joblib.parallel_config("sequential"):
        assert numbers(method(sample(), "t", "y", CONTROLS)).tolist() == together.tolist()


@pytest.mark.parametrize("method", CROSS_FITTED)
def test_learners_of_ones_own_are_used_and_left_unfitted(method):
    line, logit = make_pipeline(StandardScaler(), LinearRegression()), LogisticRegression()
    data = sample(n=2000)
    result = method(data, "t", "y", CONTROLS, learner=line, treatment_learner=logit)
    mean = result.effects.mean() if method in CATE else result.value
    assert mean == pytest.approx(2, abs=0.2)
    assert not np.array_equal(numbers(result), numbers(method(data, "t", "y", CONTROLS)))
    assert not hasattr(logit, "coef_") and not hasattr(line[-1], "coef_")


def test_the_seed_reaches_a_learner_that_has_none():
    forests = {
        "learner": RandomForestRegressor(5, min_samples_leaf=20),
        "treatment_learner": RandomForestClassifier(5, min_samples_leaf=20),
    }
    first, again, other = (
        effects.double_ml(sample(), "t", "y", CONTROLS, seed=seed, **forests) for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("learner", [LinearRegression(), KNeighborsRegressor(200)], ids=str)
def test_the_effect_learner_may_take_weights_or_not(learner):
    data = sample(n=3000).with_columns(y=pl.col("y") + pl.col("t") * pl.col("b"))
    model = effects.r_learner(data, "t", "y", CONTROLS, effect_learner=learner)
    assert np.corrcoef(model.effects, data["b"])[0, 1] > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learner": LinearRegression}, "with the brackets"),
        ({"learner": "forest"}, "not a scikit-learn learner"),
        ({"learner": LogisticRegression()}, "pass a regressor"),
        ({"treatment_learner": LinearSVC()}, "gives no probabilities"),
        ({"seed": -1}, "try seed=0"),
    ],
)
def test_a_bad_learner_or_seed_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        effects.aipw(sample(), "t", "y", CONTROLS, **options)


@pytest.mark.parametrize("method", CATE)
def test_a_cate_model_survives_pickling(method):
    data = sample()
    model = method(data, "t", "y", CONTROLS)
    copy = pickle.loads(pickle.dumps(model))
    assert copy.predict(data) == pytest.approx(model.effects)
    assert copy.average_by("flag") == model.average_by("flag")


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_and_not_in_captured_output(terminal, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.delenv("CAUSALKIT_PROGRESS")
    effects.double_ml(sample(), "t", "y", CONTROLS)
    assert ("Modelling the outcome" in screen.getvalue()) if terminal else not screen.getvalue()


@pytest.mark.parametrize(
    "learner",
    [
        PoissonRegressor(alpha=1e-3),
        GammaRegressor(alpha=1e-3),
        TransformedTargetRegressor(LinearRegression(), func=np.log, inverse_func=np.exp),
        StackingRegressor([("line", LinearRegression()), ("near", KNeighborsRegressor())], cv=2),
        make_pipeline(
            make_column_transformer((OneHotEncoder(), ["region"]), ("passthrough", ["a", "flag"])),
            LinearRegression(),
        ),
    ],
    ids=["Poisson", "gamma", "log", "stacking", "by name"],
)
@pytest.mark.parametrize("method", [effects.aipw, effects.double_ml, effects.t_learner])
def test_learners_that_need_positive_targets_or_names(method, learner):
    data = sample(n=1000).with_columns(pl.col("y") + 6)
    result = method(data, "t", "y", CONTROLS, learner=learner)
    assert (result.predict(data).mean() if method in CATE else result.value) == approx(2, abs=0.25)


def test_a_search_gets_the_weights_and_not_copies_of_rows():
    data = sample(n=1000).with_columns(y=pl.col("y") + pl.col("t") * pl.col("b"))
    plain, searched = (
        effects.r_learner(data, "t", "y", CONTROLS, effect_learner=learner).effects
        for learner in (Ridge(2), GridSearchCV(Ridge(), {"alpha": [2]}))
    )
    assert searched == approx(plain)


def test_class_weights_do_not_shift_the_chances():
    data = assigned_by(lambda a, b: 1 / (1 + np.exp(3 - a)), n=4000)
    balanced = LogisticRegression(class_weight="balanced")
    found = effects.double_ml(data, "t", "y", "a", treatment_learner=balanced)
    assert found.value == approx(2, abs=2.5 * found.std_error) and found.std_error < 0.1
