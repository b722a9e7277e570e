import numpy as np
import polars as pl
import pytest

from causalkit.dags import make_dag
from causalkit.validation import METHODS, check_dseparation_implications

both_methods = pytest.mark.parametrize("method", METHODS)


def normals(count, n, seed=0):
    return np.random.default_rng(seed).normal(size=(count, n))


def a_with_b(a, b, method="flexible", **given):
    """The result for the one claim of a graph in which everything `given` causes a and b."""
    names = list(given)
    edges = [(z, later) for i, z in enumerate(names) for later in [*names[i + 1 :], "a", "b"]]
    df, g = pl.DataFrame({"a": a, "b": b, **given}), make_dag(edges, nodes=["a", "b"])
    [result] = check_dseparation_implications(df, g, method=method)
    return result


def holds(a, b, method="flexible", **given):
    return a_with_b(a, b, method, **given)["implication_holds"]


def labels(values, *cuts):
    return np.digitize(values, cuts).astype(str)
