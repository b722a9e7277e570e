"""What `explain_adjustment` and `classify_controls` say, and that it is true."""

import networkx as nx
import pytest

from causalkit.dags import (
    classify_controls,
    describe_path,
    explain_adjustment,
    is_valid_adjustment,
    make_dag,
    minimal_adjustment_sets,
    observed,
    path_is_blocked,
)
from tests.graphs.helpers import all_backdoor_paths, all_paths, dag, random_questions, some
from tests.graphs.linear import linear_model

AFTERWARDS = "T>M M>Y M>D Y>E T>S T>W V>W V>Y"


def explain(arrows, z, latent=None):
    return explain_adjustment(dag(arrows, latent), "T", "Y", z)


@pytest.mark.parametrize(
    ("node", "words"),
    [
        ("M", "M descends from T (T -> M). It is a mediator"),
        ("D", "D descends from T (T -> M -> D). It is caused by a mediator"),
        ("E", "E descends from T (T -> M -> Y -> E). It is caused by the outcome"),
        ("W", "opens T -> W <- V -> Y, on which it is a collider"),
        ("S", "happens to add no bias"),
    ],
)
def test_each_kind_of_descendant_gets_its_own_reason(node, words):
    explanation = explain(AFTERWARDS, node)
    assert words in explanation.reason
    assert (explanation.descendants, explanation.path) == ([node], None)
    assert explanation.advice == f"To fix it, drop {node}: the empty set is valid."


def test_a_collider_opened_by_its_descendant_is_named_with_it():
    explanation = explain("A>T A>M B>M B>Y M>D T>Y", "D")
    assert "M is a collider" in explanation.reason
    assert "adjusting for its descendant D opens it" in explanation.reason
    assert explanation.repaired == set()


def test_a_descendant_and_an_open_path_are_both_reported():
    explanation = explain("C>T C>Y T>M M>Y", "M")
    assert (explanation.descendants, explanation.path) == (["M"], ["T", "C", "Y"])
    assert explanation.advice == "To fix it, drop M, and add C: {C} is valid."


def test_a_valid_set_says_what_each_node_is_for():
    text = str(explain("C>T C>Y N>Y T>Y", ["C", "N"]))
    assert "C is needed to block T <- C -> Y" in text
    assert "N is optional" in text


def test_with_no_valid_set_the_advice_is_what_to_measure():
    explanation = explain("U>T U>Y T>Y", [], latent="U")
    assert explanation.repaired is None
    assert explanation.advice.startswith("No set of observed nodes is valid. Measure U,")


def test_a_latent_node_in_the_set_is_called_a_what_if():
    assert "what-if" in explain("U>T U>Y T>Y", "U", latent="U").text


def test_an_explanation_is_true_only_when_the_set_is_valid():
    assert explain("C>T C>Y T>Y", "C")
    assert not explain("C>T C>Y T>Y", [])


def test_a_long_path_is_summed_up_without_losing_its_collider():
    chain = " ".join(f"a{i + 1}>a{i}" for i in range(20))
    text = explain(f"a0>T {chain} a20>K B>K B>Y", "K").reason
    assert "K is a collider" in text
    assert "... and 15 more." in text


def test_every_explanation_is_true_and_its_advice_works():
    for g, t, y, rng in random_questions(500, seed=20, sizes=(5, 7, 9)):
        z = some(rng, set(g) - {t, y})
        explanation = explain_adjustment(g, t, y, z)
        assert explanation.valid == is_valid_adjustment(g, t, y, z)
        assert explanation.descendants == sorted(z & nx.descendants(g, t))
        assert explanation.text.isascii()
        if explanation.path:
            assert not path_is_blocked(g, explanation.path, z)
            assert describe_path(g, explanation.path) in explanation.reason
        if explanation.repaired is None:
            assert minimal_adjustment_sets(g, t, y) == []
        else:
            assert is_valid_adjustment(g, t, y, explanation.repaired)
            assert explanation.repaired - z <= observed(g)
        if explanation.descendants:
            bias, _ = linear_model(g, t, y, rng)(z)
            assert ("add no bias" in explanation.reason) == (abs(bias) < 1e-9)


def test_each_role_has_its_name():
    g = dag(f"{AFTERWARDS} U>A A>T U>Y U>P Z>T W>X", latent="U", nodes="alone")
    assert {node: control.roles for node, control in classify_controls(g, "T", "Y").items()} == {
        "A": ("backdoor link",),
        "D": ("descendant of a mediator", "descendant of the treatment"),
        "E": ("descendant of the outcome", "descendant of the treatment"),
        "M": ("mediator",),
        "P": ("proxy for a confounder",),
        "S": ("descendant of the treatment",),
        "U": ("confounder",),
        "V": ("cause of the outcome",),
        "W": ("collider", "descendant of the treatment"),
        "X": ("descendant of a collider", "descendant of the treatment"),
        "Z": ("cause of the treatment",),
        "alone": ("bystander",),
    }


def test_a_node_can_be_confounder_on_one_path_and_collider_on_another():
    g = dag("P>T P>K Q>K Q>Y K>T K>Y T>Y")
    assert classify_controls(g, "T", "Y")["K"].roles == ("confounder", "collider")
    assert classify_controls(g, "T", "Y", ["P", "Q"])["K"].verdict == "good"


def test_what_a_control_does_depends_on_what_is_already_adjusted_for():
    g = dag("A>T A>M B>M B>Y T>Y")
    assert classify_controls(g, "T", "Y")["M"].verdict == "bad"
    assert classify_controls(g, "T", "Y", "B")["M"].verdict == "neutral"
    assert classify_controls(g, "T", "Y", ["B", "M"])["B"].verdict == "good"


def test_a_side_effect_that_blocks_what_another_opened_is_not_called_neutral():
    g = dag("T>S S>W V>W V>Y T>Y")
    assert classify_controls(g, "T", "Y")["S"].verdict == "neutral"
    control = classify_controls(g, "T", "Y", "W")["S"]
    assert (control.verdict, control.valid) == ("good", False)


def test_a_control_prints_as_one_line():
    g = make_dag([("weather", "sales"), ("email", "sales")])
    assert str(classify_controls(g, "email", "sales")["weather"]) == (
        "weather (cause of the outcome): neutral. The set is valid with or without it. "
        "It explains some of the noise in sales, so it adds precision."
    )


def test_roles_are_those_found_path_by_path():
    for g, t, y, _ in random_questions(300, seed=21, sizes=(5, 7, 9)):
        expected = {role: set() for role in ("confounder", "backdoor link", "mediator", "collider")}
        for path in all_paths(g, t, y):
            inner = list(zip(path, path[1:], path[2:], strict=False))
            expected["collider"] |= {m for a, m, b in inner if m in g[a] and m in g[b]}
            if nx.is_path(g, path):
                expected["mediator"] |= set(path[1:-1])
            elif g.has_edge(path[1], t) and not path_is_blocked(g, path, []):
                expected["confounder"] |= {m for a, m, b in inner if a in g[m] and b in g[m]}
                expected["backdoor link"] |= set(path[1:-1])
        expected["backdoor link"] -= expected["confounder"]
        controls = classify_controls(g, t, y)
        for role, nodes in expected.items():
            assert {node for node in controls if role in controls[node].roles} == nodes


def test_what_is_said_of_a_control_holds_in_a_linear_model():
    said = set()
    for g, t, y, rng in random_questions(400, seed=22):
        z = some(rng, set(g) - {t, y} - nx.descendants(g, t))
        regress, paths = linear_model(g, t, y, rng), all_backdoor_paths(g, t, y)
        for node, control in classify_controls(g, t, y, z).items():
            without, with_it = z - {node}, z | {node}
            (bias, variance), (new_bias, new_variance) = regress(without), regress(with_it)
            assert control.valid == is_valid_adjustment(g, t, y, with_it)
            if control.verdict == "neutral":
                assert new_bias == pytest.approx(bias, abs=1e-8)
            if control.verdict == "bad":
                assert abs(new_bias) > 1e-8
            if control.verdict == "good":
                assert any(
                    path_is_blocked(g, p, with_it) > path_is_blocked(g, p, without) for p in paths
                )
            claims = {
                "amplifies": abs(new_bias) > abs(bias),
                "adds precision": new_variance < variance,
                "costs precision": new_variance > variance,
                "tells nothing": new_variance == pytest.approx(variance),
                "stays biased": min(abs(bias), abs(new_bias)) > 1e-8,
                "cannot remove": abs(new_bias) > 1e-8,
            }
            for words, holds in claims.items():
                if words in control.effect:
                    assert holds, (sorted(g.edges), t, y, z, control)
                    said.add(words)
    assert said == claims.keys()
