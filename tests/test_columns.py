from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

from causalkit._columns import complete_rows, read_columns

each_library = pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame], ids=["pl", "pd"])


@each_library
def test_numbers_stay_numbers_and_labels_become_sorted_codes(frame):
    data = frame({"n": [3, 1, 2], "s": ["b", "a", "b"], "f": [True, False, True]})
    number, text, flag = read_columns(data, ["n", "s", "f"]).values()
    assert (number.values.tolist(), number.levels) == ([3, 1, 2], None)
    assert (text.values.tolist(), text.levels) == ([1, 0, 1], ("a", "b"))
    assert (flag.values.tolist(), flag.levels) == ([1, 0, 1], (False, True))


def test_a_pandas_category_of_numbers_is_a_category():
    data = pd.DataFrame({"c": pd.Categorical([5, 1, 5], categories=[9, 5, 1])}, index=[7, 7, 0])
    assert read_columns(data, "c")["c"].levels == ("1", "5")


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "int64[pyarrow]"])
def test_pandas_own_missing_value_is_a_gap(dtype):
    data = pd.DataFrame({"a": pd.array([1, None, 3], dtype=dtype)})
    assert read_columns(data, "a", drop_missing=True)["a"].values.tolist() == [1, 3]


@each_library
def test_gaps_are_counted_or_dropped_on_request(frame):
    data = frame(
        {"a": [1.0, np.nan, np.inf, 4.0], "b": [None, "x", "y", "z"], "unused": [None] * 4}
    )
    with pytest.raises(ValueError, match="'a' has 2, 'b' has 1"):
        read_columns(data, ["a", "b"])
    assert read_columns(data, ["a", "b"], drop_missing=True)["b"].levels == ("z",)
    assert complete_rows(data, "a").tolist() == [0, 3]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pl.DataFrame({"Age": [1]}), "no column 'age'; did you mean 'Age'"),
        (pd.DataFrame([[1, 2]], columns=["age", "age"]), "Several columns"),
        (pd.DataFrame({"age": [1, "two"]}), "mixes types"),
        (pl.DataFrame({"age": [date(2026, 1, 1)]}), "holds Date"),
        (pl.DataFrame({"age": [1]}).clear(), "no complete rows"),
        (pl.LazyFrame({"age": [1]}), "not LazyFrame"),
        ({"age": [1]}, "polars or pandas"),
    ],
)
def test_unusable_columns_are_named(data, message):
    with pytest.raises(ValueError, match=message):
        read_columns(data, "age")
