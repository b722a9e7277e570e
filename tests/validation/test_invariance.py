"""How a table is written down changes no result."""

import networkx as nx
import numpy as np
import polars as pl
import pytest
from threadpoolctl import threadpool_limits

from causalkit._independence import covariance_measure
from causalkit.validation import check_dseparation_implications
from tests.validation import worlds
from tests.validation.helpers import both_methods

NUMBERS, TEXT = pl.selectors.numeric(), pl.selectors.string()
REWRITES = {
    "small units": lambda df: df.with_columns(NUMBERS * 1e-9),
    "large units": lambda df: df.with_columns(NUMBERS * 3.7e12),
    "origin": lambda df: df.with_columns(NUMBERS + 1e5),
    "column order": lambda df: df.select(df.columns[::-1]),
    "row order": lambda df: df.reverse(),
    "category names": lambda df: df.with_columns(TEXT.replace({"w": "zz", "y": "a"})),
    "category order": lambda df: df.with_columns(TEXT.cast(pl.Enum(list("zxwy")))),
    "flags turned over": lambda df: df.with_columns(~pl.selectors.boolean()),
    "pandas": lambda df: df.to_pandas().set_axis(range(len(df), 0, -1)),
}


def numbers(df, g, method):
    results = check_dseparation_implications(df, g, method=method)
    return [result[key] for result in results for key in ("p_value", "correlation", "strength")]


def sample(seed):
    """A mixed table, and a graph with an arrow missing, so that second looks are taken too."""
    kinds = [*worlds.PROMISED, worlds.jumps, worlds.categories, worlds.flags]
    df, g = worlds.random_graph(np.random.default_rng(seed), 400, kinds, nodes=7)
    g.remove_edges_from(list(g.edges)[:1])
    return df, g


@both_methods
@pytest.mark.parametrize("seed", range(6))
def test_results_survive_a_rewrite(method, seed):
    df, g = sample(seed)
    expected = pytest.approx(numbers(df, g, method), abs=1e-5)
    for name, rewrite in REWRITES.items():
        assert numbers(rewrite(df), g, method) == expected, name


@both_methods
def test_the_names_of_the_nodes_change_nothing(method):
    df, g = worlds.fork(np.random.default_rng(0), 400, worlds.slanted_jump, parents=3)
    names = {"z0": "z9", "a": "c"}
    renamed = numbers(df.rename(names), nx.relabel_nodes(g, names), method)
    assert renamed == pytest.approx(numbers(df, g, method), abs=1e-5)


@both_methods
def test_the_number_of_threads_changes_no_digit(method):
    df, g = worlds.fork(np.random.default_rng(0), 3000, worlds.three_way_products, parents=4)
    with threadpool_limits(1):
        expected = numbers(df, g, method)
    with threadpool_limits(4):
        assert numbers(df, g, method) == expected


def test_sharing_work_between_claims_changes_nothing(monkeypatch):
    df, g = sample(0)
    expected = pytest.approx(numbers(df, g, "flexible"), abs=1e-6)
    monkeypatch.setattr(covariance_measure, "MOST_NUMBERS", 1200)
    assert numbers(df, g, "flexible") == expected
