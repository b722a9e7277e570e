"""Where the nodes go. Every length is in points."""

import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import networkx as nx
import numpy as np
import pygraphviz
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from causalkit._names import listing

Edge = tuple[str, str]
Positions = Mapping[str, Sequence[float]]

FONT_SIZE = 11
LINE_HEIGHT = 1.25 * FONT_SIZE
LINE_LETTERS = 18
WORD_END = re.compile(r"(?<=[\s_/-])|(?<=[a-z])(?=[A-Z])")
ARROW_ROOM = 44  # the least gap between a cause and its effect
WIDEST = 7200  # of a picture at the user's own positions
INCH = 72


@dataclass(frozen=True)
class Shape:
    """A node's ellipse or box, with half its width and height as `radii`."""

    label: str
    radii: np.ndarray
    boxed: bool

    def reach(self, offsets: np.ndarray, margin: float = 0) -> np.ndarray:
        """For offsets from the centre: below 1 inside the outline, above 1 outside it."""
        scaled = np.abs(offsets) / (self.radii + margin)
        return scaled.max(axis=-1) if self.boxed else np.linalg.norm(scaled, axis=-1)


@dataclass(frozen=True)
class Layout:
    """The nodes, and for each arrow the Bezier control points of Graphviz's way round them."""

    shapes: dict[str, Shape]
    centres: dict[str, np.ndarray]
    detours: dict[Edge, np.ndarray]


def lay_out(g: nx.DiGraph, pos: Positions | None, boxed: Collection[str]) -> Layout:
    """Causes to the left of their effects, or each node at its place in `pos`."""
    shapes = {node: _shape(str(node), node in boxed) for node in sorted(g, key=str)}
    number = {node: i for i, node in enumerate(shapes)}
    edges = sorted(g.edges, key=lambda edge: (number[edge[0]], number[edge[1]]))

    # Graphviz gets sizes and no text, so it needs no fonts and no name needs quoting.
    plan = pygraphviz.AGraph(directed=True, rankdir="LR", splines="true", esep="+7")
    plan.graph_attr.update(ranksep=ARROW_ROOM / INCH, nodesep=0.42, nslimit=20)
    plan.node_attr.update(label="", fixedsize="true")
    plan.edge_attr.update(dir="none")
    for node, shape in shapes.items():
        width, height = 2 * shape.radii / INCH
        outline = "box" if shape.boxed else "ellipse"
        plan.add_node(number[node], shape=outline, width=f"{width:.3f}", height=f"{height:.3f}")
    plan.add_edges_from((number[cause], number[effect]) for cause, effect in edges)
    if pos is not None:
        for node, (x, y) in _spread(pos, shapes).items():
            plan.get_node(number[node]).attr["pos"] = f"{x:.2f},{y:.2f}"
    plan.layout("dot" if pos is None else "nop")

    centres = {node: _points(plan.get_node(number[node]))[0] for node in shapes}
    detours = {(a, b): _points(plan.get_edge(number[a], number[b])) for a, b in edges}
    return Layout(shapes, centres, detours)


def text_width(text: str, size: float = FONT_SIZE, weight: str = "normal") -> float:
    """The width of the text's longest line."""
    font = FontProperties(size=size, weight=weight)
    measure = text_to_path.get_text_width_height_descent
    return max(measure(line, font, ismath=False)[0] for line in text.split("\n"))


def _shape(name: str, boxed: bool) -> Shape:
    label = _wrap(name)
    text = np.array([text_width(label), LINE_HEIGHT * (label.count("\n") + 1)]) / 2
    # An ellipse through a box's corners has radii of sqrt(2) times the box's; one line of
    # text is flat enough to need less.
    stretch = 1 if boxed else 1.38 if "\n" in label else 1.12
    return Shape(label, np.maximum(stretch * text + [9, 6], [18, 16]), boxed)


def _wrap(name: str) -> str:
    """Break a long name between its words, into a block that is wider than it is tall."""
    letters = max(LINE_LETTERS, int(2.5 * len(name) ** 0.5))
    lines = [""]
    for word in WORD_END.split(name):
        if lines[-1] and (lines[-1].endswith("\n") or len(lines[-1] + word.rstrip()) > letters):
            lines.append("")
        lines[-1] += word
    return "\n".join(textwrap.fill(line.strip(), 2 * letters) for line in lines)


def _spread(pos: Positions, shapes: dict[str, Shape]) -> dict[str, np.ndarray]:
    """The user's positions, enlarged just enough to fit an arrow between any two nodes."""
    places = _checked_places(pos, shapes)
    extent = np.ptp(list(places.values()), axis=0).max()
    scale = 1.0 if len(places) == 1 else 0.0
    for a, b in combinations(places, 2):
        apart = np.abs(places[a] - places[b])
        needed = shapes[a].radii + shapes[b].radii + ARROW_ROOM
        room = np.linalg.norm(apart / needed)
        if room * WIDEST <= extent:
            raise ValueError(f"pos puts {a!r} and {b!r} on top of each other; move them apart.")
        scale = max(scale, float(1 / room))
    corner = np.min(list(places.values()), axis=0)
    return {node: scale * (place - corner) for node, place in places.items()}


def _checked_places(pos: Positions, nodes: Collection[str]) -> dict[str, np.ndarray]:
    if missing := [node for node in nodes if node not in pos]:
        raise ValueError(f"pos has no place for {listing(missing)}; give every node an (x, y).")
    places = {}
    for node in nodes:
        try:
            places[node] = np.asarray_chkfinite(pos[node], dtype=float).reshape(2)
        except (TypeError, ValueError):
            raise ValueError(f"pos puts {node!r} at {pos[node]!r}; give it two numbers.") from None
    return places


def _points(item: pygraphviz.Node | pygraphviz.Edge) -> np.ndarray:
    return np.array([pair.split(",") for pair in item.attr["pos"].split()], dtype=float)
