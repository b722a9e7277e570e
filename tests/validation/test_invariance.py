"""How a table is written down changes no result."""

import numpy as np
import polars as pl
import pytest

from causalkit._independence import flexible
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


def test_sharing_work_between_claims_changes_nothing(monkeypatch):
    df, g = sample(0)
    expected = pytest.approx(numbers(df, g, "flexible"), abs=1e-6)
    monkeypatch.setattr(flexible, "BATCH", 1)
    monkeypatch.setattr(flexible, "SHELF", 1500)
    assert numbers(df, g, "flexible") == expected
