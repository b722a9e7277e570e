"""What comes back, and what is refused."""

import json

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.multitest import multipletests

from causalkit.dags import implied_independencies, make_dag
from causalkit.data import simulate_dag
from causalkit.validation import check_dseparation_implications, holm
from tests.validation.helpers import a_with_b, both_methods, holds, labels, normals

CHAIN = make_dag([("a", "b"), ("b", "c"), ("c", "d")])
DATA = simulate_dag(CHAIN, 400, seed=0)


@both_methods
def test_each_claim_gets_a_dict_of_plain_values(method):
    results = check_dseparation_implications(DATA, CHAIN, np.float64(0.05), method=method)
    claims = [(r["u"], r["v"], r["conditioning_set"]) for r in results]
    assert claims == [(a, b, sorted(z)) for a, b, z in implied_independencies(CHAIN)]
    assert json.loads(json.dumps(results)) == results
    for result in results:
        assert result["implication_holds"] is True
        assert result["verdict"] == "Consistent with the DAG"
        assert result["n"] == 400
        numbers = ("correlation", "strength", "p_value", "p_adjusted")
        assert {type(result[key]) for key in numbers} == {float}


def test_holm_agrees_with_statsmodels():
    p_values = np.random.default_rng(0).uniform(size=40).round(2) ** 3
    assert holm(p_values.tolist()) == pytest.approx(multipletests(p_values, method="holm")[1])


@both_methods
def test_the_adjusted_p_value_decides(method):
    results = check_dseparation_implications(DATA, CHAIN, method=method)
    worst = min(results, key=lambda result: result["p_value"])
    between = (worst["p_value"] + worst["p_adjusted"]) / 2
    results = check_dseparation_implications(DATA, CHAIN, between, method=method)
    assert all(result["implication_holds"] for result in results)


@both_methods
def test_an_untestable_claim_is_left_out_of_the_correction(method):
    a, b = normals(2, 200)
    df = pl.DataFrame({"a": a, "b": b, "c": np.full(200, 0.1)})
    tested, *others = check_dseparation_implications(
        df, make_dag([], nodes=df.columns), method=method
    )
    assert tested["p_adjusted"] == tested["p_value"]
    for other in others:
        assert other["verdict"] == "Not testable: 'c' is constant"
        assert other["implication_holds"] is other["p_value"] is other["p_adjusted"] is None
        assert other["strength"] is other["correlation"] is None


@both_methods
def test_a_determined_column_is_not_testable(method):
    z, w, noise = normals(3, 500)
    reason = "Not testable: 'a' is determined by the conditioning set"
    assert a_with_b(2 * z + 1, z + noise, method, z=z)["verdict"] == reason
    assert a_with_b(z**3 - w, z + noise, method, z=z**3, w=w)["verdict"] == reason
    assert a_with_b((2 * z + 1).astype("f4"), z + noise, method, z=z)["verdict"] == reason
    assert a_with_b(z > 0, z + noise, method, z=labels(z, -1, 0, 1))["verdict"] == reason
    assert holds(z + noise, 2 * z + 1, method, z=z) is None


def test_a_column_determined_by_a_curve_or_a_threshold_is_no_violation():
    [z] = normals(1, 2000)
    assert holds(np.exp(z), np.sin(z), z=z) is None
    assert holds(z > 0.5, 3.0 * (z > 0.5), z=z) is None


@both_methods
def test_constant_and_repeated_conditions_change_nothing(method):
    z, a, b = normals(3, 500)
    plain = a_with_b(z + a, z + b, method, z=z)["p_value"]
    assert a_with_b(z + a, z + b, method, z=z, k=np.ones(500))["p_value"] == pytest.approx(plain)
    assert a_with_b(z + a, z + b, method, z=z, k=2 * z)["p_value"] == pytest.approx(plain, abs=0.1)


@both_methods
@pytest.mark.parametrize("n", [1, 2, 3])
def test_a_few_rows_are_not_testable(method, n):
    z, a, b = normals(3, n)
    assert holds(a, b, method, z=z) is None
    assert holds(a > 0, b, method, z=z) is None


@both_methods
def test_a_column_of_identifiers_is_not_testable(method):
    a, b = normals(2, 300)
    names = np.arange(300).astype(str)
    assert holds(names, b, method) is None
    assert holds(a, b, method, z=names) is None


@both_methods
def test_correlation_is_linear_and_partial_and_none_for_a_category(method):
    z, a, b = normals(3, 5000)
    assert a_with_b(z + a, z - a + b, method, z=z)["correlation"] == pytest.approx(-0.71, abs=0.02)
    assert a_with_b(labels(a, 0, 1), b, method)["correlation"] is None
    assert a_with_b(a > 0, b, method)["correlation"] is None


def test_strength_ranks_curved_and_categorical_violations():
    a, noise = normals(2, 3000)
    for shape in (lambda x: x, lambda x: labels(x, -0.5, 0.5)):
        sizes = [a_with_b(a, shape(k * (a**2 - 1) + noise))["strength"] for k in (0, 0.2, 0.5, 2)]
        assert 0 < sizes[0] < 0.07 < sizes[1] < sizes[2] < sizes[3] < 1
    assert a_with_b(a, a)["strength"] == pytest.approx(1)


@both_methods
def test_a_graph_with_no_claim_gives_an_empty_list(method):
    assert check_dseparation_implications(DATA, make_dag([("a", "b")]), method=method) == []
    hidden = make_dag([("u", "a"), ("u", "b")], latent="u")
    assert check_dseparation_implications(DATA, hidden, method=method) == []


def test_a_node_with_no_column_is_an_error_that_names_both():
    with pytest.raises(ValueError, match=r"'age'.*'Age'"):
        check_dseparation_implications(DATA.rename({"a": "Age"}), make_dag([("age", "b")]))


@pytest.mark.parametrize("gap", [None, float("nan"), float("inf")])
def test_a_missing_value_is_an_error_unless_its_row_may_go(gap):
    df = DATA.with_columns(c=pl.Series([gap, *DATA["c"][1:]], dtype=pl.Float64), unused=None)
    with pytest.raises(ValueError, match="'c' has 1"):
        check_dseparation_implications(df, CHAIN)
    dropped = check_dseparation_implications(df, CHAIN, drop_missing=True)
    complete = check_dseparation_implications(DATA[1:], CHAIN)
    assert [r["p_value"] for r in dropped] == pytest.approx([r["p_value"] for r in complete])
    assert dropped[0]["n"] == 399
    assert dropped[0]["verdict"].endswith("(incomplete rows left out: 1)")


@pytest.mark.parametrize("alpha", [0, 1, 5, -0.1, float("nan"), "0.05", None])
def test_alpha_must_be_a_probability(alpha):
    with pytest.raises(ValueError, match="alpha must lie between 0 and 1"):
        check_dseparation_implications(DATA, CHAIN, alpha)


def test_a_mistyped_method_or_swapped_arguments_are_refused():
    with pytest.raises(ValueError, match="did you mean 'linear'"):
        check_dseparation_implications(DATA, CHAIN, method="Linear")
    with pytest.raises(ValueError, match="DiGraph"):
        check_dseparation_implications(CHAIN, DATA)
