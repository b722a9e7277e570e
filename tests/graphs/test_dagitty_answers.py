"""The answers of R's dagitty, on published, benchmark and random graphs.

`pytest tests/graphs -k sample` needs nothing but this repository.
"""

import pytest

from causalkit import dags


@pytest.fixture(scope="module", params=["sample", "published", "controls", "networks", "random"])
def questions(request, dagitty_cases):
    return [(case, *question(case)) for case in dagitty_cases(request.param)]


def question(case):
    g = dags.make_dag(case["edges"], case["latent"], nodes=case["nodes"])
    return g, case["treatment"], case["outcome"]


def test_minimal_adjustment_sets(questions):
    for case, g, t, y in questions:
        expected = sorted(map(sorted, case["minimal_adjustment_sets"]), key=lambda z: (len(z), z))
        assert list(map(sorted, dags.minimal_adjustment_sets(g, t, y))) == expected, case["name"]
        assert dags.find_adjustment_set(g, t, y) in (list(map(set, expected)) or [None])


def test_number_of_backdoor_paths(questions):
    for case, g, t, y in questions:
        if case["n_backdoor_paths"] is None:
            with pytest.raises(ValueError, match="more than 20,000 backdoor paths"):
                dags.backdoor_paths(g, t, y)
        else:
            assert len(dags.backdoor_paths(g, t, y)) == case["n_backdoor_paths"], case["name"]


def test_valid_and_invalid_sets(questions):
    for case, g, t, y in questions:
        for z in case["valid_sets"] + case["invalid_sets"]:
            valid = z in case["valid_sets"]
            assert dags.is_valid_adjustment(g, t, y, z) == valid, (case["name"], z)
            assert dags.explain_adjustment(g, t, y, z).valid == valid, (case["name"], z)


def test_d_separation(questions):
    for case, g, _, _ in questions:
        for x, y, z, separated in case["dsep"]:
            assert dags.d_separated(g, x, y, z) == separated, (case["name"], x, y, z)


def test_separable_pairs(questions):
    for case, g, _, _ in questions:
        claims = dags.implied_independencies(g)
        if "separable_pairs" in case:
            assert [[a, b] for a, b, _ in claims] == sorted(case["separable_pairs"]), case["name"]
        else:
            assert len(claims) == case["n_separable_pairs"], case["name"]
        for a, b, z in claims[:: 1 + len(claims) // 100]:
            assert dags.d_separated(g, a, b, z)
            assert not any(dags.d_separated(g, a, b, z - {node}) for node in z)


def test_good_and_bad_controls_get_the_verdicts_of_cinelli_forney_and_pearl(dagitty_cases):
    for case in dagitty_cases("controls"):
        control = dags.classify_controls(*question(case))["Z"]
        assert control.verdict == case["paper_verdict"], case["name"]
        assert control.valid == case["z_satisfies_backdoor"], case["name"]


def test_published_graphs_read_from_their_own_text(dagitty_cases):
    for case in dagitty_cases("published"):
        g, t, y = question(case)
        read = dags.from_dagitty(case["dagitty_text"])
        assert read.graph == {"treatment": t, "outcome": y}, case["name"]
        assert dags.minimal_adjustment_sets(read, t, y) == dags.minimal_adjustment_sets(g, t, y)
        assert (dags.observed(read), len(read.edges)) == (dags.observed(g), len(g.edges))


def test_texts_are_read_or_refused(dagitty_cases):
    for case in dagitty_cases("dagitty_text"):
        if "refuse" in case:
            with pytest.raises(ValueError, match=r"^Line \d"):
                dags.from_dagitty(case["text"])
            continue
        g, expect = dags.from_dagitty(case["text"]), case["expect"]
        fresh = set(g) - set(expect["nodes"])
        assert sorted(set(g) - fresh) == expect["nodes"], case["name"]
        assert sorted([a, b] for a, b in g.edges if a not in fresh) == expect["edges"]
        assert sorted(sorted(g[parent]) for parent in fresh) == expect["bidirected"]
        assert set(g) - dags.observed(g) == fresh | set(expect["latent"])
        roles = {"treatment": expect["exposure"], "outcome": expect["outcome"]}
        assert g.graph == {role: nodes[0] for role, nodes in roles.items() if len(nodes) == 1}
