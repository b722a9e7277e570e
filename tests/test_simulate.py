import numpy as np
import pytest

from causalkit.dags import make_dag
from causalkit.data import simulate_dag

EDGES = [("u", "t"), ("u", "y"), ("z", "t"), ("t", "y")]


def test_a_regression_on_the_parents_finds_the_effects():
    effects = {("t", "y"): -2, ("u", "y"): 0}
    data = simulate_dag(make_dag(EDGES), 50_000, seed=1, effects=effects)
    slopes, squares, *_ = np.linalg.lstsq(data.select("t", "u", "z"), data["y"])
    assert slopes == pytest.approx([-2, 0, 0], abs=0.03)
    assert squares / data.height == pytest.approx(1, abs=0.03)


def test_latent_nodes_act_but_get_no_column():
    hidden = simulate_dag(make_dag(EDGES, latent="u"), 20, seed=1)
    assert hidden.equals(simulate_dag(make_dag(EDGES), 20, seed=1).drop("u"))


def test_the_seed_decides_the_data_and_the_order_of_arrows_does_not():
    data = simulate_dag(make_dag(EDGES), 20, seed=1)
    assert data.equals(simulate_dag(make_dag(EDGES[::-1]), 20, seed=1))
    assert not data.equals(simulate_dag(make_dag(EDGES), 20, seed=2))


def test_a_long_chain_stays_on_one_scale():
    chain = make_dag([(f"v{i}", f"v{i + 1}") for i in range(3000)])
    assert simulate_dag(chain, 100, seed=1).to_numpy().std(axis=0).max() < 3


@pytest.mark.parametrize(
    ("n", "effects", "message"),
    [
        (0, None, "whole number"),
        (2.5, None, "whole number"),
        (9, {("t", "yy"): 1}, r"did you mean \('t', 'y'\)"),
        (9, {("y", "t"): 1}, "no arrow"),
        (9, {("t", "y"): float("nan")}, "finite number"),
    ],
)
def test_bad_requests_are_named(n, effects, message):
    with pytest.raises(ValueError, match=message):
        simulate_dag(make_dag(EDGES), n, seed=1, effects=effects)


def test_a_cycle_added_later_is_refused():
    g = make_dag(EDGES)
    g.add_edge("y", "z")
    with pytest.raises(ValueError, match="cycle"):
        simulate_dag(g, 9, seed=1)
