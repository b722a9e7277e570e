"""The rules for input, which all estimators share."""

import inspect
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from pytest import approx

from causalkit import effects
from causalkit.effects import Estimate, difference_in_means, g_formula, ipw, ols
from causalkit.effects._study import read_study
from tests.effects.helpers import ADJUSTING, CONTROLS, NEED_OVERLAP, SIMPLE, numbers, sample

DATA = sample()
t, row = pl.col("t"), pl.int_range(pl.len())
WORDS = t.replace_strict({0: "control", 1: "email"})


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (("t", "y", ["regoin"]), "no column 'regoin'; did you mean 'region'"),
        (("T", "y", []), "no column 'T'; did you mean 't'"),
        (("t", "t", []), "'t' is both treatment and outcome"),
        (("t", "y", ["a", "t"]), "'t' is the treatment"),
        (("t", "y", {"y"}), "'y' is the outcome"),
        (("t", "y", [{"a"}, {"b"}]), "pick one as in sets"),
        (("t", "y", DATA.select("a")), "takes column names"),
        ((["t"], "y", []), "treatment as one column name"),
        (("t", None, []), "outcome as one column name"),
        (("t", "region", []), "outcome 'region' holds labels"),
        (("region", "y", []), "'region' has 3 different values"),
    ],
)
@pytest.mark.parametrize("method", ADJUSTING)
def test_a_bad_question_names_the_culprit(method, question, message):
    with pytest.raises(ValueError, match=message):
        method(DATA, *question)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (DATA.filter(t == 1), "only one arm"),
        (DATA.with_columns(t=row == 0), "have 1 and 299 rows"),
        (DATA.with_columns(t=WORDS), "holds 'control' and 'email'; .* treated='email'"),
        (DATA.with_columns(y=3), "outcome 'y' is the same in every row"),
        (DATA.with_columns(a=pl.col("y") * 2), "'a' is a copy of the outcome"),
        (DATA.with_columns(a=t - pl.col("b")), "can be read off 'a' and 'b'"),
        (DATA.with_columns(a=pl.when(row > 2).then("a")), "'a' has 3"),
        (DATA.with_columns(y=1 / row), "'y' has 1"),
        (DATA.clear(), "no complete rows"),
    ],
)
@pytest.mark.parametrize("method", ADJUSTING)
def test_bad_data_name_the_culprit(method, data, message):
    with pytest.raises(ValueError, match=message):
        method(data, "t", "y", CONTROLS)


def test_one_name_is_not_its_letters():
    assert ols(DATA, "t", "y", "region") == ols(DATA, "t", "y", {"region"})


def test_the_plain_difference_does_not_ignore_controls():
    with pytest.raises(ValueError, match="adjusts for nothing"):
        difference_in_means(DATA, "t", "y", ["a"])


@pytest.mark.parametrize(
    ("column", "treated"),
    [
        (t == 1, None),
        (t == 0, False),
        (1 - t, 0),
        (t + 1, 2),
        (WORDS, "email"),
        (WORDS.cast(pl.Categorical), "email"),
        (t.cast(pl.String), None),
        (t.replace_strict({0: "b", 1: "a"}), "a"),
    ],
)
@pytest.mark.parametrize("method", SIMPLE)
def test_ways_to_mark_the_treated(method, column, treated):
    result = method(DATA.with_columns(t=column), "t", "y", "a", treated=treated)
    assert result == method(DATA, "t", "y", "a")


def test_a_pandas_category_of_numbers_is_matched_by_number():
    frame = DATA.with_columns(t + 1).to_pandas().astype({"t": "category"})
    assert ipw(frame, "t", "y", "a", treated=2) == ipw(DATA, "t", "y", "a")


@pytest.mark.parametrize("method", NEED_OVERLAP)
def test_arms_coded_one_and_two_are_not_guessed(method):
    with pytest.raises(ValueError, match="holds 1 and 2; say which"):
        method(DATA.with_columns(t + 1), "t", "y")


def test_a_label_that_is_not_there():
    with pytest.raises(ValueError, match="holds 'control' and 'email', not 'Email'"):
        ols(DATA.with_columns(t=WORDS), "t", "y", treated="Email")


@pytest.mark.parametrize("method", [*SIMPLE, effects.double_ml, effects.r_learner])
def test_rows_are_dropped_on_request_and_the_result_says_so(method):
    data = DATA.with_columns(a=pl.when(row > 2).then("a"), unused=None)
    result = method(data, "t", "y", "a", drop_missing=True)
    assert numbers(result) == approx(numbers(method(DATA[3:], "t", "y", "a")))
    assert "dropped 3 of 300 rows" in str(result)


def test_a_study_knows_which_rows_it_kept():
    data = DATA.with_columns(y=pl.when(row != 1).then("y"))
    assert read_study(data, "t", "y", drop_missing=True).rows[:3].tolist() == [0, 2, 3]


@pytest.mark.parametrize("method", [g_formula, ipw, effects.aipw, effects.overlap])
def test_an_unknown_estimand(method):
    with pytest.raises(ValueError, match="no estimand 'ATC'; choose 'ATE' or 'ATT'"):
        method(DATA, "t", "y", "a", estimand="ATC")


def test_more_controls_than_rows():
    wide = pl.DataFrame(np.random.default_rng(0).normal(size=(20, 30)))
    with pytest.raises(ValueError, match=r"20 rows are too few to adjust for .* and 25 more"):
        ols(wide, wide.columns[0], wide.columns[1], wide.columns[2:])


def test_a_category_with_thousands_of_levels_is_refused_before_it_is_expanded():
    data = sample(n=10_000).with_columns(shop=(row % 2500).cast(pl.String))
    with pytest.raises(ValueError, match=r"limit of 2,000 .* group the levels of 'shop'"):
        ols(data, "t", "y", "shop")


def test_of_a_total_and_its_terms_the_total_goes():
    data = DATA.with_columns(_total=pl.col("a") + pl.col("b"))
    features = read_study(data, "t", "y", ["_total", "a", "b"]).encoding.features
    assert sorted(feature.label for feature in features) == ["a", "b"]


def test_new_rows_are_encoded_as_the_old_ones_were():
    study = read_study(DATA, "t", "y", CONTROLS)
    west = DATA["region"].to_numpy() == "west"
    new = DATA.filter(west).select(reversed(CONTROLS)).to_pandas()
    assert study.encoding.matrix(new) == approx(study.x[west])
    assert study.encoding.matrix(DATA[:1]) == approx(study.x[:1])


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (
            DATA.with_columns(region=pl.lit("south")),
            "'region' holds 'south', which the model never",
        ),
        (DATA.with_columns(region=1), "'region' held the labels 'east', 'north' and 'west'"),
        (DATA.with_columns(a=pl.lit("high")), "'a' held numbers"),
        (DATA.drop("b"), "no column 'b'"),
    ],
)
def test_new_rows_that_the_model_cannot_read(new, message):
    with pytest.raises(ValueError, match=message):
        read_study(DATA, "t", "y", CONTROLS).encoding.matrix(new)


@pytest.mark.parametrize(
    ("value", "std_error", "shown"),
    [
        (1794.34, 671.0, "1,794 ("),
        (0.000123, 0.00002, "0.000123 ("),
        (2.0, 1e-16, "2.000 ("),
        (-1e-17, 0.1, "0.000 ("),
        (3e-20, 1e-20, "3e-20 ("),
    ],
)
def test_an_estimate_prints_the_digits_that_matter(value, std_error, shown):
    assert f": {shown}" in str(Estimate(value, std_error, value, value, "ATE", "ipw", 10))


def test_a_refusal_survives_being_sent_between_processes():
    error = pickle.loads(pickle.dumps(effects.OverlapError("No", supported=("ATT",))))
    assert (str(error), error.supported) == ("No.", ("ATT",))


def test_importing_loads_nothing_heavy():
    code = "import sys, causalkit.effects; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, check=True, text=True
    )
    heavy = {"matplotlib", "pandas", "scipy", "sklearn", "statsmodels"}
    assert heavy.isdisjoint(loaded.stdout.split())


@pytest.mark.parametrize("name", [name for name in effects.__all__ if name.islower()])
def test_help_explains_every_parameter(name):
    function = getattr(effects, name)
    section = inspect.getdoc(function).partition("Parameters\n----------\n")[2]
    heads = [line for line in section.splitlines() if not line.startswith(" ")]
    assert ", ".join(heads).split(", ") == list(inspect.signature(function).parameters)
