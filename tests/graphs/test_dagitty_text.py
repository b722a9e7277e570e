import random
import re

import networkx as nx
import pytest

from causalkit.dags import from_dagitty, make_dag, observed, to_dagitty
from tests.graphs.helpers import random_questions

ODD = [
    *"aZ9._ -\"\\\n\r\t{}[];,=#/<>@$'",
    "->",
    "dag",
    "latent",
    "é",
    "收入",
    "\u2028",
    "\ufeff",
    "\\n",
]
PIECES = [*'abc{}[];,="\n \\-<>@#é', "->", "<-", "<->", "--", "dag", "latent", "exposure", "pos="]


def edges(text):
    return sorted(f"{a}>{b}" for a, b in from_dagitty(text).edges)


@pytest.mark.parametrize(
    "text",
    [
        "dag { a -> b -> c }",
        "c <- b <- a",
        "DAG study {a->b;b->c};",
        "\ufeffdag {\r\n\ta -> b\r\n\tb -> c\r\n}\r\n",
        "a -> b # first\rb -> c // second",
        'dag { bb="0,0,1,1" "a" [pos="1,2"] a -> {b} [beta=-1e-3], b -> c }',
    ],
)
def test_the_same_graph_in_different_hands(text):
    assert edges(text) == ["a>b", "b>c"]
    assert len(from_dagitty(text)) == 3


def test_an_arrow_to_a_group_goes_to_each_node_in_it():
    assert edges("{a b} -> {c -> d}") == ["a>c", "a>d", "b>c", "b>d", "c>d"]


def test_a_role_on_a_group_marks_each_node_in_it():
    assert observed(from_dagitty("{a b} [Latent] c")) == {"c"}


def test_a_two_headed_arrow_gets_a_parent_whose_name_is_free():
    g = from_dagitty("U1 <-> b; b <-> U1")
    assert sorted(g.edges) == [("U2", "U1"), ("U2", "b")]
    assert observed(g) == {"U1", "b"}


def test_letters_of_any_script_need_no_quotes():
    assert edges("a\u0302ge -> आय") == ["a\u0302ge>आय"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "Line 1 .* no graph"),
        ("dag {\na -> b\n", "Line 1 .* never closed"),
        ("dag {\na -> b\n}\n}", "Line 4 .* closes nothing"),
        ("dag { a }\nb -> c", "Line 2 .* follows the graph"),
        ("dag {\na ->\n}", "Line 2 .* nothing follows ->"),
        ("dag {\n-> a }", "Line 2 .* out of place"),
        ("a\nb [latent] -> c", "Line 2 .* out of place"),
        ('a\n"b -> c\n"d -> e', "Line 2 .* quotation mark is never closed"),
        ("a\nb [latent\nb -> c", "Line 2 .* \\[ is never closed"),
        ("a\nb [pos=]", "Line 2 .* no value"),
        ("a\nb -- c", "Line 2 .* -- is not an arrow"),
        ("a\nb --> c", "Line 2 .* --> is not an arrow"),
        ("a\nb <-@ c", "Line 2 .* <-@ is not an arrow"),
        ("a\nfollow-up -> c", "Line 2 .* 'follow-up'"),
        ("a\nb → c", "Line 2 .* '→'"),
        ("a\n“b” -> c", "Line 2 .* straight quotation marks"),
        ("a\nb [latnet]", "Line 2 .* did you mean 'latent'"),
        ("a\nb [latent=false]", "Line 2 .* takes no value"),
        ("a\nb [selected]", "Line 2 .* selection"),
        ("a\nb <-> b", "Line 2 .* to itself"),
        ("\npdag { a -> b }", "Line 2 .* 'pdag' is not a DAG"),
        ("dga { a -> b }", "Line 1 .* 'dga' is not a DAG"),
        ("a -> b\nb -> c\nc -> a\nc -> d", "Line 3 .* cycle, a -> b -> c -> a"),
        (b"a -> b", "takes text, not a bytes"),
    ],
)
def test_malformed_text_gets_its_line_and_cause(text, message):
    with pytest.raises(ValueError, match=message):
        from_dagitty(text)


def test_text_past_a_limit_is_refused():
    left, right = (" ".join(f"{side}{i}" for i in range(500)) for side in "ab")
    with pytest.raises(ValueError, match="over 200,000 arrows"):
        from_dagitty(f"{{{left}}} -> {{{right}}}")
    with pytest.raises(ValueError, match="nest more than 50 deep"):
        from_dagitty("{" * 100_000)
    with pytest.raises(ValueError, match="longer than 2,000,000 characters"):
        from_dagitty("a " * 1_000_001)
    assert list(from_dagitty("dag {" + "{" * 50 + "a" + "}" * 51)) == ["a"]


def test_a_graph_survives_the_round_trip_whatever_its_names():
    for g, t, y, rng in random_questions(300, seed=30):
        odd = {node: "".join(rng.choices(ODD, k=rng.randrange(4))) for node in g}
        if len(set(odd.values())) == len(g):
            g = nx.relabel_nodes(g, odd)
            g.graph.update(treatment=odd[t], outcome=odd[y])
            assert nx.utils.graphs_equal(from_dagitty(to_dagitty(g)), g)
    assert len(from_dagitty(to_dagitty(make_dag([])))) == 0


def test_any_text_gives_a_dag_or_an_error_with_its_line():
    rng = random.Random(31)
    sound = re.findall(r"\w+|\W", 'dag {\nx [exposure,pos="0,1"]\n{a b} -> x <-> y\n"c d" <- a\n}')
    read = 0
    for i in range(5_000):
        pieces = rng.choices(PIECES, k=rng.randrange(12)) if i % 2 else sound.copy()
        spot = rng.randrange(len(pieces) + 1)
        pieces[spot : spot + rng.randrange(3)] = rng.choices(PIECES, k=rng.randrange(3))
        text = "".join(pieces)
        try:
            g = from_dagitty(text)
        except ValueError as error:
            assert 1 <= int(re.match(r"Line (\d+) ", str(error))[1]) <= text.count("\n") + 1
        else:
            assert nx.utils.graphs_equal(from_dagitty(to_dagitty(g)), g)
            read += 1
    assert 500 < read < 4_500
