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
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse, PathPatch, Polygon, Rectangle
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from causalkit._drawing.layout import FONT_SIZE, INCH, Arrow, Layout, Node
from causalkit._drawing.notebook import DagPicture
from causalkit._drawing.place import Positions, lay_out
from causalkit._graphs.paths import path_text
from causalkit.pictures import BLUE, GREY, INK, ORANGE, RED

MARGIN = 14
TITLE_SIZE = 12
LEGEND_SIZE = 9
SHORTEST_SIDE = 5.5 * INCH  # a smaller picture is enlarged towards this
MAX_ZOOM = 1.4  # but no further than this, or its labels would dwarf the title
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
    """Return the picture of a graph that has been checked."""
    layout = lay_out(g, _text_width, pos, boxed=marks.adjusted)
    latent = {name for name, hidden in g.nodes(data="latent") if hidden}
    figure, zoom = _blank_page(layout, title, _legend(marks, bool(latent)))
    (ax,) = figure.axes
    colours = {marks.treatment: BLUE, marks.outcome: ORANGE}
    for name, node in layout.nodes.items():
        _draw_node(ax, node, _node_style(colours.get(name), name in latent, node.boxed), zoom)
    open_steps = {frozenset(step) for step in pairwise(marks.open_path)}
    for (cause, effect), arrow in layout.arrows.items():
        _draw_arrow(ax, arrow, {cause, effect} in open_steps, cause in latent, zoom)
    figure.alt = _alt_text(g, marks, title, latent)
    return figure


def _text_width(text: str, size: float = FONT_SIZE, weight: str = "normal") -> float:
    """Return the width of the text's longest line, in points."""
    font = FontProperties(size=size, weight=weight)
    measure = text_to_path.get_text_width_height_descent
    return max(measure(line, font, ismath=False)[0] for line in text.split("\n"))


def _alt_text(g: nx.DiGraph, marks: Marks, title: str, latent: set[str]) -> str:
    """Put the picture into words, for readers who cannot see it."""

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


def _blank_page(layout: Layout, title: str, legend: dict[str, Artist]) -> tuple[DagPicture, float]:
    """Return a figure with the title, the legend and axes that fit the layout, and its scale."""
    low, high = np.array(layout.lower_left) - MARGIN, np.array(layout.upper_right) + MARGIN
    side = (high - low).max()
    zoom = min(np.clip(SHORTEST_SIDE / side, 1, MAX_ZOOM), LONGEST_SIDE / side)
    width, height = zoom * (high - low)
    letters = max(52, int(width / 8))  # a bold letter of the title is about 8 points wide
    title = "\n".join(textwrap.fill(line, letters) for line in title.splitlines())
    above = 1.3 * TITLE_SIZE * len(title.splitlines()) + 10 * bool(title)
    below = 24 * bool(legend)
    legend_width = sum(_text_width(name, LEGEND_SIZE) + 4 * LEGEND_SIZE for name in legend)
    title_width = _text_width(title, TITLE_SIZE, "bold")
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
    return figure, zoom


def _legend(marks: Marks, any_latent: bool) -> dict[str, Artist]:
    """Return the legend's key for each kind of mark that the picture uses."""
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


def _draw_node(ax: Axes, node: Node, style: dict[str, Any], zoom: float) -> None:
    x, y = node.centre
    if node.boxed:
        corner = x - node.width / 2, y - node.height / 2
        ax.add_artist(Rectangle(corner, node.width, node.height, **style))
    else:
        ax.add_artist(Ellipse((x, y), node.width, node.height, **style))
    ax.text(x, y, node.label, size=zoom * FONT_SIZE, va="center", **PLAIN_TEXT)


def _draw_arrow(ax: Axes, arrow: Arrow, is_open: bool, from_latent: bool, zoom: float) -> None:
    colour = RED if is_open else GREY if from_latent else INK
    style: dict[str, Any] = {"color": colour, "zorder": 2.5 if is_open else 2}  # red on top
    shaft = Path(arrow.shaft, [Path.MOVETO] + [Path.CURVE4] * (len(arrow.shaft) - 1))
    width, dashes = zoom * (2.2 if is_open else 1.2), DASHES if from_latent else "solid"
    ax.add_artist(PathPatch(shaft, fill=False, linewidth=width, linestyle=dashes, **style))

    base, tip = np.array(arrow.shaft[-1]), np.array(arrow.tip)
    dx, dy = tip - base
    half_base = (0.45 if is_open else 0.36) * np.array([-dy, dx])
    ax.add_artist(Polygon([tip, base + half_base, base - half_base], linewidth=0, **style))
