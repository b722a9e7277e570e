"""The searches for separators, on graphs large enough for their shortcuts to matter."""

import random

import networkx as nx

from causalkit._graphs.bitsets import as_bits, members, minimum_cut
from causalkit.dags import is_valid_adjustment, make_dag, minimal_adjustment_sets, observed
from tests.graphs.helpers import minimal, subsets


def test_all_minimal_sets_of_a_grid_with_gaps():
    rng = random.Random(40)
    total = 0
    for _ in range(25):
        grid = [(str(a), str(b)) for a, b in nx.grid_2d_graph(3, 4).edges if rng.random() < 0.8]
        ends = [
            (str((row, column)), end) for row in range(3) for column, end in [(0, "T"), (3, "Y")]
        ]
        g = make_dag(grid + ends)
        for node in rng.sample(sorted(set(g) - {"T", "Y"}), 2):
            g.nodes[node]["latent"] = True
        sets = subsets(observed(g) - {"T", "Y"})
        expected = minimal([z for z in sets if is_valid_adjustment(g, "T", "Y", z)])
        assert minimal_adjustment_sets(g, "T", "Y") == expected
        total += len(expected)
    assert total > 150


def test_the_smallest_cut_is_as_small_as_networkx_finds():
    for seed in range(150):
        g = nx.random_regular_graph(4, 30, seed=seed)
        g.remove_edges_from([(0, 1), *random.Random(seed).sample(sorted(g.edges), 8)])
        neighbours = [as_bits(g[node]) for node in range(30)]
        size = nx.node_connectivity(g, 0, 1)
        cut = members(minimum_cut(neighbours, 0, 1, most=size))
        assert len(cut) == size
        assert not nx.has_path(nx.restricted_view(g, cut, []), 0, 1)
        assert minimum_cut(neighbours, 0, 1, most=size - 1) is None
