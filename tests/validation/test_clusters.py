"""`cluster=`: rows that belong together count as one piece of evidence."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy import stats

from causalkit.dags import make_dag
from causalkit.validation import check_dseparation_implications as check
from tests.validation import worlds
from tests.validation.helpers import both_methods, normals
from tests.validation.worlds import copied, customers, rejection_rate

TRUE = {
    "ten rows": customers,
    "unequal": partial(customers, unequal=True),
    "constant conditions": partial(customers, constant="zw"),
    "all constant": partial(customers, constant="zwab", unequal=True),
    "copied": partial(copied, world=partial(worlds.fork, mechanism=worlds.linear)),
}


@pytest.fixture
def sample():
    return customers(np.random.default_rng(0), 60, unequal=True)


@both_methods
@pytest.mark.parametrize("clusters", [10, 60])
@pytest.mark.parametrize("name", TRUE)
def test_a_true_graph_is_seldom_rejected(name, clusters, method):
    # At a true rate of 5%, more than 8 of 60 happens three times in a thousand.
    assert rejection_rate(TRUE[name], clusters, 60, method) <= 8 / 60


def test_without_the_option_it_is_rejected_often():
    def unmarked(rng, clusters):
        df, g = TRUE["all constant"](rng, clusters)
        return df.drop("customer"), g

    assert rejection_rate(unmarked, 60, 20, "linear") > 0.3


@both_methods
def test_unrelated_columns_of_all_kinds_are_seldom_rejected(method):
    assert rejection_rate(worlds.unrelated_customers, 60, 60, method) <= 8 / 60


@pytest.mark.parametrize("constant", ["", "zw"])
def test_a_shared_jump_passes_the_second_look(constant):
    world = partial(customers, mechanism=worlds.slanted_jump, constant=constant)
    assert rejection_rate(world, 40, 30) <= 5 / 30  # as rare at 5% as 8 of 60


@both_methods
def test_a_missing_arrow_is_found(method):
    assert rejection_rate(partial(customers, slope=0.3), 100, 20, method) >= 0.9
    world = partial(copied, world=partial(worlds.missing_arrow, slope=0.4))
    assert rejection_rate(world, 400, 10, method) >= 0.9


def test_a_missing_arrow_outlasts_the_second_look_at_copied_rows():
    df, g = worlds.fork(np.random.default_rng(0), 500, worlds.slanted_jump, parents=2)
    df = df.with_row_index("customer").with_columns(b=pl.col("b") + 0.6 * pl.col("a"))
    [result] = check(pl.concat([df] * 20), g, cluster="customer")
    assert result["implication_holds"] is False


def test_the_linear_test_is_a_t_test_of_the_clusters_sums():
    a, noise = normals(2, 12)
    b = a + noise
    df = pl.concat([pl.DataFrame({"a": a, "b": b, "id": range(12)})] * 7)
    [result] = check(df, make_dag([], nodes=["a", "b"]), method="linear", cluster="id")
    products = (a - a.mean()) * (b - b.mean())
    # The variance is the larger of the products' own and the pooled one, less sampling noise.
    own = 12 * np.sum(products**2) / (12 * a.var() * 12 * b.var())
    r2 = np.corrcoef(a, b)[0, 1] ** 2 / max(min(own, 2 * (own - 0.3) - 1), 1)
    assert result["p_value"] == pytest.approx(2 * stats.t.sf(np.sqrt(10 * r2 / (1 - r2)), 10))


@both_methods
def test_more_copies_are_no_more_evidence(method):
    df, g = worlds.missing_arrow(np.random.default_rng(0), 300, slope=0.1)
    df = df.with_row_index("id")
    once, often = (check(pl.concat([df] * k), g, method=method, cluster="id") for k in (1, 20))
    for one, other in zip(once, often, strict=True):
        assert other["p_value"] == pytest.approx(one["p_value"], abs=0.03)


def test_a_table_fitted_in_parts_keeps_its_clusters():
    df, g = worlds.fork(np.random.default_rng(0), 1500, worlds.linear, parents=1)
    df = df.with_row_index("id").with_columns(b=pl.col("b") + 0.1 * pl.col("a"))
    [whole], [parts] = (check(pl.concat([df] * k), g, 1e-12, cluster="id") for k in (1, 20))
    assert np.log(parts["p_value"]) == pytest.approx(np.log(whole["p_value"]), abs=1.5)


@both_methods
def test_labels_may_be_text_or_numbers(sample, method):
    df, g = sample
    expected = check(df, g, method=method, cluster="customer")
    for label in pl.col("customer").cast(str), -0.5 * pl.col("customer"):
        assert (
            check(df.with_columns(id=label).to_pandas(), g, method=method, cluster="id") == expected
        )


@both_methods
def test_the_cluster_may_be_a_node(sample, method):
    df, g = sample
    df = df.with_columns(pl.col("customer").cast(str))
    g.add_edges_from(("customer", x) for x in "zwab")
    [result] = check(df, g, method=method, cluster="customer")
    assert "customer" in result["conditioning_set"]
    assert result["implication_holds"]

    [result] = check(df, make_dag([], nodes=["customer", "a"]), method=method, cluster="customer")
    assert result["verdict"] == "Not testable: each category of 'customer' is a single cluster"


@both_methods
@pytest.mark.parametrize("clusters", [1, 4])
def test_a_handful_of_clusters_is_too_few(sample, clusters, method):
    df, g = sample
    [result] = check(
        df.with_columns(id=pl.col("customer") % clusters), g, method=method, cluster="id"
    )
    assert result["verdict"] == "Not testable: there are too few clusters"


def test_missing_labels_follow_drop_missing(sample):
    df, g = sample
    df = df.with_columns(pl.col("customer").replace(3, None))
    with pytest.raises(ValueError, match=r"'customer' has \d+.*drop_missing"):
        check(df, g, cluster="customer")
    [dropped] = check(df, g, cluster="customer", drop_missing=True)
    [complete] = check(df.drop_nulls(), g, cluster="customer")
    assert (dropped["n"], dropped["p_value"]) == (complete["n"], complete["p_value"])


@pytest.mark.parametrize("cluster", ["custmer", ["customer", "z"]])
def test_the_cluster_must_be_one_column(sample, cluster):
    with pytest.raises(ValueError, match="customer"):
        check(*sample, cluster=cluster)
