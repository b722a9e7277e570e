"""Small graphs on which such tools tend to go wrong, and large ones on which they hang."""

import subprocess
import sys
from itertools import combinations, pairwise

import pytest

from causalkit import dags
from causalkit._graphs.paths import list_backdoor_paths
from tests.graphs.helpers import complete, dag


def test_blocking_one_path_can_open_another():
    g = dag("P>T P>K Q>K Q>Y K>T T>Y")
    assert dags.minimal_adjustment_sets(g, "T", "Y") == [{"Q"}, {"K", "P"}]
    assert not dags.is_valid_adjustment(g, "T", "Y", {"K"})
    assert "T <- P -> K <- Q -> Y is open" in str(dags.explain_adjustment(g, "T", "Y", {"K"}))


def test_m_bias_needs_no_adjustment_and_is_opened_by_the_collider_or_its_child():
    g = dag("A>T A>M B>M B>Y M>D T>Y", latent={"A", "B"})
    assert dags.minimal_adjustment_sets(g, "T", "Y") == [set()]
    assert dags.backdoor_analysis(g, "T", "Y")["identified"]
    assert not dags.is_valid_adjustment(g, "T", "Y", {"M"})
    assert not dags.is_valid_adjustment(g, "T", "Y", {"D"})


def test_a_latent_confounder_does_no_harm_if_another_node_blocks_its_path():
    g = dag("U>A A>T U>Y T>Y", latent="U")
    result = dags.backdoor_analysis(g, "T", "Y")
    assert dags.minimal_adjustment_sets(g, "T", "Y") == [{"A"}]
    assert (result["identified"], result["unmeasured_confounders"]) == (True, [])


def test_a_negative_verdict_speaks_of_adjustment_only():
    result = dags.backdoor_analysis(dag("U>T U>Y T>Y", latent="U"), "T", "Y")
    assert "not identified by adjustment" in result["verdict"]
    assert (result["suggested_adjustment_set"], result["unmeasured_confounders"]) == (None, ["U"])


def test_a_mediator_on_a_backdoor_path_is_never_suggested():
    g = dag("C>T C>M T>M M>Y")
    assert dags.minimal_adjustment_sets(g, "T", "Y") == [{"C"}]
    assert dags.optimal_adjustment_set(g, "T", "Y") == {"C"}
    assert dags.backdoor_analysis(g, "T", "Y")["suggested_adjustment_set"] == ["C"]


def test_an_outcome_that_causes_the_treatment_is_said_first():
    assert dags.minimal_adjustment_sets(dag("Y>T"), "T", "Y") == []
    for arrows in "Y>T", "Y>M M>T":
        verdict = dags.backdoor_analysis(dag(arrows), "T", "Y")["verdict"]
        assert verdict.startswith("The outcome causes the treatment")


def test_unconnected_nodes_need_no_adjustment_and_have_no_effect():
    g = dag("", nodes=["T", "Y"])
    assert dags.minimal_adjustment_sets(g, "T", "Y") == [set()]
    assert "rules out any effect" in dags.backdoor_analysis(g, "T", "Y")["verdict"]
    assert "rules out any effect" in dags.explain_adjustment(g, "T", "Y", []).text


def test_thirty_confounders_make_one_set():
    g = dag(" ".join(f"C{i}>T C{i}>Y" for i in range(30)))
    assert dags.minimal_adjustment_sets(g, "T", "Y") == [{f"C{i}" for i in range(30)}]


def separate_paths(count, length):
    rows = [[f"{letter}{i}" for letter in "ABCDEFGHIJ"[:length]] for i in range(count)]
    return dags.make_dag([e for row in rows for e in [(row[0], "T"), *pairwise([*row, "Y"])]])


def test_a_million_sets_are_refused_but_one_is_found():
    g = separate_paths(20, length=2)
    assert dags.is_valid_adjustment(g, "T", "Y", [f"A{i}" for i in range(20)])
    assert dags.find_adjustment_set(g, "T", "Y") == {f"B{i}" for i in range(20)}
    with pytest.raises(ValueError, match=r"more than 10,000 .* find_adjustment_set"):
        dags.minimal_adjustment_sets(g, "T", "Y")


def test_exactly_ten_thousand_sets_are_listed():
    assert len(dags.minimal_adjustment_sets(separate_paths(4, length=10), "T", "Y")) == 10_000


def test_a_complete_graph_lists_its_paths_until_there_are_too_many():
    assert len(dags.backdoor_paths(complete(8), "T", "Y")) == 1_956
    with pytest.raises(ValueError, match=r"more than 20,000 .* explain_adjustment"):
        dags.backdoor_paths(complete(30), "T", "Y")
    result = dags.backdoor_analysis(complete(30), "T", "Y")
    assert result["n_backdoor_paths"] is result["backdoor_paths"] is None
    assert len(result["suggested_adjustment_set"]) == 28


def test_a_dense_dead_end_is_not_searched():
    g = dag("C>T C>Y T>Y")
    g.add_edges_from(combinations(["C", *(f"v{i}" for i in range(40))], 2))
    assert dags.backdoor_paths(g, "T", "Y") == [["T", "C", "Y"]]


def test_a_limit_on_conditioning_finds_a_separator_that_is_no_parent():
    assert ("a", "b", {"m"}) in dags.implied_independencies(dag("a>m m>p m>q p>b q>b"), 1)


def test_a_claim_may_need_two_nodes():
    claims = dags.implied_independencies(dag("A>X B>X A>Y B>Y"))
    assert claims == [("A", "B", set()), ("X", "Y", {"A", "B"})]


@pytest.mark.parametrize("direction", [1, -1], ids=["typed forwards", "typed backwards"])
def test_a_chain_of_five_thousand_needs_no_recursion(direction):
    names = [f"v{i}" for i in range(5_000)]
    g = dags.make_dag(list(pairwise(names))[::direction])
    first, middle, last = names[0], names[2_500], names[-1]
    assert dags.d_separated(g, first, last, middle)
    assert dags.is_valid_adjustment(g, middle, last, first)
    assert dags.minimal_adjustment_sets(g, middle, last) == [set()]
    assert dags.optimal_adjustment_set(g, middle, last) == set()
    assert dags.backdoor_paths(g, last, first) == [names[::-1]]
    assert dags.backdoor_analysis(g, middle, last)["identified"]
    assert dags.explain_adjustment(g, first, last, middle).descendants == [middle]
    assert len(dags.instruments(g, middle, last)) == 2_500
    assert len(dags.classify_controls(g, middle, last)) == 4_998
    assert dags.implied_independencies(g, max_conditioning=0) == []
    assert dags.from_dagitty(dags.to_dagitty(g)).edges == g.edges


def test_a_cycle_beside_a_long_chain_is_named():
    chain = list(pairwise(range(2, 5_000)))[::-1]
    with pytest.raises(ValueError, match="cycle, 0 -> 1 -> 0;"):
        dags.make_dag([*chain, (0, 1), (1, 0)])


def test_too_many_claims_are_refused(monkeypatch):
    monkeypatch.setattr("causalkit._graphs.all_claims.MOST_CLAIMS", 3)
    assert len(dags.implied_independencies(dag("", nodes=["a", "b", "c"]))) == 3
    with pytest.raises(ValueError, match="more than 3 claims"):
        dags.implied_independencies(dag("a>b", nodes=["c", "d"]))


def test_a_node_added_by_hand_is_observed_and_in_the_claims():
    g = dag("T>Y")
    g.add_node("age")
    assert "age" in dags.observed(g)
    assert dags.implied_independencies(g) == [("T", "age", set()), ("Y", "age", set())]


def test_an_edited_graph_gets_fresh_answers():
    g = dag("T>Y")
    assert dags.is_valid_adjustment(g, "T", "Y", [])
    g.add_edges_from([("C", "T"), ("C", "Y")])
    assert not dags.is_valid_adjustment(g, "T", "Y", [])
    assert dags.minimal_adjustment_sets(g, "T", "Y") == [{"C"}]
    g.nodes["C"]["latent"] = True
    assert dags.minimal_adjustment_sets(g, "T", "Y") == []


def test_importing_dags_loads_no_library_but_networkx():
    script = (
        "import sys, networkx; before = set(sys.modules); import causalkit.dags; "
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert set(done.stdout.split()) - sys.stdlib_module_names == {"causalkit"}


def test_the_limit_on_paths_is_exact():
    assert len(list_backdoor_paths(complete(8), "T", "Y", most=1_956)) == 1_956
    assert list_backdoor_paths(complete(8), "T", "Y", most=1_955) is None
