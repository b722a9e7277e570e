"""Bad input gets a ValueError that names the culprit; loose input means what it seems to."""

import networkx as nx
import pytest

from causalkit import dags
from tests.graphs.helpers import dag

SHOP = "age>email age>post_orders email>post_orders"
WITH_Z = [dags.is_valid_adjustment, dags.explain_adjustment, dags.classify_controls]
WITHOUT_Z = [
    dags.minimal_adjustment_sets,
    dags.find_adjustment_set,
    dags.optimal_adjustment_set,
    dags.instruments,
    dags.backdoor_analysis,
]


def ask(function, g, treatment, outcome):
    return function(g, treatment, outcome, *([[]] if function in WITH_Z else []))


@pytest.mark.parametrize("function", [*WITH_Z, *WITHOUT_Z, dags.backdoor_paths])
def test_a_bad_question_is_refused(function):
    g = dag(SHOP)
    with pytest.raises(ValueError, match="did you mean 'post_orders'"):
        ask(function, g, "email", "post_order")
    with pytest.raises(ValueError, match="both treatment and outcome"):
        ask(function, g, "email", "email")
    with pytest.raises(ValueError, match="treatment must be one node"):
        ask(function, g, ["email"], "post_orders")
    with pytest.raises(ValueError, match="DiGraph, not a Graph"):
        ask(function, g.to_undirected(), "email", "post_orders")
    g.add_edge("post_orders", "email")
    with pytest.raises(ValueError, match="cycle, email -> post_orders -> email"):
        ask(function, g, "email", "post_orders")


@pytest.mark.parametrize("function", [*WITH_Z, *WITHOUT_Z])
@pytest.mark.parametrize("latent", ["email", "post_orders"])
def test_a_latent_treatment_or_outcome_has_no_adjustment_set(function, latent):
    with pytest.raises(ValueError, match=f"'{latent}' is latent"):
        ask(function, dag(SHOP, latent), "email", "post_orders")


@pytest.mark.parametrize("function", [*WITH_Z, *WITHOUT_Z, dags.backdoor_paths, dags.d_separated])
def test_a_cycle_far_from_the_question_is_found_too(function):
    g = dag(SHOP)
    g.add_edges_from([("x", "y"), ("y", "x")])
    with pytest.raises(ValueError, match="cycle, x -> y -> x"):
        ask(function, g, "email", "post_orders")


@pytest.mark.parametrize("function", WITH_Z)
@pytest.mark.parametrize(
    ("z", "message"),
    [
        ({"agee"}, "did you mean 'age'"),
        (["post_order"], "did you mean 'post_orders'"),
        ({"email"}, "treatment 'email' cannot be adjusted for"),
        ("post_orders", "outcome 'post_orders' cannot be adjusted for"),
        ([{"age"}], "pick one"),
    ],
)
def test_a_bad_z_is_refused(function, z, message):
    with pytest.raises(ValueError, match=message):
        function(dag(SHOP), "email", "post_orders", z)


def test_a_single_name_is_that_name_and_not_its_letters():
    g = dag(SHOP)
    assert dags.is_valid_adjustment(g, "email", "post_orders", "age")
    assert dags.path_is_blocked(g, ["email", "age", "post_orders"], "age")
    assert dags.backdoor_analysis(g, "email", "post_orders", measured="age")["identified"]
    assert dags.observed(dag(SHOP, latent="age", nodes="city")) == {"email", "post_orders", "city"}
    assert list(dags.build_dag({"age": "email"}).edges) == [("age", "email")]


def test_any_collection_of_names_will_do():
    g = dags.make_dag(edge.split(">") for edge in SHOP.split())
    for z in ["age"], ("age",), frozenset({"age"}), {"age": 1}.keys(), iter(["age", "age"]):
        assert dags.is_valid_adjustment(g, "email", "post_orders", z)


def test_build_dag_keeps_childless_parents():
    g = dags.build_dag({"a": ["b"], "c": [], "d": None}, latent="c")
    assert dict(g.nodes(data="latent")) == {"a": False, "b": False, "c": True, "d": False}


def test_measured_overrides_the_latent_marks():
    g = dag(SHOP, latent=["age", "email"])
    assert dags.backdoor_analysis(g, "email", "post_orders", measured=["age"])["identified"]
    assert not dags.backdoor_analysis(dag(SHOP), "email", "post_orders", measured=[])["identified"]


def test_whole_numbers_serve_as_names():
    g = nx.path_graph(12, nx.DiGraph)
    assert (2, 10, {9}) in dags.implied_independencies(g)
    assert "It is a mediator" in dags.explain_adjustment(g, 0, 11, 5).text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dag("b>c c>a a>b x>a"), "cycle, a -> b -> c -> a;"),
        (lambda: dag("a>a"), "cycle, a -> a;"),
        (lambda: dag(SHOP, latent={"post_order"}), "did you mean 'post_orders'"),
        (lambda: dags.make_dag(("ab", "cd")), "'ab' is not a pair"),
        (lambda: dags.make_dag([("a", "b", "c")]), "is not a pair"),
        (lambda: dags.make_dag([("a", ["b", "c"])]), "is not a pair"),
        (lambda: dags.make_dag([("a", None)]), "is not a pair"),
        (lambda: dags.make_dag([{"a", "b"}]), "is not a pair"),
        (lambda: dags.make_dag({"a": ["b"]}), "call build_dag"),
        (lambda: dags.make_dag("a -> b"), "call from_dagitty"),
        (lambda: dags.make_dag([], nodes=[["a"]]), "not a collection of collections"),
        (lambda: dags.build_dag([("a", "b")]), "call make_dag"),
        (lambda: dags.build_dag({"a": [["b"]]}), "not a collection of collections"),
        (lambda: dags.implied_independencies(dags.make_dag([("a", 1)])), "make them all text"),
        (lambda: dags.implied_independencies(dag(SHOP), -1), "max_conditioning is -1"),
        (lambda: dags.implied_independencies(dag(SHOP), 1.5), "max_conditioning is 1.5"),
        (lambda: dags.d_separated(dag(SHOP), "age", "age"), "'age' is in both x and y"),
        (lambda: dags.d_separated(dag(SHOP), "age", "email", "age"), "in both x and z"),
        (lambda: dags.d_separated(dag(SHOP), "Age", "email"), "did you mean 'age'"),
        (lambda: dags.describe_path(dag("a>b b>c"), ["a", "c"]), "No arrow joins 'a' and 'c'"),
        (lambda: dags.describe_path(dag("a>b b>c"), ["a", "b", "a"]), "'a' repeats"),
        (lambda: dags.describe_path(dag("a>b b>c"), ["a"]), "at least two nodes"),
        (lambda: dags.describe_path(dag("a>b b>c"), None), "at least two nodes"),
        (lambda: dags.path_is_blocked(dag("a>b b>c"), ["a", "b"], "a"), "'a' is in both"),
        (lambda: dags.backdoor_analysis(dag(SHOP), "age", "email", ["emial"]), "mean 'email'"),
    ],
)
def test_the_error_names_the_culprit(call, message):
    with pytest.raises(ValueError, match=message):
        call()
