"""Where a graph's nodes and arrows go, as plain data that any kind of picture can draw.

Every length is in points, and y runs upwards.
"""

from dataclasses import dataclass

Point = tuple[float, float]
Edge = tuple[str, str]

INCH = 72
FONT_SIZE = 11  # of the labels that the nodes are sized to hold
HEAD_LENGTH = 9  # of an arrow


@dataclass(frozen=True)
class Node:
    """A label in an ellipse, or in a rectangle if `boxed`."""

    label: str  # the name, broken into lines
    width: float
    height: float
    boxed: bool
    centre: Point = (0, 0)


@dataclass(frozen=True)
class Arrow:
    """A shaft, and a head that runs from the end of the shaft to `tip`.

    The shaft is a chain of cubic Bezier curves: a first point, and then three for each curve, as
    in the SVG path "M p0 C p1 p2 p3 ...".
    """

    shaft: tuple[Point, ...]
    tip: Point


@dataclass(frozen=True)
class Layout:
    """The nodes by name, the arrows by (cause, effect), and the box that holds them all."""

    nodes: dict[str, Node]
    arrows: dict[Edge, Arrow]
    lower_left: Point
    upper_right: Point
