"""Ask Graphviz where the nodes and arrows go."""

import math
import re
import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pygraphviz

from causalkit._drawing.arcs import part_merged_arrows, trace
from causalkit._drawing.layout import FONT_SIZE, HEAD_LENGTH, INCH, Arrow, Edge, Layout, Node, Point
from causalkit._errors import InputError
from causalkit._names import listing

Positions = Mapping[str, Sequence[float]]

LINE_HEIGHT = 1.25 * FONT_SIZE
LINE_LETTERS = 18  # most column names fit on one line of this length
WORD_END = re.compile(r"(?<=[\s_/-])|(?<=[a-z])(?=[A-Z])")
ARROW_ROOM = 44  # the least gap between a cause and its effect: a head, and a shaft to follow
NODE_MARGIN = 7  # between an arrow and a node that it passes, at the user's own positions
WIDEST = 100 * INCH  # if two nodes need a wider picture than this to part them, they coincide


def lay_out(
    g: nx.DiGraph,
    text_width: Callable[[str], float],
    pos: Positions | None = None,
    boxed: Collection[str] = (),
) -> Layout:
    """Put causes to the left of their effects, or each node at its place in `pos`.

    `text_width` measures a label at FONT_SIZE, in the font in which it will be drawn.
    """
    # Sorted, so that the picture does not depend on the order in which the graph was typed.
    nodes = {name: _node(str(name), name in boxed, text_width) for name in sorted(g, key=str)}
    places = {} if pos is None else _scaled(pos, nodes)
    nodes, arrows = _run_graphviz(nodes, g.edges, places)
    arrows = part_merged_arrows(nodes, arrows)
    corners = [
        complex(*node.centre) + side * complex(node.width, node.height) / 2
        for node in nodes.values()
        for side in (-1, 1)
    ]
    ink = np.concatenate([corners, *map(trace, arrows.values())])
    xs, ys = ink.real.tolist(), ink.imag.tolist()
    return Layout(nodes, arrows, (min(xs), min(ys)), (max(xs), max(ys)))


def _run_graphviz(
    nodes: dict[str, Node], edges: Iterable[Edge], places: dict[str, Point]
) -> tuple[dict[str, Node], dict[Edge, Arrow]]:
    """Return the nodes with their centres, and the arrows. Any `places` fix the centres."""
    # Graphviz gets numbers and sizes but no text, so it needs no fonts and no name needs quoting.
    number = {name: i for i, name in enumerate(nodes)}
    ends = {(cause, effect): (number[cause], number[effect]) for cause, effect in edges}
    plan = pygraphviz.AGraph(directed=True, rankdir="LR", splines="true")
    plan.graph_attr.update(
        ranksep=ARROW_ROOM / INCH,
        nodesep=0.42,  # inches: room for an arrow to pass between two nodes
        esep=f"+{NODE_MARGIN}",
        nslimit=20,  # stops the fine placing of a large graph early
    )
    # Arrows stop at the outside of the pen, so a wide one keeps them off the outline that is drawn.
    plan.node_attr.update(label="", fixedsize="true", penwidth=3)
    # Graphviz's own arrowhead is 10 points long, plus the width of the pen.
    plan.edge_attr.update(arrowsize=HEAD_LENGTH / 10, penwidth=0)
    for name, node in nodes.items():
        width, height = f"{node.width / INCH:.3f}", f"{node.height / INCH:.3f}"
        shape = "box" if node.boxed else "ellipse"
        plan.add_node(number[name], shape=shape, width=width, height=height)
    for name, (x, y) in places.items():
        plan.get_node(number[name]).attr["pos"] = f"{x:.2f},{y:.2f}"
    plan.add_edges_from(sorted(ends.values()))
    plan.layout("nop" if places else "dot")  # "nop" is neato -n, which only routes the arrows

    placed = {
        name: replace(node, centre=_points(plan.get_node(number[name]).attr["pos"])[0])
        for name, node in nodes.items()
    }
    arrows = {}
    for edge in sorted(ends, key=ends.__getitem__):
        tip, *shaft = _points(plan.get_edge(*ends[edge]).attr["pos"])
        arrows[edge] = Arrow(tuple(shaft), tip)
    return placed, arrows


def _points(text: str) -> list[Point]:
    """Read Graphviz's coordinates. An edge's are "e,x,y x,y x,y ...", with the tip first."""
    numbers = [float(number) for number in text.removeprefix("e,").replace(",", " ").split()]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _node(name: str, boxed: bool, text_width: Callable[[str], float]) -> Node:
    label = _wrap(name)
    lines = label.count("\n") + 1
    # An ellipse through a box's corners is sqrt(2) times as large as the box. One line of text is
    # flat enough to need less.
    stretch = 1 if boxed else 1.38 if lines > 1 else 1.12
    # There is padding, and a least size that leaves room for several arrowheads.
    width = max(stretch * text_width(label) + 18, 36)
    height = max(stretch * LINE_HEIGHT * lines + 12, 32)
    return Node(label, width, height, boxed)


def _wrap(name: str) -> str:
    """Break a long name between its words, into a block that is wider than it is tall."""
    letters = max(LINE_LETTERS, int(2.5 * len(name) ** 0.5))
    lines = [""]
    for word in WORD_END.split(name):
        if lines[-1] and (lines[-1].endswith("\n") or len(lines[-1] + word.rstrip()) > letters):
            lines.append("")
        lines[-1] += word
    return "\n".join(textwrap.fill(line.strip(), 2 * letters) for line in lines)


def _scaled(pos: Positions, nodes: dict[str, Node]) -> dict[str, Point]:
    """Enlarge the user's positions just enough to fit an arrow between any two nodes."""
    if missing := [name for name in nodes if name not in pos]:
        raise InputError(f"pos has no place for {listing(missing)}", "give every node an (x, y).")
    places = {name: _checked_place(name, pos[name]) for name in nodes}
    xs, ys = zip(*places.values(), strict=True)
    extent = max(max(xs) - min(xs), max(ys) - min(ys))
    scale = 0.0
    for a, b in combinations(places, 2):
        apart = np.abs(np.subtract(places[a], places[b]))
        touching = (
            np.array([nodes[a].width + nodes[b].width, nodes[a].height + nodes[b].height]) / 2
        )
        # Graphviz stops routing if the margins of two nodes touch, as the corners of boxes can.
        corner_room = max(apart / (touching + 3 * NODE_MARGIN))
        room = min(math.hypot(*apart / (touching + ARROW_ROOM)), corner_room)
        if room * WIDEST <= extent:
            raise InputError(f"pos puts {a!r} and {b!r} on top of each other", "move them apart.")
        scale = max(scale, 1 / room)
    return {name: (scale * (x - min(xs)), scale * (y - min(ys))) for name, (x, y) in places.items()}


def _checked_place(name: str, place: Sequence[float]) -> Point:
    try:
        x, y = np.asarray_chkfinite(place, dtype=float).reshape(2).tolist()
    except (TypeError, ValueError):
        raise InputError(f"pos puts {name!r} at {place!r}", "give it two numbers.") from None
    return x, y
