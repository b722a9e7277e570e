"""On random graphs with latent nodes, each fast algorithm agrees with its definition."""

from itertools import combinations

import networkx as nx

from causalkit import dags
from causalkit._graphs.separation import open_backdoor_path
from tests.graphs.helpers import (
    all_backdoor_paths,
    all_paths,
    blocks_all,
    minimal,
    random_questions,
    shuffled,
    some,
    subsets,
    valid_sets,
)
from tests.graphs.linear import linear_model


def test_backdoor_paths_are_the_simple_paths_that_enter_the_treatment():
    for g, t, y, _ in random_questions(300, seed=1, sizes=(5, 8, 11)):
        assert dags.backdoor_paths(g, t, y) == all_backdoor_paths(g, t, y)


def test_d_separated_means_every_path_is_blocked():
    for g, a, b, rng in random_questions(500, seed=2):
        xs = {a} | some(rng, set(g) - {b})
        z = some(rng, set(g) - xs - {b})
        paths = [path for x in xs for path in all_paths(g, x, b)]
        assert dags.d_separated(g, xs, b, z) == blocks_all(g, paths, z)
        assert dags.d_separated(g, b, xs, z) == blocks_all(g, paths, z)


def test_valid_means_no_descendant_and_every_backdoor_path_blocked():
    for g, t, y, _ in random_questions(200, seed=3):
        valid = valid_sets(g, t, y, among=g)
        for z in subsets(set(g) - {t, y}):
            assert dags.is_valid_adjustment(g, t, y, z) == (z in valid)


def test_the_open_path_is_the_first_backdoor_path_that_is_not_blocked():
    for g, t, y, rng in random_questions(500, seed=4, sizes=(6, 8)):
        z = some(rng, set(g) - {t, y})
        unblocked = (p for p in all_backdoor_paths(g, t, y) if not dags.path_is_blocked(g, p, z))
        assert open_backdoor_path(g, t, y, z) == next(unblocked, None)


def test_minimal_sets_are_the_valid_sets_with_no_valid_subset():
    for g, t, y, _ in random_questions(300, seed=5, sizes=(5, 7, 9)):
        valid = valid_sets(g, t, y)
        assert dags.minimal_adjustment_sets(g, t, y) == minimal(valid)
        assert dags.find_adjustment_set(g, t, y) in (minimal(valid) or [None])
        assert dags.optimal_adjustment_set(g, t, y) in (valid or [None])


def test_no_valid_set_is_more_precise_than_the_optimal_one():
    compared = 0
    for g, t, y, rng in random_questions(300, seed=6, latent=0):
        if nx.has_path(g, t, y):
            regress = linear_model(g, t, y, rng)
            best = dags.optimal_adjustment_set(g, t, y)
            on_the_way = nx.descendants(g, t) & (nx.ancestors(g, y) | {y})
            parents = {parent for node in on_the_way for parent in g.predecessors(node)}
            assert best == parents - nx.descendants(g, t) - {t}
            for z in valid_sets(g, t, y):
                bias, variance = regress(z)
                assert abs(bias) < 1e-8
                assert regress(best)[1] <= variance + 1e-8
                compared += 1
    assert compared > 500


def separators(g):
    """Each observed pair that can be separated, with all of its observed separators."""
    seen = dags.observed(g)
    found = {}
    for a, b in combinations(sorted(seen), 2):
        if not (g.has_edge(a, b) or g.has_edge(b, a)):
            found[a, b] = [z for z in subsets(seen - {a, b}) if dags.d_separated(g, a, b, z)]
    return {pair: sets for pair, sets in found.items() if sets}


def test_claims_cover_each_separable_pair_with_a_minimal_or_smallest_separator():
    for g, *_ in random_questions(120, seed=7, sizes=(5, 7, 9)):
        expected = separators(g)
        claims = dags.implied_independencies(g)
        assert [(a, b) for a, b, _ in claims] == list(expected)
        assert all(z in minimal(expected[a, b]) for a, b, z in claims)
        for most in range(5):
            smallest = {pair: sets[0] for pair, sets in expected.items() if len(sets[0]) <= most}
            claims = dags.implied_independencies(g, most)
            assert [(a, b) for a, b, _ in claims] == list(smallest)
            for a, b, z in claims:
                assert z in expected[a, b]
                assert z == smallest[a, b] if len(z) <= 1 else len(z) == len(smallest[a, b])


def test_instruments_are_exactly_the_nodes_that_meet_the_definition():
    conditional = 0
    for g, t, y, _ in random_questions(300, seed=8, sizes=(5, 7, 8)):
        cut = g.copy()
        cut.remove_edges_from(list(g.out_edges(t)))
        usable = dags.observed(g) - nx.descendants(g, t) - {t, y}
        found = dict(dags.instruments(g, t, y))
        assert list(found) == sorted(found) and found.keys() <= usable
        for z in usable:
            ancestors = (nx.ancestors(g, z) | nx.ancestors(g, y)) & usable - {z}
            working = [
                w
                for w in subsets(ancestors)
                if dags.d_separated(cut, z, y, w) and not dags.d_separated(g, z, t, w)
            ]
            assert found.get(z) in (minimal(working) or [None])
        conditional += any(found.values())
    assert conditional > 20


def test_backdoor_analysis_suggests_a_minimal_set_or_the_least_to_measure():
    helped = 0
    for g, t, y, rng in random_questions(300, seed=9):
        measured = some(rng, g)
        result = dags.backdoor_analysis(g, t, y, measured)
        valid = valid_sets(g, t, y, among=measured)
        assert result["identified"] == bool(valid)
        assert result["suggested_adjustment_set"] in ([sorted(z) for z in minimal(valid)] or [None])
        enough = [z - measured for z in valid_sets(g, t, y, among=g)]
        assert result["unmeasured_confounders"] in ([sorted(z) for z in minimal(enough)] or [[]])
        helped += bool(result["unmeasured_confounders"])
    assert helped > 20


def answers(g, t, y, z):
    return [
        dags.minimal_adjustment_sets(g, t, y),
        dags.implied_independencies(g),
        dags.implied_independencies(g, 3),
        dags.explain_adjustment(g, t, y, z),
        dags.classify_controls(g, t, y, z),
        dags.backdoor_analysis(g, t, y),
        dags.instruments(g, t, y),
        dags.optimal_adjustment_set(g, t, y),
        dags.to_dagitty(g),
    ]


def test_no_answer_changes_the_graph_or_depends_on_how_it_was_typed():
    for g, t, y, rng in random_questions(100, seed=10, sizes=(8, 12)):
        z = some(rng, set(g) - {t, y})
        before = g.copy(), set(z)
        assert answers(g, t, y, z) == answers(shuffled(g, rng), t, y, z)
        assert nx.utils.graphs_equal(g, before[0]) and z == before[1]


def test_a_view_of_a_graph_gets_the_answers_of_a_copy():
    for g, t, y, rng in random_questions(30, seed=11, sizes=(8,)):
        view = g.subgraph(set(g) - some(rng, set(g) - {t, y}))
        assert answers(view, t, y, []) == answers(view.copy(), t, y, [])
