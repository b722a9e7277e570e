import inspect
import os
import subprocess
import sys

import networkx as nx
import pytest
from matplotlib.colors import same_color
from matplotlib.patches import Rectangle

from causalkit.dags import draw_dag, from_dagitty
from causalkit.pictures import BLUE, ORANGE, RED
from tests.drawing.helpers import arrows, dag, nodes

BUTTERFLY = "P>T P>K Q>K Q>Y K>T T>Y"


def legend(figure):
    return [text.get_text() for box in figure.legends for text in box.texts]


def red_arrows(**options):
    figure = draw_dag(dag(BUTTERFLY), treatment="T", outcome="Y", **options)
    return sum(same_color(line.get_edgecolor(), RED) for line in arrows(figure))


def python(code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | env, check=True)


def test_roles_come_from_the_graph_and_latent_nodes_are_dashed():
    figure = draw_dag(from_dagitty("dag { T [exposure] Y [outcome] U [latent] T <- U -> Y }"))
    shapes = nodes(figure)
    assert same_color(shapes["T"].get_edgecolor(), BLUE)
    assert same_color(shapes["Y"].get_edgecolor(), ORANGE)
    assert [name for name in shapes if shapes[name].get_linestyle() != "solid"] == ["U"]
    assert legend(figure) == ["treatment", "outcome", "latent"]


def test_a_plain_graph_has_no_legend():
    assert legend(draw_dag(dag("a>b"))) == []


def test_a_node_added_later_is_drawn_and_the_graph_is_unchanged():
    g = dag("a>b")
    g.add_node("age")
    before = g.copy()
    assert set(nodes(draw_dag(g))) == {"a", "b", "age"}
    assert nx.utils.graphs_equal(g, before)


def test_adjusted_nodes_are_boxed():
    shapes = nodes(draw_dag(dag("age>T age>Y T>Y"), adjust="age"))
    assert [name for name in shapes if isinstance(shapes[name], Rectangle)] == ["age"]


def test_a_backdoor_path_that_adjustment_leaves_open_is_red():
    assert red_arrows(adjust={"K"}) == 4  # T <- P -> K <- Q -> Y
    assert red_arrows(adjust=set()) == 3  # T <- K <- Q -> Y
    assert red_arrows(adjust={"Q"}) == 0
    assert red_arrows() == 0


def test_every_empty_adjustment_set_draws_the_same_picture():
    g, empty_sets = dag(BUTTERFLY), [(), [], set()]
    figures = [draw_dag(g, treatment="T", outcome="Y", adjust=z) for z in empty_sets]
    assert len({figure._repr_png_() for figure in figures}) == 1
    assert red_arrows(adjust=()) == 3


def test_help_explains_every_parameter():
    for name in inspect.signature(draw_dag).parameters:
        assert f"\n{name} : " in inspect.getdoc(draw_dag)


def test_dollar_signs_stay_text_and_folders_are_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw_dag(dag(r"$\oops$>y"), "figures/new/x.png", r"$\oops$")  # not valid as a formula
    assert (tmp_path / "figures/new/x.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "post_order"}, "did you mean 'post_orders'"),
        ({"adjust": "emial"}, "did you mean 'email'"),
        ({"treatment": "email", "outcome": "email"}, "'email'"),
        ({"treatment": "email", "outcome": "post_orders", "adjust": "email"}, "'email'"),
        ({"pos": {"email": (0, 0)}}, "no place for 'post_orders'"),
        ({"pos": {"email": (0, 0), "post_orders": (0, 0)}}, "on top of each other"),
        ({"pos": {"email": (0, 0), "post_orders": "left"}}, "two numbers"),
        ({"pos": {"email": (0, 0), "post_orders": (1, float("nan"))}}, "two numbers"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        draw_dag(dag("email>post_orders"), **options)


@pytest.mark.parametrize(
    ("g", "message"),
    [
        (nx.DiGraph(), "no nodes"),
        (nx.DiGraph(["ab", "ba"]), "cycle"),
        (nx.path_graph(5000, nx.DiGraph), "too large"),
    ],
)
def test_a_graph_that_cannot_be_drawn_is_refused(g, message):
    with pytest.raises(ValueError, match=message):
        draw_dag(g)


def test_the_bytes_depend_on_neither_hash_seed_nor_order_and_nothing_is_printed(tmp_path):
    for seed, order in ("1", 1), ("2", -1):
        run = python(
            "import sys; from causalkit.dags import draw_dag, make_dag\n"
            "assert not {'matplotlib', 'pygraphviz'} & set(sys.modules)\n"
            f"g = make_dag([e.split('>') for e in {BUTTERFLY.split()[::order]}])\n"
            f"draw_dag(g, {str(tmp_path / f'{seed}.png')!r}, '', None, 'T', 'Y', adjust={{'K'}})",
            PYTHONHASHSEED=seed,
        )
        assert run.stdout == run.stderr == ""
    assert (tmp_path / "1.png").read_bytes() == (tmp_path / "2.png").read_bytes()


def test_a_layout_is_plain_data_and_needs_no_matplotlib():
    python(
        "import dataclasses, json, sys, networkx\n"
        "from causalkit._drawing.place import lay_out\n"
        "layout = lay_out(networkx.DiGraph(['ab', 'bc', 'ac']), text_width=len)\n"
        "parts = [*layout.nodes.values(), *layout.arrows.values()]\n"
        "json.dumps([dataclasses.asdict(part) for part in parts])\n"
        "assert 'matplotlib' not in sys.modules"
    )


def test_a_notebook_shows_the_picture_once_however_it_is_called():
    from jupyter_client.manager import run_kernel

    cells = {
        "from causalkit.dags import *; g = make_dag([('a', 'b')])": 0,
        "draw_dag(g)": 1,
        "figure = draw_dag(g)": 1,
        "figure": 1,
        "draw_dag(g)\nprint('after')": 1,
        "draw_dag(g)\ndraw_dag(g)": 2,
        "%matplotlib inline\nimport matplotlib.pyplot\ndraw_dag(g)": 1,
    }
    with run_kernel() as kernel:
        for cell, pictures in cells.items():
            messages = []
            reply = kernel.execute_interactive(cell, output_hook=messages.append, timeout=120)
            shown = [m["content"]["data"] for m in messages if "data" in m["content"]]
            assert reply["content"]["status"] == "ok"
            assert ["image/png" in data for data in shown] == [True] * pictures, cell
