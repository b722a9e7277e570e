"""What is on the page, measured from the figure's own artists."""

import random
from itertools import combinations, groupby

import networkx as nx
import numpy as np
import pytest
from matplotlib.transforms import Bbox
from scipy.spatial import KDTree

from causalkit._drawing.place import lay_out
from causalkit.dags import draw_dag, make_dag
from tests.drawing.helpers import arrows, dag, nodes

LONG = [
    "a_very_long_snake_case_name_of_a_column",
    "ConnectiveTissueDisorder",
    "W" * 90,
    "household income in the year before the survey, in thousands of dollars",
    "two\nlines",
    "order value ($) over $x^2$",
]


def along(line):
    """Points along an arrow's shaft, one every two points of the layout."""
    curves = [curve for curve, _ in line.get_path().iter_bezier()]
    points = np.vstack([curve(np.linspace(0, 1, 60)) for curve in curves])
    travelled = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    stops = np.linspace(0, travelled[-1], int(travelled[-1] / 2) + 2)
    return np.column_stack([np.interp(stops, travelled, axis) for axis in points.T])


def ends(line, shapes):
    """The nodes that a line starts and stops at."""
    return tuple(
        next(name for name, shape in shapes.items() if shape.contains_point(point, radius=50))
        for point in line.get_transform().transform(along(line)[[0, -1]])
    )


def longest_shared_run(a, b):
    """In points of the layout, whose lines have a point every two."""
    touching = np.isfinite(KDTree(b).query(a, distance_upper_bound=1.5)[0])
    return 2 * max((len(list(run)) for on, run in groupby(touching) if on), default=0)


def assert_clear(g, **options):
    figure = draw_dag(g, **options)
    lines, shapes = arrows(figure), list(nodes(figure).values())
    assert (len(shapes), len(lines)) == (len(g), len(g.edges))
    for a, b in combinations(shapes, 2):
        assert not a.get_window_extent().overlaps(b.get_window_extent())
    points = np.vstack([line.get_transform().transform(along(line)) for line in lines])
    assert all(figure.bbox.contains(*corner) for corner in (points.min(0), points.max(0)))
    assert not any(shape.contains_points(points, radius=0).any() for shape in shapes)
    for a, b in combinations(map(along, lines), 2):
        assert longest_shared_run(a, b) <= 20


def test_a_confounder_triangle_is_clear():
    assert_clear(dag("C>T C>Y T>Y"))


def test_every_published_graph_is_clear(dagitty_cases):
    for case in dagitty_cases("published"):
        g = make_dag(case["edges"], case["latent"], nodes=case["nodes"])
        assert_clear(g, adjust=next(iter(case["minimal_adjustment_sets"]), ()))


@pytest.mark.parametrize("place", [lambda i: (i, 0), lambda i: (0, i), lambda i: (i % 2, i // 2)])
def test_arrows_go_round_nodes_that_the_user_put_in_their_way(place):
    g = make_dag(combinations("abcde", 2))
    assert_clear(g, pos={node: place(i) for i, node in enumerate("abcde")})


@pytest.mark.parametrize("seed", range(4))
def test_random_graphs_on_a_grid_are_clear(seed):
    rng = random.Random(seed)
    g = make_dag(rng.sample(list(combinations("abcdefghi", 2)), 14), nodes=list("abcdefghi"))
    assert_clear(g, pos={node: divmod(i, 3) for i, node in enumerate(rng.sample(sorted(g), 9))})


def test_wide_boxes_on_a_diagonal_leave_room_for_arrows():
    a, b, c = (letter * 30 for letter in "WMQ")
    assert_clear(
        make_dag([(a, c)], nodes=[b]), pos={a: (0, 0), b: (9, 1), c: (18, 2)}, adjust=[a, b, c]
    )


def test_each_arrow_joins_its_cause_to_an_effect_on_the_right():
    g = dag("P>T P>K Q>K Q>Y K>T T>Y")
    figure = draw_dag(g)
    shapes = nodes(figure)
    assert {ends(line, shapes) for line in arrows(figure)} == set(g.edges)
    assert all(shapes[a].center[0] < shapes[b].center[0] for a, b in g.edges)


@pytest.mark.parametrize("pos", [None, {node: (i, 0) for i, node in enumerate("abcde")}])
def test_each_head_touches_its_effect(pos):
    g = make_dag(combinations("abcde", 2))
    layout = lay_out(g, len, pos)
    for (_, effect), arrow in layout.arrows.items():
        node = layout.nodes[effect]
        offset = np.subtract(arrow.tip, node.centre) / [node.width / 2, node.height / 2]
        assert 1 <= np.linalg.norm(offset) < 1.25


@pytest.mark.parametrize("pos", [None, {"a": (3, 4)}])
def test_a_lone_node_is_drawn(pos):
    assert list(nodes(draw_dag(make_dag([], nodes=["a"]), pos=pos))) == ["a"]


def test_positions_keep_their_shape_in_any_unit():
    pos = {"T": (0, 0), "Y": (0.002, 0), "C": (0.001, 0.001)}
    shapes = nodes(draw_dag(dag("C>T C>Y T>Y"), pos=pos))
    t, y, c = (np.array(shapes[name].center) for name in "TYC")
    assert (c - t) / (y - t)[0] == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize("adjust", [(), LONG])
def test_labels_fit_their_nodes_and_lose_no_letter(adjust):
    shapes = nodes(figure := draw_dag(nx.path_graph(LONG, nx.DiGraph), adjust=adjust))
    for text in figure.axes[0].texts:
        assert shapes[text.get_text()].contains_points(text.get_window_extent().corners()).all()
    assert {"".join(label.split()) for label in shapes} == {"".join(n.split()) for n in LONG}


def test_a_long_title_and_the_legend_fit_a_small_graph():
    title = "A title that is a good deal wider than the three nodes that stand below it " * 2
    figure = draw_dag(dag("U>T U>Y C>T", "U"), None, title, None, "T", "Y", adjust="C")
    boxes = [part.get_window_extent() for part in (*figure.texts, *figure.legends, *figure.axes)]
    assert Bbox.union([figure.bbox, *boxes]).bounds == figure.bbox.bounds
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
