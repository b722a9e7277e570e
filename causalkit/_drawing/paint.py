"""Paint a laid-out graph with matplotlib."""

import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse, Polygon, Rectangle

from causalkit._drawing.arrows import HEAD, route_arrows
from causalkit._drawing.layout import FONT_SIZE, INCH, Positions, Shape, lay_out, text_width
from causalkit._drawing.notebook import DagPicture
from causalkit._graphs.paths import path_text
from causalkit.pictures import BLUE, GREY, INK, ORANGE, RED

MARGIN = 14
TITLE_SIZE = 12
LEGEND_SIZE = 9
SHORTEST_SIDE = 5.5 * INCH  # a smaller picture is enlarged towards this
LONGEST_SIDE = 60 * INCH  # a larger picture is shrunk to this, to bound its memory
DASHES: Any = (0, (4, 2.5))
PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "color": INK, "ha": "center"}


@dataclass(frozen=True)
class Marks:
    """What a picture points out."""

    treatment: str | None = None
    outcome: str | None = None
    adjusted: Collection[str] = ()
    open_path: Sequence[str] = ()


def paint(g: nx.DiGraph, marks: Marks, title: str = "", pos: Positions | None = None) -> DagPicture:
    """The picture of a graph that has been checked."""
    layout = lay_out(g, pos, marks.adjusted)
    lines = route_arrows(layout)
    corners = [
        layout.centres[node] + side * shape.radii
        for node, shape in layout.shapes.items()
        for side in (-1, 1)
    ]
    latent = {node for node, hidden in g.nodes(data="latent") if hidden}
    ax, zoom = _page(np.vstack([*corners, *lines.values()]), title, _legend(marks, bool(latent)))

    colours = {marks.treatment: BLUE, marks.outcome: ORANGE}
    for node, shape in layout.shapes.items():
        style = _node_style(colours.get(node), node in latent, shape.boxed)
        _draw_node(ax, shape, layout.centres[node], style, zoom)
    open_steps = {frozenset(step) for step in pairwise(marks.open_path)}
    for edge, line in lines.items():
        _draw_arrow(ax, line, frozenset(edge) in open_steps, edge[0] in latent, zoom)
    assert isinstance(ax.figure, DagPicture)
    ax.figure.alt = _in_words(g, marks, title, latent)
    return ax.figure


def _in_words(g: nx.DiGraph, marks: Marks, title: str, latent: set[str]) -> str:
    def names(nodes: Iterable[str]) -> str:
        return ", ".join(sorted(map(str, nodes)))

    parts = {
        "Causal graph": "; ".join(sorted(f"{node} -> {names(g[node])}" for node in g if g[node])),
        "With no arrow": names(nx.isolates(g)),
        "Latent": names(latent),
        "Adjusted for": names(marks.adjusted),
        "Open backdoor path": marks.open_path and path_text(g, marks.open_path),
    }
    sentences = [title.rstrip("."), *(f"{label}: {text}" for label, text in parts.items() if text)]
    return ". ".join(filter(None, sentences)) + "."


def _page(points: np.ndarray, title: str, legend: dict[str, Artist]) -> tuple[Axes, float]:
    """Axes that hold the points, between the title and the legend, and their scale."""
    low, high = points.min(axis=0) - MARGIN, points.max(axis=0) + MARGIN
    side = (high - low).max()
    zoom = min(np.clip(SHORTEST_SIDE / side, 1, 1.4), LONGEST_SIDE / side)
    width, height = zoom * (high - low)
    letters = max(52, int(width / 8))
    title = "\n".join(textwrap.fill(line, letters) for line in title.splitlines())
    above = 1.3 * TITLE_SIZE * len(title.splitlines()) + 10 * bool(title)
    below = 24 * bool(legend)
    legend_width = sum(text_width(name, LEGEND_SIZE) + 4 * LEGEND_SIZE for name in legend)
    title_width = text_width(title, TITLE_SIZE, "bold")
    page = np.array(
        [max(width, max(title_width, legend_width) + 2 * MARGIN), height + above + below]
    )

    figure = DagPicture(figsize=tuple(page / INCH), facecolor="white")
    ax = figure.add_axes(tuple([(page[0] - width) / 2, below, width, height] / np.tile(page, 2)))
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.set_axis_off()
    if title:
        figure.suptitle(title, y=1 - 10 / page[1], size=TITLE_SIZE, weight="bold", **PLAIN_TEXT)
    if legend:
        figure.legend(
            list(legend.values()),
            list(legend),
            loc="lower center",
            ncols=len(legend),
            frameon=False,
            fontsize=LEGEND_SIZE,
            labelcolor=INK,
            handlelength=1.8,
            handletextpad=0.5,
            columnspacing=1.4,
        )
    return ax, zoom


def _legend(marks: Marks, any_latent: bool) -> dict[str, Artist]:
    entries = [
        ("treatment", marks.treatment is not None, _key("o", BLUE)),
        ("outcome", marks.outcome is not None, _key("o", ORANGE)),
        ("latent", any_latent, Line2D([], [], color=GREY, linestyle=DASHES)),
        ("adjusted for", marks.adjusted, _key("s", None)),
        ("open backdoor path", marks.open_path, Line2D([], [], color=RED, linewidth=2.2)),
    ]
    return {name: key for name, used, key in entries if used}


def _key(marker: str, colour: str | None) -> Line2D:
    style = _node_style(colour, latent=False, boxed=marker == "s")
    fill, outline = style["facecolor"], style["edgecolor"]
    return Line2D([], [], linestyle="", marker=marker, ms=9, mew=1.4, mfc=fill, mec=outline)


def _node_style(colour: str | None, latent: bool, boxed: bool) -> dict[str, Any]:
    tint = 0.22 if colour else 0.08 if boxed else 0
    return {
        "facecolor": tuple(1 - tint * (1 - np.array(to_rgb(colour or INK)))),
        "edgecolor": colour or (GREY if latent else INK),
        "linestyle": DASHES if latent else "solid",
        "linewidth": 1.8 if colour or boxed else 1.2,
    }


def _draw_node(
    ax: Axes, shape: Shape, centre: np.ndarray, style: dict[str, Any], zoom: float
) -> None:
    width, height = 2 * shape.radii
    if shape.boxed:
        ax.add_artist(Rectangle(tuple(centre - shape.radii), width, height, **style))
    else:
        ax.add_artist(Ellipse(tuple(centre), width, height, **style))
    ax.text(centre[0], centre[1], shape.label, size=zoom * FONT_SIZE, va="center", **PLAIN_TEXT)


def _draw_arrow(ax: Axes, line: np.ndarray, is_open: bool, from_latent: bool, zoom: float) -> None:
    colour = RED if is_open else GREY if from_latent else INK
    tip = line[-1]
    shaft = line[np.linalg.norm(line - tip, axis=1) > HEAD - 3]
    back = HEAD * (shaft[-1] - tip) / np.linalg.norm(shaft[-1] - tip)
    side = (0.45 if is_open else 0.36) * np.array([-back[1], back[0]])
    style: dict[str, Any] = {"color": colour, "zorder": 2.5 if is_open else 2}
    dashes: Any = DASHES if from_latent else "solid"
    width = zoom * (2.2 if is_open else 1.2)
    ax.add_line(Line2D(shaft[:, 0], shaft[:, 1], linewidth=width, linestyle=dashes, **style))
    ax.add_artist(Polygon([tip, tip + back + side, tip + back - side], linewidth=0, **style))
